"""A document as Markdown."""

import re

from collegium.api.papers import Document, Section
from collegium_archive.papers.formats.references import reference

_MARKUP = re.compile(r"[\\`*<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]|^[-+=]|:(?=//)")


def escape(text: str) -> str:
    """No link, image, heading, list, table or HTML can come of it."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped)


def markdown(document: Document) -> str:
    blocks = [
        f"# {escape(document.title)}",
        escape(document.byline),
        "## Abstract",
        escape(document.abstract),
    ]
    for section in document.sections:
        blocks += _section(section)
    if document.references:
        listed = (
            f"{n}. {escape(reference(source))}" for n, source in enumerate(document.references, start=1)
        )
        blocks += ["## References", "\n".join(listed)]
    return "\n\n".join(blocks) + "\n"


def _section(section: Section) -> list[str]:
    blocks = [f"## {escape(section.heading)}", *map(escape, section.paragraphs)]
    if section.table:
        header, *rows = [f"| {' | '.join(map(escape, row))} |" for row in section.table]
        blocks.append("\n".join([header, "|---" * len(section.table[0]) + "|", *rows]))
    if section.plot:
        blocks.append(f"![{escape(section.plot.caption)}](plot.png)")
    if section.diff:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", section.diff))])
        blocks.append(f"{fence}diff\n{section.diff}\n{fence}")
    return blocks
