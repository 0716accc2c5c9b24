"""A formula's tree as LaTeX and as MathML."""

from html import escape

from collegium.decisions.formulas import ACCENTS, LARGE_SIGNS, Formula, MathNode

# Markdown has these formulas too, so what it would read as markup is spelt as a command.
_SIGNS = {c: "\\" + c for c in "#%&_"} | {
    "{": r"\lbrace ",
    "}": r"\rbrace ",
    "[": r"\lbrack ",
    "]": r"\rbrack ",
    "<": r"\lt ",
    ">": r"\gt ",
    "|": r"\vert ",
    "‖": r"\Vert ",
    "*": r"\ast ",
    "~": r"\sim ",
    "^": r"\wedge ",
    "−": "-",
    "′": r"\prime ",
    "'": r"\prime ",
    "∑": r"\sum ",
    "∏": r"\prod ",
    "∫": r"\int ",
}
_FENCES = "()[]{}|‖⟨⟩⌊⌋⌈⌉"
_MARKS = {name: mark for mark, name in reversed(ACCENTS.items())}
_TAGS = {"letter": "mi", "number": "mn", "text": "mtext"}


def as_latex(node: MathNode) -> str:
    parts = [as_latex(part) for part in node.parts]
    match node.kind:
        case "word":
            return rf"\operatorname{{{node.text}}}"
        case "text":
            return "".join(_text_runs(node.text))
        case "space":
            return r"\,"
        case "bold":
            return rf"\boldsymbol{{{parts[0]}}}"
        case "fraction":
            return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
        case "stack":
            return rf"\genfrac{{}}{{}}{{0pt}}{{}}{{{parts[0]}}}{{{parts[1]}}}"
        case "root":
            return r"\sqrt" + f"[{{{parts[1]}}}]" * bool(parts[1]) + f"{{{parts[0]}}}"
        case "accent":
            return rf"\{node.text}{{{parts[0]}}}"
        case "scripts":
            # TeX drops the braces round a lone accent, and would then see two subscripts on one base.
            base = parts[0] if node.parts[0].kind in ("letter", "word", "sign") else "{" + parts[0] + "{}}"
            return base + f"_{{{parts[1]}}}" * bool(parts[1]) + f"^{{{parts[2]}}}" * bool(parts[2])
        case "fenced":
            left, right = (_fence(fence) for fence in node.parts[1:])
            return rf"\left{left} {parts[0]}\right{right} "
        case "table":
            rows = [" & ".join(f"{{{as_latex(cell)}}}" for cell in row.parts) for row in node.parts]
            columns = "l" * max(1, *(len(row.parts) for row in node.parts))
            return rf"\begin{{array}}{{{columns}}}" + r" \\ ".join(rows) + r"\end{array}"
    return "".join(_SIGNS.get(character, character) for character in node.text) + "".join(parts)


def _fence(node: MathNode) -> str:
    return _SIGNS.get(node.text, node.text) if node.text and node.text in set(_FENCES) else "."


def _text_runs(text: str) -> list[str]:
    """Special characters stand between the runs of words, where both LaTeX and MathJax take them as signs."""
    runs, words = [], ""
    for character in text:
        if character in _SIGNS:
            runs += [rf"\text{{{words}}}" * bool(words), _SIGNS[character]]
            words = ""
        else:
            words += character
    return [*runs, rf"\text{{{words}}}" * bool(words)]


def as_mathml(formula: Formula) -> str:
    return f'<math display="{"block" if formula.is_block else "inline"}">{_mathml(formula.tree)}</math>'


def _mathml(node: MathNode) -> str:
    parts, text = [_mathml(part) for part in node.parts], escape(node.text).replace(" ", "&nbsp;")
    match node.kind:
        case "word":
            return f'<mo lspace="0.1em" rspace="0.1em">{text}</mo>'
        case "sign":
            return f'<mo stretchy="false">{text}</mo>'
        case "space":
            return '<mspace width="0.25em"></mspace>'
        case "bold":
            return f'<mrow class="bold">{parts[0]}</mrow>'
        case "fraction" | "stack":
            line = ' linethickness="0"' * (node.kind == "stack")
            return f"<mfrac{line}>{parts[0]}{parts[1]}</mfrac>"
        case "root":
            return f"<mroot>{parts[0]}{parts[1]}</mroot>"
        case "accent":
            return f'<mover accent="true">{parts[0]}<mo>{_MARKS[node.text]}</mo></mover>'
        case "scripts":
            tag = "munderover" if node.parts[0].text in set(LARGE_SIGNS) else "msubsup"
            return f"<{tag}>{''.join(parts)}</{tag}>"
        case "fenced":
            left, right = (f"<mo>{escape(fence.text)}</mo>" for fence in node.parts[1:])
            return f"<mrow>{left}{parts[0]}{right}</mrow>"
        case "table":
            rows = ("".join(f"<mtd>{_mathml(cell)}</mtd>" for cell in row.parts) for row in node.parts)
            return f"<mtable>{''.join(f'<mtr>{row}</mtr>' for row in rows)}</mtable>"
    tag = _TAGS.get(node.kind, "mrow")
    return f"<{tag}>{text}{''.join(parts)}</{tag}>"
