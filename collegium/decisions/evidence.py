"""What the record says of some runs, and what follows from that by plain arithmetic."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

from collegium.decisions.figure_references import RecordFigures

OUTCOME_WORDS = (
    r"accura\w*|scor\w*|achiev\w*|reach\w*|attain\w*|obtain\w*|yield\w*|improv\w*|outperform\w*|gain\w*|"
    r"result\w*|perform\w*|correct\w*|right|solv\w*|success\w*|error\w*|loss\w*|auc|f1|precision|recall|"
    r"beats?|gets?|got|hits?|rose|fell|better|worse|faster|speedup|measur\w*|baseline|out of"
)
_FILLERS = "an?|the|of|is|was|to|by|at|in|on|it|we|our|and|or|if|for|with|return|self|final|best|test|model"
_ANY_SCORE = r"accura\w*|acc|scor\w*|result\w*|correct\w*|right|baseline|than|them"
Named = dict[float, set[str]]
"""Numbers, each with the stems of the words that stand beside it."""
_LAST_LINES = 40


@dataclass(frozen=True)
class PrintedLine:
    words: set[str]
    numbers: list[float]


@dataclass(frozen=True)
class Evidence:
    metric: str
    scores: Sequence[float]
    """Of the baseline, and then of the paper's runs, what they built on, and the papers that it cites."""
    metrics: Sequence[float]
    """The evaluator's other numbers for those runs."""
    items: int
    texts: Sequence[str]
    """The code and the task. A number in them may be given as a setting, not as a result."""
    record: RecordFigures = field(default_factory=RecordFigures)
    plan: str = ""
    outputs: Sequence[str] = ()
    """What the runs printed. Their code may print anything."""
    seconds: Sequence[float] = ()

    @cached_property
    def settings(self) -> Named:
        return _named(self.texts)

    @cached_property
    def planned(self) -> Named:
        return _named([self.plan])

    @cached_property
    def printed(self) -> Named:
        return _named(self.outputs)

    @cached_property
    def printed_lines(self) -> list[PrintedLine]:
        lines = (line[:300] for output in self.outputs for line in output.splitlines()[-_LAST_LINES:])
        return [PrintedLine(set(label_words(line)), list(_named([line]))[:6]) for line in lines]

    @cached_property
    def durations(self) -> list[float]:
        """Of each run, of all together, and of one item in each."""
        each = [seconds / self.items for seconds in self.seconds if self.items]
        return [*self.seconds, sum(self.seconds), *each]

    @cached_property
    def sampling_errors(self) -> list[float]:
        """What one item is worth, and each share's binomial standard error and 95% margin."""
        if not (self.errors and self.items):
            return []
        standard = [math.sqrt(score * (1 - score) / self.items) for score in self.scores]
        return [1 / self.items, *standard, *(1.96 * error for error in standard)]

    @cached_property
    def outcome(self) -> str:
        return rf"\b(?:{OUTCOME_WORDS}|{re.escape(self.metric)})\b"

    @cached_property
    def errors(self) -> list[float]:
        """One less each score, if the scores are shares."""
        return [1 - score for score in self.scores] if all(0 <= score <= 1 for score in self.scores) else []

    @cached_property
    def interval_ends(self) -> list[float]:
        runs = self.record.runs.values()
        return [end for run in runs for ends in (run.interval, run.difference) for end in ends or ()]

    @cached_property
    def shares_of_gain(self) -> list[float]:
        """Each step between two scores, as a share of the way from the baseline to either extreme."""
        first = self.scores[0] if self.scores else 0
        wholes = {abs(end(self.scores) - first) for end in (min, max) if self.scores} - {0}
        return [step / whole for whole in wholes for step in differences(self.scores) if step <= whole]

    def counts(self, shares: Iterable[float]) -> list[int]:
        """The numbers of items that they stand for, where those are whole."""
        exact = [share * self.items for share in shares if self.items]
        return [round(count) for count in exact if abs(count - round(count)) < 0.01]


def differences(values: Iterable[float]) -> list[float]:
    return [a - b for a, b in permutations(set(values), 2) if a > b]


def ratios(values: Iterable[float]) -> list[float]:
    return [abs(a / b) for a, b in permutations(set(values), 2) if b]


def relative_changes(values: Iterable[float]) -> list[float]:
    return [abs((a - b) / b) for a, b in permutations(set(values), 2) if b]


def stems(text: str) -> list[str]:
    words = (word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text))
    return [word[:4] for word in words if not re.fullmatch(f"{OUTCOME_WORDS}|{_FILLERS}", word)]


def label_words(text: str) -> list[str]:
    """The stems of the words that could name a printed quantity other than the score."""
    words = re.findall(r"[a-z][a-z\d]+", text.lower())
    return [word[:4] for word in words if not re.fullmatch(f"{_FILLERS}|{_ANY_SCORE}", word)]


def _named(texts: Iterable[str]) -> Named:
    found = defaultdict(set)
    for line in (line[:2000] for text in texts for line in text.splitlines()):
        for number in re.finditer(r"\d{1,3}(?:[,_]\d{3})+(?!\d)|\d*\.?\d+(?:[eE][-+]?\d+)?", line):
            beside = stems(line[: number.start()][-60:])[-3:] + stems(line[number.end() :][:30])[:1]
            found[float(re.sub("[,_]", "", number[0]))].update(beside)
            # In `(1,128)` the comma parts two numbers.
            for part in number[0].split(",") if "," in number[0] else ():
                found[float(part.replace("_", ""))].update(beside)
    return dict(found)
