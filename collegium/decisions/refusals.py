"""The ways in which a request can be refused. The archive's `routes/errors.py` gives each a status code."""

from collegium.api.base import CollegiumError


class Refusal(CollegiumError):
    """`reason` is one CamelCase word, for programs. The message gives the cause and the mend, for people."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Unauthenticated(Refusal):
    """The caller has not shown who it is."""


class Forbidden(Refusal):
    """The caller is known, and may not do this."""


class NotFound(Refusal):
    """The thing does not exist, or the caller may not know that it does."""


class Invalid(Refusal):
    """What was sent makes no sense, whenever it is sent."""


class TooLarge(Refusal):
    """What was sent is past a stated limit."""


class Conflict(Refusal):
    """What was sent does not fit the state that things are in now."""


class OverBudget(Refusal):
    """A budget cannot pay for a model call."""


class Unpriced(Refusal):
    """A model call asks for something whose price is not known."""


class NoMoreRuns(Refusal):
    """The sandbox that asks should exit."""


class Unavailable(Refusal):
    """A part of the archive is not ready. Asking again later may work."""


class OutOfSpace(Refusal):
    """The archive's disk is full."""


class ThirdPartyFailed(Refusal):
    """A service outside Collegium failed, and the caller should do without it."""
