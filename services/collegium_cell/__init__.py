"""The cell: where candidates run, confined. A candidate imports `ask` and `embed` from here."""

from collegium_cell.models import AskError, ask, embed

__all__ = ["AskError", "ask", "embed"]
