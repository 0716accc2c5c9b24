"""Each piece of the platform's work, measured beside its reference in one run."""
