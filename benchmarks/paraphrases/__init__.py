"""A model-written test of search: long papers, and queries that say one of their sentences in other words."""

import random
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill
from typing import Any, Literal

import yaml

Part = Literal["tuning", "reporting"]
PARTS: tuple[Part, Part] = ("tuning", "reporting")
SENTENCES_A_PAPER = 330
"""About 5,000 words, or ten pages."""
SENTENCES_A_PAGE = 33


@dataclass(frozen=True)
class Planted:
    sentence: str
    paraphrase: str
    topic: str


@dataclass(frozen=True)
class LongPaper:
    title: str
    text: str
    part: Part
    planted: list[Planted]


def papers() -> list[LongPaper]:
    padding = _read("padding")
    return [_paper(number, written, padding) for number, written in enumerate(_read("papers"))]


def unanswered(part: Part) -> list[str]:
    queries: list[str] = _read("unanswered")
    return queries[PARTS.index(part) :: 2]


def _paper(number: int, written: dict[str, Any], padding: list[str]) -> LongPaper:
    """Its findings are all on its last page."""
    rng = random.Random(number)
    sentences = []
    for template in rng.choices(padding, k=SENTENCES_A_PAPER):
        a, b = rng.sample(written["terms"], 2)
        sentences.append(template.format(a=a, b=b, n=rng.randint(2, 12)))
    planted = [Planted(**finding) for finding in written["findings"]]
    last_page = range(SENTENCES_A_PAPER - SENTENCES_A_PAGE, SENTENCES_A_PAPER)
    for place, finding in zip(rng.sample(last_page, len(planted)), planted, strict=True):
        sentences[place] = finding.sentence
    # As from a PDF, lines break anywhere and nothing marks a paragraph.
    text = fill(" ".join(sentences), 95, break_on_hyphens=False)
    return LongPaper(written["title"], f"{written['title']}\n{text}", PARTS[number % 2], planted)


def _read(name: str) -> Any:
    return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text())
