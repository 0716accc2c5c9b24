"""Does what a campaign's state machine asks for, inside the transaction of the command that caused it.

An effect writes to the stores. It never changes the campaign's state: what it has found out goes back to the
machine as an event. Start with `dispatch.py`, which sends each effect to the module that carries it out.
"""
