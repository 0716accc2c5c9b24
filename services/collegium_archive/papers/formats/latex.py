"""A document as LaTeX, with its references as BibTeX."""

import re
import unicodedata

from collegium.api.papers import Document, Section, Source
from collegium.decisions.formulas import Formula, pieces
from collegium_archive.papers.formats.mathematics import as_latex
from collegium_archive.papers.formats.references import venue

_SPECIAL = {c: "\\" + c for c in "#$%&_"} | {
    "\\": r"\textbackslash{}",
    # BibTeX counts braces even behind a backslash.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "@": "{@}",
}
_NOT_IN_TEXT_FONT = re.compile("[Α-ω←-⋿]")
_PREAMBLE = r"""% Compile with xelatex or lualatex, then bibtex, then twice more. pdflatex cannot read it.
\documentclass[11pt]{article}
\usepackage[a4paper,margin=2.6cm]{geometry}
\usepackage{amsmath,booktabs,graphicx,longtable,unicode-math}
\AtBeginDocument{\providecommand{\lt}{<}\providecommand{\gt}{>}\renewcommand{\boldsymbol}{\symbf}}
\setlength{\emergencystretch}{3em}
\date{}"""


def escape(text: str) -> str:
    return "".join(_SPECIAL.get(c, " " if unicodedata.category(c) == "Cc" else c) for c in text)


def latex(document: Document) -> str:
    blocks = [
        _PREAMBLE,
        rf"\title{{{_prose(document.title, document)}}}",
        rf"\author{{\small {escape(document.byline)}}}",
        # Every reference is listed, with the number that it has in the other formats.
        r"\begin{document}\maketitle" + r"\nocite{*}" * bool(document.references),
        rf"\begin{{abstract}}{_prose(document.abstract, document)}\end{{abstract}}",
    ]
    for section in document.sections:
        blocks += _section(section, document)
    if document.references:
        blocks.append(r"\bibliographystyle{unsrt}\bibliography{references}")
    return "\n\n".join([*blocks, r"\end{document}"]) + "\n"


def bibtex(document: Document) -> str:
    return "".join(
        f"@misc{{{_key(source)},\n"
        f"  author = {{{' and '.join(f'{{{escape(author)}}}' for author in source.authors)}}},\n"
        f"  title = {{{{{escape(source.title)}}}}},\n"
        f"  howpublished = {{{escape(venue(source))}}},\n"
        f"  year = {{{source.year}}}\n}}\n"
        for source in document.references
    )


def _key(source: Source) -> str:
    return re.sub(r"[^A-Za-z0-9.]", "-", source.key)


def _prose(text: str, document: Document) -> str:
    return "".join(
        _words(piece, document) if isinstance(piece, str) else _formula(piece) for piece in pieces(text)
    )


def _formula(formula: Formula) -> str:
    return rf"\[{as_latex(formula.tree)}\]" if formula.is_block else rf"\({as_latex(formula.tree)}\)"


def _words(text: str, document: Document) -> str:
    # The text font has no Greek letters and few signs, and the mathematics font has them all.
    escaped = _NOT_IN_TEXT_FONT.sub(r"\\ensuremath{\g<0>}", escape(text))
    for number, source in enumerate(document.references, start=1):
        escaped = escaped.replace(escape(f" [{number}]"), rf"~\cite{{{_key(source)}}}")
    return escaped


def _section(section: Section, document: Document) -> list[str]:
    blocks = [rf"\section{{{escape(section.heading)}}}", *(_prose(p, document) for p in section.paragraphs)]
    if section.table:
        wide = rf"p{{{0.45 if len(section.table[0]) < 5 else 0.27}\linewidth}}"
        columns = "".join(wide if name == "Change" else "l" for name in section.table[0])
        header, *rows = [" & ".join(map(escape, row)) + r" \\" for row in section.table]
        lines = [
            rf"{{\footnotesize\begin{{longtable}}{{{columns}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
        ]
        blocks.append("\n".join([*lines, r"\end{longtable}}"]))
    if section.plot:
        picture = r"\centering\includegraphics[width=\linewidth]{plot.png}"
        blocks.append(
            rf"\begin{{figure}}[ht]{picture}\caption{{{escape(section.plot.caption)}}}\end{{figure}}"
        )
    if section.diff:
        # Not verbatim, which a line of the code could end.
        lines = [
            r"\mbox{}" + escape(line.expandtabs(4)).replace(" ", r"\ ") for line in section.diff.split("\n")
        ]
        blocks.append(
            "\\begin{flushleft}\\footnotesize\\ttfamily\n" + "\\\\\n".join(lines) + "\n\\end{flushleft}"
        )
    return blocks
