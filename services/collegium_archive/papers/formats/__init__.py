"""A document's files. In each of them, a model's text stays text."""

from collections.abc import Callable

from collegium.api.papers import Document
from collegium_archive.papers.formats.bundles import latex_zip, markdown_zip
from collegium_archive.papers.formats.latex import bibtex, latex
from collegium_archive.papers.formats.markdown import markdown
from collegium_archive.papers.formats.pdf import pdf
from collegium_archive.papers.formats.plot import narrow_png, png

FORMATS: dict[str, tuple[str, Callable[[Document], bytes | None]]] = {
    "paper.md": ("text/markdown; charset=utf-8", lambda document: markdown(document).encode()),
    "paper.pdf": ("application/pdf", pdf),
    "paper.tex": ("text/plain; charset=utf-8", lambda document: latex(document).encode()),
    "references.bib": ("text/plain; charset=utf-8", lambda document: bibtex(document).encode()),
    "plot.png": ("image/png", png),
    "plot-narrow.png": ("image/png", narrow_png),
    "latex.zip": ("application/zip", latex_zip),
    "markdown.zip": ("application/zip", markdown_zip),
}
"""Each file's media type, and what makes it."""
