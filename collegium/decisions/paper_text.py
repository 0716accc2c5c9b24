"""A paper as plain text, which is how its author and its reviewers read it."""

from collections.abc import Mapping

from collegium.api.papers import Heading


def paper_text(title: str, abstract: str, sections: Mapping[Heading, str]) -> str:
    parts = [f"{heading}\n{text}" for heading, text in sections.items()]
    return "\n\n".join([title, f"Abstract\n{abstract}", *parts])
