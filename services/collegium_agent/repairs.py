"""Has a model mend an edit whose run failed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from collegium.api.record import Contribution
from collegium.decisions.repairs import is_gutted
from collegium_agent.editor import Edit, Editor

if TYPE_CHECKING:
    from collegium_agent.conversation import Conversation

REPAIRS = 2
"""The most calls for the repair of one edit."""
METHOD_REMOVED_NOTE = (
    "The repair of this run removed its method instead of mending it, so the method remains untested."
)


class MethodRemoved(Exception):
    """Every repair removed the method. Its score would be credited to an idea that was never tried."""


def has_failed(result: Contribution) -> bool:
    return result.outcome in ("crashed", "invalid", "timeout")


def repair(
    editor: Editor,
    conversation: "Conversation",
    role: str,
    failure: Contribution,
    broken: dict[str, str],
    base: Mapping[str, str],
    used: int,
) -> tuple[Edit, int] | None:
    """Returns the repaired edit and the new count of `used` repairs, or None if no reply could be used."""
    for number in range(used + 1, REPAIRS + 1):
        # The loop only goes round again after a repair that removed the method.
        removed = number > used + 1
        edit = editor.edit(conversation, role, "repair", broken, failure=failure, removed_method=removed)
        if edit is None:
            return None
        if not is_gutted(base, broken, edit.files):
            idea = f"Repaired: {failure.description.removeprefix('Repaired: ')}"
            return edit.model_copy(update={"idea": idea}), number
    raise MethodRemoved
