"""A paper's draft, from Markdown."""

import re
from pathlib import Path
from typing import get_args

from collegium.api.base import CollegiumError
from collegium.api.papers import Draft, Heading
from collegium.tasks.text import decode

HEADINGS = ("Abstract", *get_args(Heading))


def read_draft(path: Path, experiments: list[str]) -> Draft:
    """A title after `#`, then any of the sections after `##`."""
    head, *parts = re.split(r"(?m)^## +(.+?)[ \t\r]*$", decode(str(path), path.read_bytes()))
    title, _, abstract = head.strip().partition("\n")
    sections = {"Abstract": abstract}
    for heading, text in zip(parts[::2], parts[1::2], strict=True):
        if heading.capitalize() not in HEADINGS:
            raise CollegiumError(f"{path} has a section {heading!r}. The sections are {', '.join(HEADINGS)}.")
        sections[heading.capitalize()] = f"{sections.get(heading.capitalize(), '')}\n\n{text}".strip()
    written = {"title": title.strip("# \r"), "abstract": sections.pop("Abstract"), "sections": sections}
    return Draft.parse(written | {"experiments": experiments}, str(path))
