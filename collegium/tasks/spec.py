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
    """The file that holds the items, one to a row: JSON, CSV, TSV, Excel or Parquet, compressed or not."""
    encoding: str | None = Field(default=None, min_length=1)
    """The file's text encoding, such as windows-1252. The default is UTF-8."""
    separator: str | None = Field(default=None, min_length=1)
    """What stands between the file's values: one sign, `tab` or `space`. By default it is detected."""
    sheet: Annotated[str | None, Field(coerce_numbers_to_str=True)] = None
    """The sheet to read, if the file is a workbook with several."""
    seeds: int | None = Field(default=None, ge=2, le=10_000)
    """The number of random seeds on which each run is scored, for a task that has no rows. Confirmation draws
    fresh ones. Give 7 or more."""
    huggingface: HuggingFaceItems | None = None
    """A data set on the Hugging Face Hub that holds the items."""
    sealed: float | str = 0.5
    """The share of the items that is held out for the verdict, from 0 to under 1. Or the name of a file that
    holds the sealed items."""
    limit: int | None = Field(default=None, ge=1)
    """Uses a fixed sample of this many items, drawn before they are split. By default all are used."""
    group: str | None = None
    """A column, such as the patient. Rows with the same value in it are all sealed or all not, and count as
    one item in the statistical test."""
    batch: bool = False
    """If true, `evaluate` gets all the items in one call, and returns a list of results."""
    concurrency: int = Field(default=1, ge=1, le=64)
    """How many items are evaluated at once, on threads."""
    shown: int = Field(default=SHOWN_ITEMS, ge=0, le=20)
    """How many of the development items on which a solution did worst are shown to the agent that edits it.
    With 0, no item reaches a prompt."""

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
    """What agents are told about the problem. They never see the evaluator, so name the functions that it
    calls."""
    metric: str = Field(default="score", min_length=1, max_length=200)
    """The name of the score, such as accuracy."""
    direction: Direction = "maximize"
    """Whether a higher or a lower score is better."""
    solution: _Paths = Field(default=["solution.py"], min_length=1)
    """The files that agents may change or add, as paths or globs. The evaluator's `candidate` stands for the
    first."""
    public: _Paths = Field(default_factory=list)
    """Other files that candidates and agents may read, as paths or globs. Every other file is hidden."""
    items: ItemsSpec | None = None
    """The examples or seeds on which a solution is scored. Give exactly one of `file`, `seeds` and
    `huggingface`. Without items, the evaluator is called once in each run."""
    fail_score: float | None = None
    """The score of an item on which the candidate raises an exception. Without it, the whole run fails."""
    timeout: Duration = timedelta(seconds=60)
    """The time limit of one whole run. Waits for a model provider, and time in which the machine was paused,
    are not counted."""
    preload: Annotated[list[_Module], _ONE_OR_MORE] = Field(default_factory=list)
    """Installed modules to import once, before any candidate, so that each run starts sooner."""
    outputs: _Paths = Field(default_factory=list)
    """Files to keep from each finalist's first sealed run, such as trained weights, as paths or globs."""
    conceal: _Paths = Field(default_factory=list)
    """Paths under site-packages that candidates may not read, such as `sklearn/datasets/data`."""
    asks: bool = False
    """Whether candidates call the campaign's `subjectModel`. It is implied if the solution imports `ask`."""
    stop_early: StopEarly | None = None
    """Stops an experiment that is hopelessly behind the best run. It ends as a timeout, with no score."""
    command: str | None = Field(default=None, min_length=1)
    """A shell command that runs the solution and prints its score, in place of an evaluator."""
    score: str | None = None
    """A regular expression that finds the score in what `command` prints. The first group of its last match
    is the score."""
    requirements: list[str] | str = Field(default_factory=list)
    """Python packages to install for the runs: a list such as `[xgboost==3.1]`, or the name of a
    requirements.txt or pyproject.toml."""
    checkpoint: bool = False
    """Gives each run a folder at $CHECKPOINT, which it finds again if it is interrupted. It is implied if the
    solution or the command names that variable."""
    data_links: dict[_Link, _InData] = Field(default_factory=dict, max_length=20)
    """Read-only links into $DATA, for code that expects its data at a fixed place. Each key is a path in the
    run's folder or under `~/`, and its value is a path under $DATA."""
    constraints: dict[str, Constraint] = Field(default_factory=dict, max_length=16)
    """Bounds on the other numbers that the evaluator returns, by name, as in `{recall: {min: 0.9}}`. A run
    that breaks one is never the best or a finalist."""
    reseed: bool | None = None
    """Whether confirmation changes the random seeds that the code sets, so that a lucky seed earns nothing.
    The default is true only with `command`: an object that an evaluator checks is valid even if luck found
    it."""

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
