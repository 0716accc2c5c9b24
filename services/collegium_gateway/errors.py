"""The gateway's errors, in a form that OpenAI's and Anthropic's clients both read."""

from typing import Any


class Failure(Exception):
    """`code` is one CamelCase word, as in a campaign's conditions."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code

    def body(self) -> dict[str, Any]:
        kind = "invalid_request_error" if self.status == 400 else "collegium_error"
        return {"type": "error", "error": {"message": str(self), "type": kind, "code": self.code}}


def invalid(message: str) -> Failure:
    return Failure(400, "InvalidRequest", message)
