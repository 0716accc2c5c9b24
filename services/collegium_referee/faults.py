"""The ways in which an item, a run or the referee itself fails."""

from __future__ import annotations

MAX_TEXT = 16_384


class CandidateError(Exception):
    """The candidate failed at what the evaluator asked of it. An evaluator may catch this and go on."""


class RunFailed(Exception):
    """The run ends here, with an outcome other than `scored`."""

    def __init__(self, outcome: str, detail: str, mishap: str | None = None) -> None:
        """`mishap` is `lost` or `killed`, where the cause may lie outside the run."""
        super().__init__(detail)
        self.mishap = mishap
        self.outcome = outcome
        self.detail = detail


class LeaseLost(Exception):
    """The run has been given to another referee, or dropped."""


class Fatal(Exception):
    """This referee can take no more runs. The text is for its log."""


def fit(text: str, limit: int = MAX_TEXT) -> str:
    """Text that the archive takes: valid Unicode, no NUL, and its middle cut out if it is too long."""
    if len(text) > limit:
        half = limit // 2 - 2
        text = f"{text[:half]}\n…\n{text[-half:]}"
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")
