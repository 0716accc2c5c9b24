"""Errors in the form that OpenAI's clients read."""

from typing import Any


class Failure(Exception):
    """`code` is one CamelCase word, as in a campaign's conditions."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code

    def body(self) -> dict[str, Any]:
        return {"error": {"message": str(self), "type": "collegium_error", "code": self.code}}
