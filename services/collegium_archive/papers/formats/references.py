"""How a source is named in a list of references."""

from collegium.api.papers import Source


def venue(source: Source) -> str:
    kind, _, number = source.key.partition(":")
    return f"arXiv:{number}" if kind == "arxiv" else f"Paper {number} of the library"


def reference(source: Source) -> str:
    authors = ", ".join(source.authors[:6]) + " and others" * (len(source.authors) > 6)
    parts = [authors, source.title.rstrip("."), f"{venue(source)}, {source.year}."]
    return ". ".join(filter(None, parts))
