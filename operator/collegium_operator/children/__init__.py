"""The Kubernetes objects that a campaign owns: its Jobs, their token Secrets and its NetworkPolicy.

Each is made by a plain function that returns a manifest. Nothing here calls the API server, which is left to
`collegium_operator.jobs`. It imports `collegium.api`, `collegium.tokens`, and the operator's names, settings
and types. Start with `job.py`, and then `sandbox.py`.
"""
