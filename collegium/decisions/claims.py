"""Finds the sentences that present, as a result, a figure that no record supports.

The rule leans towards suspicion: a true sentence that is sent back costs one revision, while a false one
that is published misleads every lab that reads it.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import product

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d{1,3}(?!\d))?"
_PERCENT = r"%|per ?cent(?:age)?|pct\b|pp\b|points?\b|pts\b"
_FIGURE = re.compile(rf"(?P<number>{_NUMBER})[\s\\$*_`}})-]*(?P<percent>{_PERCENT})?", re.IGNORECASE)
_CITATION = re.compile(r"\[(?:paper|arxiv):[^\]]*\]", re.IGNORECASE)
_LABEL = re.compile(
    r"\b(?:table|figure|fig\.|section|experiment|step|stage|equation|line) #?$|#$", re.IGNORECASE
)
_OUTCOME_WORDS = (
    r"accura\w*|scor\w*|achiev\w*|reach\w*|attain\w*|obtain\w*|yield\w*|improv\w*|outperform\w*|gain\w*|"
    r"result\w*|perform\w*|correct\w*|right|solv\w*|success\w*|error\w*|loss\w*|auc|f1|precision|recall|"
    r"beats?|gets?|got|hits?|rose|fell|better|worse|faster|speedup|measur\w*|baseline|out of"
)
_FILLERS = "an?|the|of|is|was|to|by|at|in|on|it|we|our|and|or|if|for|with|return|self"
_LINKS = (
    r"(?:[\s:=≈~(+*$`-]|\b(?:an?|the|of|is|was|to|by|at|about|over|nearly|almost|around|only|just|now)\b)*"
)
_DIFFERENCE_BEFORE = re.compile(
    r"(?:\bby|[+−-]|"
    r"(?:gain|improvement|increase|decrease|drop|difference|margin|change|reduction) (?:of|is|was))"
    r"(?: (?:about|only|roughly|nearly))?\s*$",
    re.IGNORECASE,
)
_DIFFERENCE_AFTER = re.compile(
    r"\s*(?:points?|pts|pp|x\b|×|times|higher|lower|better|worse|above|below|"
    r"gain|improvement|increase|drop|relative)",
    re.IGNORECASE,
)
_SPELLED = re.compile(
    r"\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred)[\s-]+(?:%|per ?cent|point \w+|out of)",
    re.IGNORECASE,
)
_IN_WORDS = re.compile(
    r"(?:\b(?:twice|[a-z]+ times|[a-z]+-?fold|orders? of magnitude) "
    r"(?:as|more|less|better|faster|lower|higher)"
    r"|\b(?:falls?|fell|drops?|dropped|reduce[sd]?(?: \w+){0,3}) to zero"
    r"|\b(?:perfect|zero) (?:accura|scor|error|loss))",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])")
_SMALL_COUNT = 10


@dataclass(frozen=True)
class Evidence:
    metric: str
    scores: Sequence[float]
    """Of the paper's runs, of what they are compared with, and of the papers that it cites."""
    metrics: Sequence[float]
    """The evaluator's other numbers for those runs."""
    items: int
    texts: Sequence[str]
    """The code and the task. Beside its name, a number in them may be given as a setting, not as a result."""

    @cached_property
    def settings(self) -> dict[float, set[str]]:
        return _settings(self.texts)

    @cached_property
    def differences(self) -> list[float]:
        pairs = list(product(set(self.scores), repeat=2))
        relative = [ratio for a, b in pairs if b for ratio in (abs((a - b) / b), abs(a / b))]
        return [abs(a - b) for a, b in pairs] + relative

    @cached_property
    def outcome(self) -> str:
        return rf"\b(?:{_OUTCOME_WORDS}|{re.escape(self.metric)})\b"


def _settings(texts: Iterable[str]) -> dict[float, set[str]]:
    """Each number in the texts, with the stems of the words that stand beside it."""
    found = defaultdict(set)
    for line in (line[:2000] for text in texts for line in text.splitlines()):
        for number in re.finditer(r"\d*\.?\d+(?:[eE][-+]?\d+)?", line):
            beside = _stems(line[: number.start()][-60:])[-3:] + _stems(line[number.end() :][:30])[:1]
            found[float(number[0])].update(beside)
    return found


def _stems(text: str) -> list[str]:
    words = (word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text))
    return [word[:4] for word in words if not re.fullmatch(f"{_OUTCOME_WORDS}|{_FILLERS}", word)]


def plain(text: str) -> str:
    """One line, without the invisible characters that could hide a figure from the check."""
    visible = (c for c in " ".join(text.split()) if unicodedata.category(c) not in ("Cc", "Cf", "Cs", "Co"))
    return "".join(visible)


def sift(paragraph: str, evidence: Evidence) -> tuple[str, list[str]]:
    """The paragraph without its unsupported sentences, and those sentences."""
    kept: list[str] = []
    removed: list[str] = []
    for sentence in _SENTENCE_END.split(plain(paragraph)):
        (kept if is_supported(sentence, evidence) else removed).append(sentence)
    return " ".join(kept), removed


def is_supported(sentence: str, evidence: Evidence) -> bool:
    text = _CITATION.sub("", unicodedata.normalize("NFKC", sentence))
    if _SPELLED.search(text) or _IN_WORDS.search(text):
        return False
    about_outcomes = re.search(evidence.outcome, text, re.IGNORECASE) is not None
    return all(_holds(figure, text, about_outcomes, evidence) for figure in _FIGURE.finditer(text))


def _holds(figure: re.Match[str], text: str, about_outcomes: bool, evidence: Evidence) -> bool:
    before, after = text[: figure.start()][-80:], text[figure.end("number") :][:80]
    written, percent = _read(figure["number"]), bool(figure["percent"])
    whole = figure["number"].replace(",", "").isdecimal() and written == int(written) and not percent
    if whole and (_LABEL.search(before) or _is_in_a_name(before, evidence)):
        return True

    if _matches(written, percent, [*evidence.scores, *evidence.metrics]):
        return True
    is_difference = _DIFFERENCE_BEFORE.search(before) or _DIFFERENCE_AFTER.match(after)
    if is_difference and _matches(written, percent, evidence.differences):
        return True
    if whole and any(round(score * evidence.items, 6) == written for score in evidence.scores):
        return True

    if whole and written == evidence.items and re.search(r"(?:/|\bof|\bon)(?: the)?\s*$", before):
        return True
    is_count = whole and not _DIFFERENCE_AFTER.match(after)
    if re.search(evidence.outcome + _LINKS + "$", before, re.IGNORECASE) or re.match(
        r"\s*(?:/|(?:out )?of)\s*\d", after
    ):
        return False
    if is_count and (written <= _SMALL_COUNT or not about_outcomes):
        return True
    if re.match(_LINKS + evidence.outcome, after, re.IGNORECASE) or (percent and about_outcomes):
        return False
    names = evidence.settings.get(float(written), set()) | evidence.settings.get(
        float(written / 100) if percent else -1, set()
    )
    is_placed = float(written) in evidence.settings and re.search(r"line \d+ = (?:\S+ \(was )?$", before)
    return bool(is_placed or names & {*_stems(before[-50:]), *_stems(after[:30])})


def _is_in_a_name(before: str, evidence: Evidence) -> bool:
    """As in MATH-500, GSM8K or L2. `accuracy-99` is no name."""
    glued = re.search(r"([^\W\d]+)-?$", before)
    return glued is not None and not re.fullmatch(evidence.outcome, glued[1], re.IGNORECASE)


def _read(number: str) -> Decimal:
    thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", number)
    return Decimal(number.replace(",", "" if thousands else "."))


def _matches(written: Decimal, percent: bool, values: Iterable[float]) -> bool:
    """Whether some value, as it is or as a percentage, rounds to what was written."""
    exponent = int(written.as_tuple().exponent)
    tolerance = 0.5 * 10.0 ** min(exponent, 0) + 1e-12
    for value in map(abs, values):
        if (percent or value <= 1) and abs(100 * value - float(written)) <= tolerance:
            return True
        # 0.6 rounds to 1, but "an accuracy of 1" says something else.
        close = abs(value - float(written)) <= min(tolerance, 0.05 * value + 1e-12)
        if close and (not percent or value > 1):
            return True
    return False
