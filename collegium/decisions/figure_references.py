"""Fills in the figures that an author cites by reference, as in [[difference best baseline]]."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from collegium.figures import apart, short

REFERENCE = re.compile(r"\[\[([^\[\]]{1,120})\]\](\s?\\?%)?")
_SHORTEST_PREFIX = 7


@dataclass(frozen=True)
class RunFigures:
    score: float
    right: int | None = None
    """How many items it got right, if each is right or wrong."""
    interval: tuple[float, float] | None = None
    """Of its score."""
    difference: tuple[float, float] | None = None
    """The interval of its score less the baseline's."""


@dataclass(frozen=True)
class RecordFigures:
    runs: Mapping[str, RunFigures] = field(default_factory=dict)
    """By commit, and as `baseline`, `start` and `best`."""
    items: int = 0
    experiments: int = 0

    def fill(self, sentence: str) -> tuple[str, list[str]]:
        """The sentence with its figures, and the references that name none."""
        unknown = []

        def filled(match: re.Match[str]) -> str:
            before, after = sentence[: match.start()], sentence[match.end() :]
            figure = self._figure(re.split(r"[\s,:]+", match[1].strip().lower()), is_percent=bool(match[2]))
            # Beside a digit or another reference, it would read as a number that nobody measured.
            is_glued = re.search(r"(\d|\]\])[.,]?$|(?<!\w)\.$", before) or re.match(r"[.,e]?(\d|\[\[)", after)
            if figure is None or is_glued:
                unknown.append(match[0])
            return figure or match[0]

        return REFERENCE.sub(filled, sentence), unknown

    def _figure(self, words: list[str], is_percent: bool) -> str | None:
        kind, *names = words
        runs = [run for name in names if (run := self._run(name))]
        if len(runs) < len(names):
            return None
        match kind, runs:
            case "score", [run] if not is_percent:
                return apart(run.score, self.runs["baseline"].score)[0]
            case "score" | "percent", [run] if 0 <= run.score <= 1:
                return apart(100 * run.score, 100 * self.runs["baseline"].score)[0] + "%"
            case _ if is_percent:
                return None
            case "difference", [one, other]:
                return short(abs(one.score - other.score))
            case "points", [one, other] if (
                0 <= min(one.score, other.score) <= max(one.score, other.score) <= 1
            ):
                return short(100 * abs(one.score - other.score))
            case "ratio", [one, other] if other.score:
                return apart(one.score / other.score, 1)[0]
            case "count", [run] if run.right is not None:
                return f"{run.right:,}"
            case "interval", [run] if run.difference:
                return " to ".join(map(short, run.difference))
            case "items", [] if self.items:
                return f"{self.items:,}"
            case "experiments", []:
                return str(self.experiments)
        return None

    def _run(self, name: str) -> RunFigures | None:
        if name in self.runs or len(name) < _SHORTEST_PREFIX:
            return self.runs.get(name)
        found = [run for commit, run in self.runs.items() if commit.startswith(name)]
        return found[0] if len(found) == 1 else None
