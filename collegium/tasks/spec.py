"""task.yaml, as people write it."""

import re
from datetime import timedelta
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from collegium.api.base import CollegiumError, Strict
from collegium.api.scalars import Duration, check_path
from collegium.api.task import SHOWN_ITEMS, Constraint, Direction, HuggingFaceItems, StopEarly
from collegium.tasks.errors import TaskError
from collegium.tasks.read_options import ReadOptions
from collegium.tasks.text import read_settings


def _plain(path: str) -> str:
    return check_path(path.removeprefix("./").removesuffix("/"))


_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Path = Annotated[str, AfterValidator(_plain)]
_Paths = Annotated[list[_Path], _ONE_OR_MORE]
_Link = Annotated[
    str, AfterValidator(lambda path: "~/" * path.startswith("~/") + _plain(path.removeprefix("~/")))
]
_InData = Annotated[str, AfterValidator(lambda path: path if path == "." else _plain(path))]
_LOWER = "loss|err|errors?|bpb|ppl|perplexity|mae|r?mse|(run)?time|(milli)?seconds|ms|latency|cost"
_HIGHER = "acc|accuracy|auc|f1|score|reward|recall|precision|throughput"
_Module = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*(\.\w+)*$")]


class ItemsSpec(Strict):
    file: _Path | None = None
    encoding: str | None = Field(default=None, min_length=1)
    separator: str | None = Field(default=None, min_length=1)
    sheet: Annotated[str | None, Field(coerce_numbers_to_str=True)] = None
    seeds: int | None = Field(default=None, ge=2, le=10_000)
    huggingface: HuggingFaceItems | None = None
    sealed: float | str = 0.5
    """A share, or the name of a file."""
    limit: int | None = Field(default=None, ge=1)
    group: str | None = None
    batch: bool = False
    concurrency: int = Field(default=1, ge=1, le=64)
    shown: int = Field(default=SHOWN_ITEMS, ge=0, le=20)
    """How many of the development items on which a solution did worst are shown to its editor."""

    @field_validator("sealed", mode="before")
    @classmethod
    def _is_share_or_file(cls, sealed: object) -> float | str:
        if isinstance(sealed, str) and re.search(r"\.[A-Za-z]+\d?$", sealed):
            return check_path(sealed.removeprefix("./"))
        if not re.fullmatch(r"0|0?\.\d+", str(sealed)):
            raise ValueError(f"{sealed!r} is neither a share from 0 to under 1, such as 0.5, nor a file")
        return float(str(sealed))

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.file, self.seeds, self.huggingface].count(None) != 2:
            raise ValueError("give exactly one of file, seeds and huggingface")
        if self.seeds and (unused := self.model_fields_set & {"sealed", "limit", "group"}):
            raise ValueError(f"sealed seeds are drawn fresh, so remove {', '.join(sorted(unused))}")
        has_file = self.file or isinstance(self.sealed, str)
        if not has_file and (given := self.read_options.given()):
            raise ValueError(f"the items are not read from a file of the task, so remove {', '.join(given)}")
        return self

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(self.encoding, self.separator, self.sheet)


class TaskSpec(Strict):
    description: str = Field(min_length=1)
    metric: str = Field(default="score", min_length=1, max_length=200)
    direction: Direction = "maximize"
    solution: _Paths = Field(default=["solution.py"], min_length=1)
    public: _Paths = Field(default_factory=list)
    items: ItemsSpec | None = None
    fail_score: float | None = None
    timeout: Duration = timedelta(seconds=60)
    preload: Annotated[list[_Module], _ONE_OR_MORE] = Field(default_factory=list)
    outputs: _Paths = Field(default_factory=list)
    conceal: _Paths = Field(default_factory=list)
    asks: bool = False
    stop_early: StopEarly | None = None
    command: str | None = Field(default=None, min_length=1)
    score: str | None = None
    requirements: list[str] | str = Field(default_factory=list)
    checkpoint: bool = False
    data_links: dict[_Link, _InData] = Field(default_factory=dict, max_length=20)
    constraints: dict[str, Constraint] = Field(default_factory=dict, max_length=16)

    @field_validator("data_links")
    @classmethod
    def _are_apart(cls, links: dict[str, str]) -> dict[str, str]:
        if inner := [link for link in links if any(link.startswith(f"{other}/") for other in links)]:
            raise ValueError(f"{inner[0]} lies inside another link; remove one of the two")
        return links

    @field_validator("score")
    @classmethod
    def _has_a_group(cls, score: str | None) -> str | None:
        try:
            if score is not None and not re.compile(score).groups:
                raise ValueError(r"put the number in brackets, as in 'loss:\s*(\S+)'")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return score

    @model_validator(mode="after")
    def _is_one_shape(self) -> Self:
        if (self.command is None) != (self.score is None):
            raise ValueError("command and score go together: what to run, and how to read its output")
        if (
            self.stop_early
            and not self._has_a_group(self.stop_early.progress)
            and (not self.items or self.items.batch)
        ):
            raise ValueError("stopEarly needs a `progress` pattern, or items that are not scored as a batch")
        if self.command and self.items and (not self.items.seeds or self.items.batch):
            raise ValueError("a command takes only items.seeds; to score rows, write an evaluator.py")
        return self


def likely_direction(metric: str) -> Direction | None:
    """By its name, where that says."""
    words = " ".join(re.findall("[a-z0-9]+", metric.lower()))
    if re.search(r"\b(per|negative|neg)\b", words):
        return None
    is_lower, is_higher = (bool(re.search(rf"\b({names})\b", words)) for names in (_LOWER, _HIGHER))
    return None if is_lower == is_higher else "minimize" if is_lower else "maximize"


def read_spec(content: bytes) -> TaskSpec:
    settings = read_settings("task.yaml", content)
    if {"task", "grader"} <= settings.keys():
        raise TaskError("task.yaml is CORAL's; make a task of it with `collegium init NEW --from FOLDER`")
    try:
        return TaskSpec.parse(settings, "task.yaml")
    except CollegiumError as error:
        raise TaskError(str(error)) from None
