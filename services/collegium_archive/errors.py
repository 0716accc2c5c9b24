"""The archive's way of saying no."""

from collegium.api.base import CollegiumError, Reason

DISK_FULL = Reason(
    reason="DiskFull", message="The archive's disk is full. Make room, and work goes on where it stopped."
)


class Refusal(CollegiumError):
    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason
