"""The run queue: submissions in, leases out, reports back."""
