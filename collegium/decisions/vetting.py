"""Takes out of a draft the figures that no record supports, and the citations of unread papers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from collegium.api.papers import Draft, Heading, Review, Source
from collegium.decisions import claims
from collegium.decisions.citations import Citations
from collegium.decisions.paper_text import paper_text


@dataclass(frozen=True)
class Support:
    """What a draft may rest on."""

    evidence: claims.Evidence
    read: Mapping[str, Source]
    """The papers that the author has read, by the key that cites them."""
    scores: Mapping[str, float]
    """What the platform measured for those of them that have a score."""


@dataclass(frozen=True)
class VettedDraft:
    """Each text is a list of paragraphs."""

    title: list[str]
    abstract: list[str]
    sections: dict[Heading, list[str]]
    reviews: list[Review]
    references: list[Source]
    removed_claims: list[claims.Objection]
    removed_citations: list[str]

    def as_text(self) -> str:
        sections = {heading: "\n\n".join(paragraphs) for heading, paragraphs in self.sections.items()}
        return paper_text(" ".join(self.title), "\n\n".join(self.abstract), sections)


def vet(draft: Draft, support: Support) -> VettedDraft:
    citations = Citations(support.read)
    removed: list[claims.Objection] = []

    def paragraphs(text: str) -> list[str]:
        result = []
        for written in re.split(r"\n\s*\n", text):
            cited = citations.vet(claims.plain(written))
            kept, dropped = claims.sift(cited, _evidence_with(citations.cited(cited), support))
            removed.extend(dropped)
            result.append(citations.number(kept).strip())
        return [paragraph for paragraph in result if paragraph]

    return VettedDraft(
        title=[part for part in paragraphs(draft.title) if claims.REMOVED not in part],
        abstract=paragraphs(draft.abstract),
        sections={heading: paragraphs(text) for heading, text in draft.sections.items()},
        reviews=[_vet_review(review, support.evidence) for review in draft.reviews],
        references=citations.references,
        removed_claims=removed,
        removed_citations=list(dict.fromkeys(citations.unresolved)),
    )


def _evidence_with(cited: list[str], support: Support) -> claims.Evidence:
    """A paragraph that cites a paper may also give what the platform measured for that one."""
    scores = [support.scores[key] for key in cited if key in support.scores]
    if not scores:
        return support.evidence
    return replace(support.evidence, scores=[*support.evidence.scores, *scores])


def _vet_review(review: Review, evidence: claims.Evidence) -> Review:
    """A reviewer may repeat the author's false figure."""
    parts = ("summary", "strengths", "weaknesses", "questions")
    return review.model_copy(update={part: claims.sift(getattr(review, part), evidence)[0] for part in parts})
