"""What all models share: camelCase on the wire, and the way that invalid input is explained."""

from difflib import get_close_matches
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

EXAMPLE_MODEL = "openai/gpt-6-luna"
"""What messages suggest: current, cheap, and priced by genai-prices."""
# A part by which a pattern is known, and what it asks for in words.
_PATTERNS = {
    "/[!-~]+": f"write a model as provider/name, such as {EXAMPLE_MODEL}",
    "sha256:": "give the digest that `collegium task push` printed",
    "{40}": "give a whole commit id, of 40 characters",
    r"\S": "it is empty; write some words",
    r"\x00": "it holds a zero byte",
    "https?": "give a URL that begins with http:// or https://",
    "^[A-Za-z_][A-Za-z0-9_]*$": "give the name of a variable, in letters, digits and underscores, with no $",
    "^[a-z0-9]": "a name has only lower-case letters, digits and inner hyphens",
}


class CollegiumError(Exception):
    """A fault that a person can mend. Its text names the thing, the cause and the mend."""


class Model(BaseModel):
    """Written by the platform. Unknown fields are ignored, so an old client reads a new archive."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        frozen=True,
        defer_build=True,
    )

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


class Strict(Model):
    """Written by a person or their program. An unknown field is an error."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_fields(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data:
            if key not in known and key not in cls.model_fields:
                raise ValueError(f"unknown field {key!r}; {cls._mend(str(key), known)}")
        return data

    @classmethod
    def _mend(cls, key: str, known: list[str]) -> str:
        """For a field that is misspelt, or indented one level too little."""
        parents = [
            repr(field.alias or name)
            for name, field in cls.model_fields.items()
            if key in _inner_fields(field.annotation)
        ]
        if parents:
            return f"it belongs under {' or '.join(parents)}"
        close = get_close_matches(key, known, n=1)
        return f"did you mean {close[0]!r}?" if close else f"the fields are {', '.join(known)}"

    @classmethod
    def parse(cls, data: object, source: str) -> Self:
        """Validates what a person wrote. `source` says where, for the error."""
        try:
            return cls.model_validate(data, by_name=False)
        except ValidationError as error:
            raise CollegiumError(f"{source}: {explain(error.errors())}") from None


class Reason(Model):
    """Why something waits, ended or was refused."""

    reason: str
    """One CamelCase word, for programs."""
    message: str
    """The cause and what to do about it, for people."""


def _inner_fields(annotation: Any) -> set[str]:
    """Of a model, or of the model in an optional value or a list."""
    kinds = (annotation, *get_args(annotation))
    return {field.alias for kind in kinds for field in getattr(kind, "model_fields", {}).values()}


def explain(errors: Any) -> str:
    """Pydantic's list of errors as one line, without the offending values, which may be secret."""
    lines = []
    for error in errors:
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
        message = error["msg"].removeprefix("Value error, ")
        if error["type"] == "string_pattern_mismatch":
            pattern = error["ctx"]["pattern"]
            message = next((words for part, words in _PATTERNS.items() if part in pattern), message)
        if path and error["type"].endswith("_type") and error.get("input", "") is None:
            message = "it is empty; give it a value"
        if error["type"] == "extra_forbidden":
            message = f"unknown field; fields are written in camel case, as {to_camel(str(error['loc'][-1]))}"
        lines.append(f"{path.lstrip('.')}: {message}" if path else message)
    return "; ".join(lines)
