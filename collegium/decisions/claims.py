"""Finds the sentences that present, as a result, a figure that no record supports.

The rule leans towards suspicion: a true sentence that is sent back costs one revision, while a false one
that is published misleads every lab that reads it.
"""

import re
import unicodedata
from dataclasses import dataclass

from collegium.decisions.claim_rules import holds
from collegium.decisions.evidence import Evidence
from collegium.decisions.figure_references import REFERENCE
from collegium.decisions.formulas import as_read
from collegium.decisions.written_figures import figures_in, in_digits

__all__ = ["REMOVED", "Evidence", "Objection", "is_supported", "plain", "sift"]

REMOVED = "[A sentence with an unsupported figure was removed here.]"
_CITATION = re.compile(r"\[(?:paper|arxiv):[^\]]*\]", re.IGNORECASE)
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


@dataclass(frozen=True)
class Objection:
    sentence: str
    figures: list[str]


def plain(text: str) -> str:
    """One line, without the invisible characters that could hide a figure from the check."""
    visible = (c for c in " ".join(text.split()) if unicodedata.category(c) not in ("Cc", "Cf", "Cs", "Co"))
    return "".join(visible)


def sift(paragraph: str, evidence: Evidence) -> tuple[str, list[Objection]]:
    """The paragraph with its references filled in, and a mark in place of each unsupported sentence."""
    kept: list[str] = []
    removed: list[Objection] = []
    for sentence in _SENTENCE_END.split(plain(paragraph)):
        filled, unknown = evidence.record.fill(sentence)
        if figures := unknown + unsupported(REFERENCE.sub("_", sentence), evidence):
            removed.append(Objection(sentence, figures))
        kept.append(REMOVED if figures else filled)
    return " ".join(kept), removed


def is_supported(sentence: str, evidence: Evidence) -> bool:
    return not unsupported(sentence, evidence)


def unsupported(sentence: str, evidence: Evidence) -> list[str]:
    """Its figures that no record supports, as they are written."""
    text = _CITATION.sub("", in_digits(unicodedata.normalize("NFKC", as_read(sentence))))
    found = [words[0] for pattern in (_SPELLED, _IN_WORDS) for words in pattern.finditer(text)]
    found += [figure.written for figure in figures_in(text) if not holds(figure, evidence)]
    return list(dict.fromkeys(found))
