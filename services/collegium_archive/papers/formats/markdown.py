"""A document as Markdown."""

import re

from collegium.api.papers import Document, Section
from collegium.decisions.formulas import Formula, pieces
from collegium_archive.papers.formats.mathematics import as_latex
from collegium_archive.papers.formats.references import reference

_MARKUP = re.compile(r"[\\`*<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]|^[-+=](?!\d)|:(?=//)")
_FORMULA = "\ue000"


def escape(text: str) -> str:
    """No link, image, heading, list, table or HTML can come of it."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped)


def _prose(text: str) -> str:
    parts = pieces(" ".join(text.split()))
    formulas = iter([part for part in parts if isinstance(part, Formula)])
    # A private character stands for each formula, so that the words around it are escaped as one text.
    words = "".join(part.replace(_FORMULA, "") if isinstance(part, str) else _FORMULA for part in parts)
    return re.sub(_FORMULA, lambda _: _formula(next(formulas)), escape(words))


def _formula(formula: Formula) -> str:
    dollars = "$$" if formula.is_block else "$"
    return dollars + as_latex(formula.tree).strip() + dollars


def markdown(document: Document) -> str:
    blocks = [
        f"# {_prose(document.title)}",
        escape(document.byline),
        "## Abstract",
        _prose(document.abstract),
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
    blocks = [f"## {escape(section.heading)}", *map(_prose, section.paragraphs)]
    if section.table:
        header, *rows = [f"| {' | '.join(map(escape, row))} |" for row in section.table]
        blocks.append("\n".join([header, "|---" * len(section.table[0]) + "|", *rows]))
    if section.plot:
        blocks.append(f"![{escape(section.plot.caption)}](plot.png)")
    if section.diff:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", section.diff))])
        blocks.append(f"{fence}diff\n{section.diff}\n{fence}")
    return blocks
