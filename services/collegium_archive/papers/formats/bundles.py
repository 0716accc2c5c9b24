"""A document's source with the files that it refers to, as one download."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from collegium.api.papers import Document
from collegium_archive.papers.formats.latex import bibtex, latex
from collegium_archive.papers.formats.markdown import markdown
from collegium_archive.papers.formats.plot import png


def latex_zip(document: Document) -> bytes:
    return _zip("paper.tex", latex(document), document)


def markdown_zip(document: Document) -> bytes:
    return _zip("paper.md", markdown(document), document)


def _zip(name: str, source: str, document: Document) -> bytes:
    files = {name: source.encode(), "references.bib": bibtex(document).encode(), "plot.png": png(document)}
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for path, content in files.items():
            if content:
                archive.writestr(path, content)
    return packed.getvalue()
