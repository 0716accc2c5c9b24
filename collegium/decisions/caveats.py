"""What weakens a finding, beyond what its own runs leave open."""

from collections.abc import Collection, Sequence

from collegium.api.agents import GUEST_SUFFIX
from collegium.api.task import SELF_REPORTED, TaskRules

MOST_NAMES = 5
MAY_BE_A_LEAK = "A leak is suspected, and could explain the gain."
"""It joins the finding's message, which is quoted in many places that have no room for the caveats."""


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


def about_evidence(rules: TaskRules, sealed_uses: int | None, leaks: Sequence[str]) -> list[str]:
    found = []
    if rules.shape != "native":
        found.append(SELF_REPORTED)
    if earlier := (sealed_uses or 1) - 1:
        findings = "One earlier finding" if earlier == 1 else f"{earlier} earlier findings"
        found.append(
            f"{findings} used these sealed items. Each use is another chance of a false finding, so add new "
            "items before you rely on this one."
        )
    return [*found, *leaks]


def _listed(names: Collection[str]) -> str:
    more = len(names) - MOST_NAMES
    return ", ".join(sorted(names)[:MOST_NAMES]) + (f" and {more} more" if more > 0 else "")
