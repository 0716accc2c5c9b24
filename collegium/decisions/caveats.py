"""What weakens a finding, in words."""

from collections.abc import Collection

from collegium.api.agents import GUEST_SUFFIX

MOST_NAMES = 5


def caveats(authors: Collection[str], unconfined: Collection[str]) -> list[str]:
    """`authors` are those of the campaign's contributions."""
    found = []
    if guests := [name for name in authors if name.endswith(GUEST_SUFFIX)]:
        found.append(
            f"A guest took part ({_listed(guests)}). Guests are not confined, and can read the state folder "
            "or the task's files, so the sealed evidence may have been seen."
        )
    if unconfined:
        found.append(
            f"An agent.command took part on the machine that holds the state folder ({_listed(unconfined)}). "
            "It was not confined, so the sealed evidence may have been seen."
        )
    return found


def _listed(names: Collection[str]) -> str:
    more = len(names) - MOST_NAMES
    return ", ".join(sorted(names)[:MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
