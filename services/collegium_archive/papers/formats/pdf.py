"""A document as a PDF. Typst gets it as JSON data, so none of its text is ever read as markup."""

import json
from dataclasses import asdict
from pathlib import Path

from collegium.api.papers import Document
from collegium.decisions.formulas import pieces
from collegium_archive.papers.formats.plot import draw
from collegium_archive.papers.formats.references import reference

TEMPLATE = Path(__file__).with_name("paper.typ")


def pdf(document: Document) -> bytes:
    import typst

    data = document.model_dump(mode="json") | {
        "heading": _prose(document.title),
        "abstract": _prose(document.abstract),
        "sections": [
            section.model_dump(mode="json") | {"paragraphs": list(map(_prose, section.paragraphs))}
            for section in document.sections
        ],
        "references": [reference(source) for source in document.references],
        "svg": (draw(document, "svg") or b"").decode(),
    }
    made = typst.compile(TEMPLATE.read_bytes(), sys_inputs={"paper": json.dumps(data)})
    assert isinstance(made, bytes)
    return made


def _prose(text: str) -> list[object]:
    return [piece if isinstance(piece, str) else asdict(piece) for piece in pieces(text)]
