"""Has a coding agent, such as Claude Code, work through an episode in place of the built-in loop.

All of the program runs inside the workspace, with a placeholder for a key. The one place that it can connect
to is `relay.py`, which leads to the gateway and the tools. `programs.py` says how each program is started.
Start with `running.py`.
"""
