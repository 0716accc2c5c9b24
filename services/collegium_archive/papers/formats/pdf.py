"""A document as a PDF. Typst gets it as JSON data, so none of its text is ever read as markup."""

import json
from pathlib import Path

from collegium.api.papers import Document
from collegium_archive.papers.formats.plot import draw
from collegium_archive.papers.formats.references import reference

TEMPLATE = Path(__file__).with_name("paper.typ")


def pdf(document: Document) -> bytes:
    import typst

    data = document.model_dump(mode="json") | {
        "references": [reference(source) for source in document.references],
        "svg": (draw(document, "svg") or b"").decode(),
    }
    made = typst.compile(TEMPLATE.read_bytes(), sys_inputs={"paper": json.dumps(data)})
    assert isinstance(made, bytes)
    return made
