"""The cell: where candidates run, confined. A candidate imports `ask` and `embed` from here.

The cell is a fork server. For each run that the referee asks for, it forks a process, confines it
(`confinement`), checks its limits and clears up after it. It has no token, so the referee relays its model
calls. With `--workspace` it serves an agent instead, and keeps its files from one process to the next.

It is copied into sandboxes of any image, so it needs only the standard library of Python 3.9, and imports no
other package of Collegium. Start with `server.py`, and then `child.py`.
"""

from collegium_cell.models import AskError, ask, embed
from collegium_cell.values import OnDevice

__all__ = ["AskError", "OnDevice", "ask", "embed"]
