"""The Kubernetes operator: makes each campaign's Jobs match its Plan, and writes its status.

Events from the cluster (`watches.py`) and from the archive (`feed.py`) put a campaign on a queue, from which
the workers of `controller.py` reconcile it. What should run is decided by `collegium.decisions.plan`, and the
operator does the I/O around that. It stores nothing of its own.

Of Collegium it imports only `collegium`, and reaches the archive over HTTP. Start with `campaigns.py`, and
then `jobs.py`.
"""
