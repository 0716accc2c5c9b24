"""The figures in an English sentence: each one's value, its unit and the words around it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Unit = Literal["percent", "points", "times", "time", "measure"]
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d{1,3}(?!\d))?"
_FIGURE = re.compile(
    rf"(?P<number>{_NUMBER})(?:[\s\\$*_`}})-]*(?:"
    r"(?P<points>(?:percentage )?(?:points?|pts|pp)\b)|(?P<percent>%|per ?cent(?:age)?|pct\b)"
    r"|(?P<times>(?:x|times|fold)\b(?!\s?\d)|×(?!\s?\d))|(?P<time>(?:s|secs?|seconds?|min|minutes?|hours?)\b)"
    r"|(?P<measure>(?:[mµμn]s|milliseconds?|[kmgt]i?b)\b)))?",
    re.IGNORECASE,
)
_POWER = re.compile(r"(?:(?P<factor>\d+(?:\.\d+)?)\s?[×x·⋅]\s?)?\b10\^\{?(?P<power>[-−+]?\d{1,3})\}?")
_SMALL_NUMBERS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_SPELLED = re.compile(
    rf"\b({'|'.join(_SMALL_NUMBERS)})(?=[ -](?:times|fold|seconds|minutes|hours|(?:\w+ )?seeds)\b)",
    re.IGNORECASE,
)
_COMPARED = r"\s+(?:as|more|less|the|that|its|\w+er)\b"
_UNITS: tuple[Unit, ...] = ("percent", "points", "times", "time", "measure")
_CONTEXT = 120
_ROUGHLY = r"about|around|roughly|nearly|almost|approximately|some|[≈~]"


@dataclass(frozen=True)
class Figure:
    written: str
    value: Decimal
    unit: Unit | None
    is_whole: bool
    before: str
    after: str
    """From the end of its unit."""

    def follows(self, pattern: str) -> bool:
        return re.search(rf"(?:{pattern})[\s$(]*$", self.before, re.IGNORECASE) is not None

    def precedes(self, pattern: str) -> bool:
        return re.match(rf"[\s$)]*(?:{pattern})", self.after, re.IGNORECASE) is not None

    def is_near(self, words: str) -> bool:
        """Whether a word that begins so stands on either side."""
        return re.search(rf"\b(?:{words})", f"{self.before} {self.after}", re.IGNORECASE) is not None

    def equals(self, values: Iterable[float]) -> bool:
        """Whether any of them rounds to it, whatever its sign."""
        last_place = min(int(self.value.as_tuple().exponent), 0)
        if self.follows(_ROUGHLY) and self.value >= 100:
            # "About 170" has two digits that count.
            last_place = min(int(self.value.normalize().as_tuple().exponent), self.value.adjusted() - 1)
        tolerance = 0.5 * 10.0**last_place + 1e-12
        # 0.6 rounds to 1, but "an accuracy of 1" says something else.
        sizes = map(abs, values)
        return any(abs(size - float(self.value)) <= min(tolerance, 0.08 * size + 1e-12) for size in sizes)

    def equals_seconds(self, values: Iterable[float]) -> bool:
        """As `equals`, for seconds that it may give in minutes or hours."""
        length = 60 if "min" in self.written.lower() else 3600 if "hour" in self.written.lower() else 1
        return self.unit == "time" and self.equals(value / length for value in values)

    def equals_share(self, values: Iterable[float]) -> bool:
        """As `equals`, for values that it may give in hundredths."""
        values = list(values)
        is_in_hundredths = self.unit in ("percent", "points")
        if self.equals(100 * value for value in values if is_in_hundredths or abs(value) <= 1):
            return True
        return self.equals(value for value in values if self.unit != "percent" or abs(value) > 1)


def in_digits(sentence: str) -> str:
    """With the factors, times and counts of seeds that it spells out written as figures."""
    return _SPELLED.sub(lambda word: str(_SMALL_NUMBERS.index(word[1].lower()) + 2), sentence)


def figures_in(sentence: str) -> list[Figure]:
    text = _POWER.sub(lambda power: f"{power['factor'] or 1}e{power['power'].replace('−', '-')}", sentence)
    found = []
    for match in _FIGURE.finditer(text):
        number = match["number"]
        has_thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", number)
        plain = number.replace(",", "" if has_thousands else ".")
        unit = next((unit for unit in _UNITS if match[unit]), None)
        before, after = text[: match.start()][-_CONTEXT:], text[match.end() :][:_CONTEXT]
        if match["times"] == "times" and plain.isdecimal() and not re.match(_COMPARED, after):
            # "It was called 174 times" counts, and compares nothing.
            unit = None
        found.append(Figure(match[0], Decimal(plain), unit, plain.isdecimal(), before, after))
    return found
