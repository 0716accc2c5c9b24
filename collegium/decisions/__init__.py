"""The rules, as pure functions over plain data. The services do the I/O around them.

Nothing here reads a clock, a file or a database, and it imports only `collegium.api`. Start with `plan.py`,
which says what should run for a campaign, or with `lifecycle/`, which says how a campaign moves on.
"""
