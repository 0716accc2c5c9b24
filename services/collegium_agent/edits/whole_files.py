"""Tells a whole file from a part of one, and from code that is only shown."""

import ast
import re
import warnings
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import PurePosixPath

from collegium_agent.edits.pieces import Block

WHOLE_FILE_MARKER = "(whole file)"
"""A model writes this after a file's name to say that the block is whole, however partial it looks."""
_LANGUAGES = {
    ".py": ("python", "py", "python3"),
    ".sh": ("bash", "sh", "shell"),
    ".json": ("json",),
    ".yaml": ("yaml", "yml"),
    ".yml": ("yaml", "yml"),
    ".md": ("markdown", "md", "text", "txt"),
    ".txt": ("markdown", "md", "text", "txt"),
}
_OTHER_FILES = {"output", "console", "plaintext", "pycon", "math", "latex"}.union(*_LANGUAGES.values())
_THINGS = "code|file|functions?|class(es)?|methods?|imports?|implementation|helpers?|logic|definitions?"
_ELISION = re.compile(
    r"^[ \t]*(?:(?:\.\.\.|…)[ \t]*$|(?:\.\.\.|…|pass)?[ \t]*(?:#|//|/\*|<!--|--)[ \t(\[]*(?:\.\.\.|…"
    rf"|.*\b(?:rest|remainder) of (?:the |your )?(?:{_THINGS})\b"
    rf"|(?:keep )?(?:the |your )?(?:existing|previous|original) (?:{_THINGS}) *(?:here|\.\.\.|…|$)"
    r"|.*\b(?:unchanged|as before|omitted|go(?:es)? here"
    r"|the same as (?:before|above)|(?:stays?|remains?) the same"
    r"|as (?:it is|they are))\W*$).*)",
    re.IGNORECASE | re.MULTILINE,
)
_DEFINITION = re.compile(
    r"^[ \t]*(?:(?:async )?def |class )(\w+)|^[ \t]*(\w+)[ \t]*[-+*/]?=(?!=)", re.MULTILINE
)
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def is_source(block: Block, path: str) -> bool:
    """Whether its language allows it to be that file."""
    own = _LANGUAGES.get(PurePosixPath(path).suffix, ())
    return block.language in own or block.language not in _OTHER_FILES


def is_usage(path: str, code: str) -> bool:
    """Whether it shows how the file is used."""
    module = re.escape(PurePosixPath(path).stem)
    return bool(re.search(rf"(?m)^(>>> |\$ |(from|import) ([\w.]+\.)?{module}\b)", code))


def touches(code: str, text: str) -> bool:
    """Whether it defines something that the text speaks of."""
    defined = {definition or variable for definition, variable in _DEFINITION.findall(code)}
    return not defined.isdisjoint(re.findall(r"\w+", text))


def elision(old: str, new: str) -> str | None:
    """A new line that stands for code which is not written out.

    A comment may say "unchanged" of code that is there, so it counts only where lines have gone.
    """
    before, after = ([line.strip() for line in text.splitlines() if line.strip()] for text in (old, new))
    if not any(map(_ELISION.match, set(after) - set(before))):
        return None
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        marks = [line for line in after[new_start:new_end] if _ELISION.match(line) and line not in before]
        written = new_end - new_start - len(marks)
        removed = sum(not line.startswith(("#", "//")) for line in before[start:end])
        if marks and removed > 2 * written:
            return marks[0][:80]
    return None


def fault(path: str, old: str, block: Block) -> str | None:
    """Why the block cannot be the file's new text."""
    mend = "Give the whole file, or change a part by search-and-replace edits."
    if broken := syntax_fault(path, old, block.code):
        return f"{broken} {mend}"
    if WHOLE_FILE_MARKER in block.lead.lower():
        return None
    doubt = f"If it is meant as it stands, write `{path} {WHOLE_FILE_MARKER}` on the line above it."
    if left_out := elision(old, block.code):
        return f"Your {path} leaves code out, at `{left_out}`. {mend} {doubt}"
    if lost := _lost(path, old, block.code):
        return f"Your {path} lacks {lost}, so it seems to be a part of the file. {mend} {doubt}"
    return None


def syntax_fault(path: str, old: str, new: str) -> str | None:
    """Why `new` does not parse. It is checked only if `old` does, as the sandbox's Python may be newer."""
    if path.endswith(".py") and old.strip() and isinstance(_parse(old), ast.Module):
        error = _parse(new)
        if isinstance(error, str):
            return f"{path} is not valid Python: {error}."
    return None


def _lost(path: str, old: str, new: str) -> str | None:
    """Names what `new` lacks that a whole new version of `old` would have kept, if anything."""
    before, after = (_parse(text) if path.endswith(".py") else None for text in (old, new))
    if isinstance(before, ast.Module) and isinstance(after, ast.Module):
        if is_usage(path, new) and not is_usage(path, old):
            return "the code that it imports"
        names, kept = _bound(before), _bound(after)
        undefined = set() if "*" in kept else (_read(after) & names) - kept
        undefined |= (_called_on_self(after) & _called_on_self(before) & names) - kept
        entry_points = _entry_points(before)
        if missing := (entry_points - kept) | undefined:
            return ", ".join(f"`{name}`" for name in sorted(missing)[:6])
        if entry_points:
            return None
        if kept < names and 2 * _lines(new) <= _lines(old):
            return "most of the file's names"
    elif re.search(r"\bmain\s*\(", old) and not re.search(r"\bmain\s*\(", new):
        return "`main`"
    if _lines(old) >= 12 and 3 * _lines(new) < _lines(old):
        return "most of the file's lines"
    return None


@lru_cache(maxsize=32)
def _parse(code: str) -> ast.Module | str:
    """The tree, or what is wrong. Parsing runs nothing."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code.removeprefix("\ufeff"))
    except SyntaxError as error:
        return f"{error.msg}, at line {error.lineno} (`{(error.text or '').strip()[:80]}`)"
    except (ValueError, RecursionError, MemoryError):
        return "it is too deeply nested"


def _entry_points(tree: ast.Module) -> set[str]:
    """The public definitions that the file does not use itself, and so are there for the evaluator."""
    body = [node for node in tree.body if not (isinstance(node, ast.If) and "__name__" in _read(node.test))]
    points = set()
    for node in body:
        if not isinstance(node, _Definition):
            continue
        if any(node.name in _read(other) for other in body if other is not node):
            continue
        points.add(node.name)
        if isinstance(node, ast.ClassDef):
            methods = {one.name for one in node.body if isinstance(one, _Definition)}
            called = {one.attr for one in ast.walk(node) if isinstance(one, ast.Attribute)}
            points |= methods - called
    return {name for name in points if not name.startswith("_")}


def _called_on_self(tree: ast.AST) -> set[str]:
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    methods = [one for one in called if isinstance(one, ast.Attribute)]
    return {one.attr for one in methods if isinstance(one.value, ast.Name) and one.value.id == "self"}


def _bound(tree: ast.AST) -> set[str]:
    """Every name that is given a value, in any scope."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, _Definition | ast.ExceptHandler | ast.MatchAs) and node.name:
            names.add(node.name)
    return names


@lru_cache(maxsize=4096)
def _read(tree: ast.AST) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


def _lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.splitlines())
