"""A campaign's life, as one state machine: `decide(state, event, now)` gives the new state and the effects.

- `state.py` is what is known of a campaign: its counts, deadlines, agents and open runs.
- `events.py` lists what can happen to it, and `effects.py` what the archive must then do.
- `machine.py` is the machine. It is the only code that makes a new state, so start there.
- `leasing.py`, `reruns.py` and `outages.py` are policies that the machine asks.

The archive's `commands/lifecycle.py` is its one caller, and stores each state that it returns.
"""
