"""The errors that interrupt or end an agent's work.

None is a CollegiumError, which a tool would pass on to the model as its own mistake.
"""

from collegium.api.base import Reason


class Interrupted(Exception):
    """A budget is used up, or the campaign is not searching. The next brief says which."""


class GiveUp(Exception):
    """The agent can do nothing more until a person acts."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.failure = Reason(reason=reason, message=message)


class Finished(Exception):
    """The agent has done all that it sees to do."""


class UnusableReply(Exception):
    """A reply that cannot be used. The text tells the model why."""

    advice = "Try a stronger model."
    """What the campaign's owner is told if the agent gives up after too many such replies."""
