"""Turns an author's citations into numbered references, and drops those of unread papers."""

import re
from collections.abc import Mapping

from collegium.api.papers import Source
from collegium.decisions.formulas import FORMULA

_KEY = r"(?:paper|arxiv): ?[\w./-]+"
_CITATION = re.compile(
    # A formula is matched only to be passed over, since [1, 16] in one is a range.
    rf"(?P<formula>{FORMULA.pattern})|\s*(?:\[(?P<keys>{_KEY}(?:[,;] ?{_KEY})*)\]"
    r"|(?<![\w\])])\[[1-9]\d{0,2}(?:[,–-] ?[1-9]\d{0,2})*\]"
    r"|\\cite\w?\{[^}]*\}"
    r"|\([A-Z][^()]{0,80}?,? (?:19|20)\d\d[a-z]?\)"
    r"|\b[A-Z]\w+ et al\.(?:,? \(?(?:19|20)\d\d\)?)?)",
)


class Citations:
    """Numbers sources in the order in which they are first cited."""

    def __init__(self, read: Mapping[str, Source]) -> None:
        self._read = read
        self.references: list[Source] = []
        self.unresolved: list[str] = []

    def vet(self, text: str) -> str:
        """Leaves only citations of what was read, one key to a bracket."""
        return _CITATION.sub(self._vet, re.sub(r"\[(?:Paper|arXiv):", lambda m: m[0].lower(), text))

    def number(self, text: str) -> str:
        """Takes vetted text."""
        return re.sub(rf"\[({_KEY})\]", self._number, text)

    def cited(self, text: str) -> list[str]:
        return [key for key in re.findall(rf"\[({_KEY})\]", text) if key in self._read]

    def _vet(self, match: re.Match[str]) -> str:
        if match["formula"]:
            return match[0]
        keys = [key.replace(" ", "") for key in re.findall(_KEY, match["keys"] or "")]
        self.unresolved += [key for key in keys if key not in self._read] if keys else [match[0].strip()]
        if re.match(r"\s*\w+ et al", match[0]):
            return " earlier work"
        return "".join(f" [{key}]" for key in keys if key in self._read)

    def _number(self, match: re.Match[str]) -> str:
        source = self._read.get(match[1])
        if source is None:
            return ""
        if source not in self.references:
            self.references.append(source)
        return f"[{self.references.index(source) + 1}]"
