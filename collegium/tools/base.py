"""What a tool is, and what it works with."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import cleandoc
from typing import Annotated, Any, Protocol

from pydantic import Field

from collegium.api.agents import Assignment, Brief
from collegium.api.base import CollegiumError, Model, Strict
from collegium.api.record import Contribution, Receipt, Submission
from collegium.client import Archive
from collegium.tasks import is_editable
from collegium.tasks.limits import MAX_SOLUTION_BYTES
from collegium.tasks.text import decode

SCRATCH = "scratch/"
"""A folder whose files go to probes, and never into a solution."""
CommitPrefix = Annotated[str, Field(min_length=1, max_length=40)]


class Checkout(Model):
    """What the next submission from a folder builds on."""

    parents: list[str]
    tags: list[str]
    campaign: str | None = None
    """In a person's folder: the campaign's name, so that commands given there need none."""


class Folder(Protocol):
    """The files that the tools work on: an agent's workspace, or a folder of a person's."""

    @property
    def checkout(self) -> Checkout | None: ...

    def mark(self, checkout: Checkout) -> None: ...

    def sizes(self) -> dict[str, int]:
        """Of each file, by its path."""

    def inner_path(self, path: str) -> str:
        """From the folder, if the path is a whole one that leads into it."""
        return path

    def read(self, paths: Collection[str]) -> dict[str, bytes]: ...

    def write(self, files: Mapping[str, bytes], remove: Collection[str] = ()) -> None: ...

    def shell(self, command: str, seconds: float) -> str:
        """What the command printed and how it ended, in words."""


@dataclass(frozen=True)
class ToolResult:
    text: str
    document: Any = None
    """What a command prints with --json."""
    is_error: bool = False


class ToolContext:
    """As it is, it serves a guest. An agent's episode overrides what it does otherwise."""

    def __init__(
        self,
        archive: Archive,
        uid: str,
        folder: Folder,
        offered: Sequence[str] = (),
        next_step: Callable[[Brief], str | None] = lambda brief: None,
    ) -> None:
        """`next_step` words how its caller carries a brief out."""
        self.archive = archive
        self.uid = uid
        self.folder = folder
        self.offered = offered
        self.next_step = next_step
        self.heard: set[str] = set()
        """The owner's messages that have been passed on."""

    @cached_property
    def assignment(self) -> Assignment:
        return self.archive.assignment(self.uid)

    def brief(self) -> Brief:
        return self.archive.brief(self.uid, wait=5)

    def submit(self, submission: Submission) -> Receipt:
        return self.archive.submit(self.uid, submission)

    def find(self, prefix: str) -> Contribution:
        return self.archive.contribution(self.uid, prefix.strip().lower())

    def unheard(self, messages: Sequence[Contribution]) -> list[str]:
        """Those of the owner's messages that are new, as the model is told them."""
        new = [message for message in messages if message.commit not in self.heard]
        self.heard |= {message.commit for message in new}
        return [f"A message from the campaign's owner: {message.description}" for message in new]

    def is_of_solution(self, path: str) -> bool:
        rules = self.assignment.rules
        is_scratch = path.startswith(SCRATCH) and not any(
            one.startswith(SCRATCH[:-1]) for one in rules.editable
        )
        return is_editable(rules, path) and path not in self.assignment.public and not is_scratch

    def solution(self, sizes: Mapping[str, int] | None = None) -> dict[str, str]:
        """As the folder has it now."""
        present = self.folder.sizes() if sizes is None else sizes
        own = {path: size for path, size in present.items() if self.is_of_solution(path)}
        if sum(own.values()) > MAX_SOLUTION_BYTES:
            largest = max(own, key=own.__getitem__)
            raise CollegiumError(
                f"The solution is over {MAX_SOLUTION_BYTES >> 20} MiB, and {largest} has "
                f"{own[largest]:,} bytes. Move what is no part of it to {SCRATCH}."
            )
        return {path: decode(path, content) for path, content in self.folder.read(own).items()}


class Tool(Strict):
    """One call of a tool. A subclass's docstring and fields are what a model is shown."""

    @abstractmethod
    def run(self, context: ToolContext) -> ToolResult: ...

    @classmethod
    def purpose(cls) -> str:
        return " ".join(cleandoc(cls.__doc__ or "").split())

    @classmethod
    def parameters(cls) -> dict[str, Any]:
        """A JSON schema of the plain kind that every provider takes: no titles, and no alternatives."""
        schema = cls.model_json_schema()
        properties = {}
        for name, field in schema["properties"].items():
            own = field.get("anyOf", [{}])[0] | field
            properties[name] = {key: own[key] for key in ("type", "enum", "description") if key in own}
            if own["type"] == "array":
                properties[name]["items"] = {"type": "string"}
        return {"type": "object", "properties": properties, "required": schema.get("required", [])}
