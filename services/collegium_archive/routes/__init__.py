"""HTTP: who is calling, what they sent, and which status code they get. A route has no rules of its own.

`gate.py` checks each request's token and size. `access.py` says who may use a route, `parts.py` hands a route
the commands and queries that it names, and `errors.py` turns a refusal into a status code. Each other file
has the routes of one kind of caller. Start with `agents.py`.
"""
