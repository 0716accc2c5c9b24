"""The archive's way of saying no."""

from collegium.api.base import CollegiumError


class Refusal(CollegiumError):
    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason
