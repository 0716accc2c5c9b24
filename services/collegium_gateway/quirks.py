"""What a model has refused, remembered so that it is not sent again."""

import json
from collections import OrderedDict
from dataclasses import dataclass

from collegium_model_apis.api import Json, given

Path = tuple[str, ...]
"""A field, or a field of a field."""
_MOST_REMEMBERED = 256


@dataclass(frozen=True)
class LeaveOut:
    path: Path
    value: str | None = None
    """As JSON, if the model refused only this value. Another caller's may be welcome."""
    instead: str | None = None
    """The nearest value that the model takes, where the provider lists them."""

    def described(self) -> str:
        name = ".".join(self.path)[:60]
        if self.instead:
            return f"does not take `{name}` as it was set, so calls are made with `{self.instead}`."
        return (
            f"does not take `{name}`{' as it was set' if self.value else ''}, so calls are made without it."
        )


@dataclass(frozen=True)
class RenameCap:
    """OpenAI's reasoning models take max_completion_tokens, and refuse max_tokens."""


@dataclass(frozen=True)
class LowerCap:
    tokens: int
    is_lasting: bool
    """False if the cap was only too high beside this prompt."""


Mend = LeaveOut | RenameCap | LowerCap


class Quirks:
    """Of one model, through one API."""

    def __init__(self) -> None:
        self.most_output_tokens: int | None = None
        self.default_output_tokens = 0
        """Raised when the model's thinking outgrows the usual default."""
        self._renames_cap = False
        self._refused: OrderedDict[LeaveOut, None] = OrderedDict()

    def learn(self, mend: Mend) -> None:
        if isinstance(mend, RenameCap):
            self._renames_cap = True
        elif isinstance(mend, LeaveOut):
            self._refused[mend] = None
            if len(self._refused) > _MOST_REMEMBERED:
                self._refused.popitem(last=False)
        elif mend.is_lasting:
            self.most_output_tokens = min(mend.tokens, self.most_output_tokens or mend.tokens)

    def apply(self, body: Json) -> tuple[Json, list[LeaveOut]]:
        """The request as the model takes it, and what had to be left out."""
        body, left_out = dict(body), []
        if self._renames_cap and "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        for refused in self._refused:
            value = value_at(body, refused.path)
            if value is not None and refused.value in (None, value):
                _replace(body, refused.path, refused.instead)
                left_out.append(refused)
        return body, left_out


def value_at(body: Json, path: Path) -> str | None:
    """As JSON."""
    holder = body if len(path) == 1 else body.get(path[0])
    return json.dumps(holder[path[-1]]) if isinstance(holder, dict) and path[-1] in holder else None


def _replace(body: Json, path: Path, instead: str | None) -> None:
    outer = body.pop(path[0])
    if len(path) == 1:
        body |= given(**{path[0]: instead})
    elif rest := given(**outer | {path[1]: instead}):
        body[path[0]] = rest
