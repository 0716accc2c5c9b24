"""Reads the LaTeX mathematics in a paragraph into a small tree.

Every format is written from that tree, and never from the author's LaTeX. The tree has only the kinds below
and plain characters, so nothing in it can read a file, link or run. What does not fit it stays text.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

Kind = Literal[
    "row", "letter", "word", "text", "number", "sign", "space", "bold",
    "fraction", "stack", "root", "scripts", "accent", "fenced", "table",
]  # fmt: skip
ACCENTS = {"^": "hat", "¯": "bar", "―": "bar", "~": "tilde", "˙": "dot", "¨": "ddot", "→": "vec"}
LARGE_SIGNS = "∑∏∫⋃⋂"
_DEEPEST = 16
_BLOCKS = ("block", "brackets", "equation")
# As in Pandoc, so that "$5 and $6" is money. A capital after the second sign is a shell's $A/$B.
FORMULA = re.compile(
    r"\$\$(?P<block>[^$]{1,1000})\$\$|\\\[(?P<brackets>.{1,1000}?)\\\]|\\\((?P<parentheses>.{1,1000}?)\\\)"
    r"|\\begin\{equation\*?\}(?P<equation>.{1,1000}?)\\end\{equation\*?\}"
    r"|(?<![\\$])\$(?P<inline>[^\s$](?:[^$]{0,1000}[^\s$\\])?)\$(?![\dA-Z{$])"
)
_LIST_COMMA = re.compile(r"(?<!\\),(?!\}|\d{3}(?!\d))")
"""A comma that is set with a space after it, so that {1, 10} is two numbers and 1,000 is one."""
_DEFINES = re.compile(r"\\(def|new|renew|Declare)")
_RESPELLINGS = {
    # In LaTeX a bare % begins a comment. An author here means per cent.
    r"(?<!\\)%": r"\\%",
    r"\\operatorname\*": r"\\operatorname",
    r"\\(argmax|argmin|arg|sgn|sign|diag|tr|softmax)(?![a-zA-Z])": r"\\operatorname{\1}",
    r"\\(begin|end)\{(?:aligned|align\*?|gathered|split)\}": r"\\\1{matrix}",
    r"\\(?:[Bb]igg?[lr]?|boxed|nonumber)(?![a-zA-Z])|\\label\{[^{}]*\}": "",
    r"\\textsc(?![a-zA-Z])": r"\\text",
    r"\\nicefrac(?![a-zA-Z])": r"\\frac",
}
"""What authors often write and the parser does not know, and the nearest thing that it does."""
_LEAVES: dict[str, Kind] = {"mi": "letter", "mn": "number", "mo": "sign", "mtext": "text"}


@dataclass(frozen=True)
class MathNode:
    kind: Kind
    text: str = ""
    parts: tuple["MathNode", ...] = ()
    """A fraction's or a stack's two; a root's body and index; the base, lower and upper of scripts; what is
    fenced and its two fences; a table's rows."""


@dataclass(frozen=True)
class Formula:
    tree: MathNode
    is_block: bool


_NOTHING = MathNode("row")


class _Unfit(Exception):
    pass


def pieces(paragraph: str) -> list[str | Formula]:
    found: list[str | Formula] = []
    end = 0
    for match in FORMULA.finditer(paragraph):
        assert match.lastgroup
        if tree := _parse(match[match.lastgroup]):
            found += [paragraph[end : match.start()], Formula(tree, match.lastgroup in _BLOCKS)]
            end = match.end()
    return [piece for piece in (*found, paragraph[end:]) if piece]


def as_read(paragraph: str) -> str:
    """With each formula as the characters that a reader sees, so that no markup can hide a figure."""
    spaced = FORMULA.sub(lambda formula: _LIST_COMMA.sub(r",\\text{ }", formula[0]), paragraph)
    return "".join(piece if isinstance(piece, str) else _line(piece.tree) for piece in pieces(spaced))


def _line(node: MathNode) -> str:
    parts = [_line(part) for part in node.parts]
    match node.kind:
        case "scripts":
            return parts[0] + f"_{parts[1]}" * bool(parts[1]) + f"^{parts[2]}" * bool(parts[2])
        case "fraction":
            return "/".join(parts)
        case "fenced":
            return parts[1] + parts[0] + parts[2]
        case "stack" | "table" | "root":
            return " ".join(parts)
        case "sign" if node.text in "=≈<>≤≥±":
            return f" {node.text} "
        case "word":
            return f" {node.text} "
        case "accent":
            return parts[0]
    return node.text + "".join(parts)


def _parse(latex: str) -> MathNode | None:
    if _DEFINES.search(latex) or latex.count("{") - latex.count(r"\{") != latex.count("}") - latex.count(
        r"\}"
    ):
        return None
    for written, known in _RESPELLINGS.items():
        latex = re.sub(written, known, latex)
    try:
        tree = _node(convert_to_element(latex), 0)
    except Exception:
        # The parser's errors share no base class, and on odd input it raises Python's own.
        return None
    return tree if _line(tree).strip() else None


def _node(element: Element, depth: int) -> MathNode:
    if depth > _DEEPEST or "href" in element.attrib:
        raise _Unfit
    if element.tag in _LEAVES:
        return _leaf(element)
    parts = tuple(_node(child, depth + 1) for child in element)
    match element.tag, parts:
        case "mspace", ():
            return MathNode("space")
        case "math" | "mrow" | "mstyle" | "mtd", _:
            return _row(element, parts)
        case "mtable", _ if parts and all(child.tag == "mtr" for child in element):
            return MathNode("table", parts=parts)
        case "mtr", _:
            return MathNode("row", parts=parts)
        case "mfrac", (_, _):
            return MathNode("stack" if element.get("linethickness") == "0" else "fraction", parts=parts)
        case "msqrt", (_, *_):
            return MathNode("root", parts=(MathNode("row", parts=parts), _NOTHING))
        case "mroot", (_, _):
            return MathNode("root", parts=parts)
        case "mover", (base, mark) if mark.text in ACCENTS:
            return MathNode("accent", ACCENTS[mark.text], (base,))
        case "msub" | "munder", (base, lower):
            return MathNode("scripts", parts=(base, lower, _NOTHING))
        case "msup" | "mover", (base, upper):
            return MathNode("scripts", parts=(base, _NOTHING, upper))
        case "msubsup" | "munderover", (_, _, _):
            return MathNode("scripts", parts=parts)
    raise _Unfit


def _row(element: Element, parts: tuple[MathNode, ...]) -> MathNode:
    if len(parts) > 1 and element[0].get("fence") == "true" and element[0].get("form") == "prefix":
        is_closed = element[-1].get("form") == "postfix"
        body = MathNode("row", parts=parts[1 : len(parts) - is_closed])
        return MathNode("fenced", parts=(body, parts[0], parts[-1] if is_closed else _NOTHING))
    joined = tuple(_joined(_with_tall_brackets(parts)))
    return joined[0] if len(joined) == 1 else MathNode("row", parts=joined)


def _with_tall_brackets(parts: tuple[MathNode, ...]) -> tuple[MathNode, ...]:
    """The parser gives a matrix's brackets as signs beside it."""
    found: list[MathNode] = []
    for part in parts:
        found.append(part)
        if (
            len(found) > 2
            and found[-2].kind in ("table", "stack")
            and found[-3].text + part.text in ("()", "[]")
        ):
            found[-3:] = [MathNode("fenced", parts=(found[-2], found[-3], part))]
    return tuple(found)


def _joined(parts: tuple[MathNode, ...]) -> Iterator[MathNode]:
    r"""The parser gives \mathrm{Var} letter by letter."""
    letters = ""
    for part in (*parts, _NOTHING):
        if part.kind == "word" and len(part.text) == 1:
            letters += part.text
            continue
        if letters:
            yield MathNode("word", letters)
        letters = ""
        if part is not _NOTHING:
            yield part


def _leaf(element: Element) -> MathNode:
    text, kind = html.unescape(element.text or "").replace("\xa0", " "), _LEAVES[element.tag]
    text = re.sub(r"\\([%_&#])", r"\1", text)
    # A command that the parser does not know comes back as its name. No format can set a wide brace.
    if any(character in "\\$`⏟⏞" or unicodedata.category(character)[0] == "C" for character in text):
        raise _Unfit
    style = element.get("mathvariant", "")
    if kind != "text" and text.replace(" ", "").isalpha() and (len(text) > 1 or style == "normal"):
        kind = "word"
    elif kind == "letter" and not text.isalpha():
        kind = "sign"
    if not text:
        return _NOTHING
    leaf = MathNode(kind, text)
    return MathNode("bold", parts=(leaf,)) if "bold" in style else leaf
