"""Reads the code in a reply: whole files in fenced blocks, search-and-replace edits, or a unified diff.

A run of code that the model did not mean wastes an experiment, and misleads whoever reads its result. So
wherever a reply could mean two things, this raises UnusableReply, with words that tell the model what to do.
`pieces` finds the code in the text, `cues` reads the prose around it, `replacing` applies an edit, and
`whole_files` tells a file from a part.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise

from collegium_agent.edits import cues, replacing, whole_files
from collegium_agent.edits.pieces import Block, Replacement, split, without_edits
from collegium_agent.errors import UnusableReply

__all__ = ["apply", "without_edits"]


def apply(
    reply: str,
    files: Mapping[str, str],
    entry: str,
    may_write: Callable[[str], bool],
    unseen: frozenset[str] = frozenset(),
) -> dict[str, str]:
    """The files after the reply's changes.

    Code that names no file is `entry`'s. The model was shown only a part of the `unseen` files, or none.
    """
    replacements, blocks = split(reply, files, entry, may_write)
    sources = [block for block in blocks if whole_files.is_source(block, block.path or entry)]
    is_alone = len(sources) == 1 and not replacements
    chosen: dict[str, Block] = {}
    for path in dict.fromkeys(block.path or entry for block in sources):
        own = [block for block in sources if (block.path or entry) == path]
        if path and (block := _whole_file(path, files.get(path, ""), own, is_alone)):
            chosen[path] = block
    if rewritten := chosen.keys() & unseen:
        raise UnusableReply(
            f"You have not seen all of {min(rewritten)}, so change it by search-and-replace edits."
        )
    # Doubtful words before a reply's only or first change are harmless, as there is nothing to choose from.
    first_to_check = 0 if replacements else 1
    for path, block in list(chosen.items())[first_to_check:]:
        if cues.casts_doubt(block.lead) and not cues.replaces_the_earlier(block.lead):
            raise UnusableReply(
                f"It is not clear whether your {path} is meant. Give only the changes to apply."
            )
    changed = dict(files) | {path: block.code for path, block in chosen.items()}
    edited = _replace_all(changed, replacements, set(chosen))
    for block in sources:
        path = block.path or entry
        is_superseded = path in chosen and block.position <= chosen[path].position
        if path and not is_superseded:
            is_changed = path in chosen or path in edited
            _require_harmless(block, path, files.get(path, ""), changed.get(path, ""), is_changed)
    if not (chosen or edited):
        if sources and (path := sources[-1].path or entry):
            raise UnusableReply(
                whole_files.fault(path, files.get(path, ""), sources[-1]) or "Your reply changes nothing."
            )
        raise UnusableReply(
            "Your reply has no code. Give a whole file in a fenced block, or search-and-replace edits."
        )
    for path in edited:
        if fault := whole_files.syntax_fault(path, files.get(path, ""), changed[path]):
            raise UnusableReply(f"After your edits, {fault}")
    return changed


def _whole_file(path: str, old: str, own: list[Block], is_alone: bool) -> Block | None:
    """The block that is meant as the file's new text, if one is."""
    whole = [block for block in own if whole_files.fault(path, old, block) is None]
    # A copy of the unchanged file only quotes it, unless it is all the code in the reply.
    versions = [block for block in whole if is_alone or block.code.split() != old.split()]
    for earlier, later in pairwise(versions):
        if earlier.code.split() != later.code.split() and not cues.replaces_the_earlier(later.lead):
            raise UnusableReply(
                f"Your reply has {len(versions)} versions of {path}. Give only the one to run."
            )
    return versions[-1] if versions else None


def _replace_all(files: dict[str, str], replacements: list[Replacement], rewritten: set[str]) -> set[str]:
    """Applies the edits to `files`, and returns the paths that they changed."""
    if len({one.is_hunk for one in replacements}) > 1:
        raise UnusableReply("Your reply has both a diff and search-and-replace edits. Give the change once.")
    if any(cues.casts_doubt(one.lead) for one in replacements[1:]):
        raise UnusableReply("It is not clear which of your edits are meant. Give only those to apply.")
    edited = set()
    seen: dict[tuple[str | None, str], str] = {}
    for one in replacements:
        if (earlier := seen.get((one.path, one.old))) is not None:
            if earlier != one.new:
                raise UnusableReply("Two of your edits replace the same lines differently. Give only one.")
            continue
        seen[one.path, one.old] = one.new
        restated = [path for path in rewritten if one.path in (None, path)]
        if one.new.strip() and any(_quotes(one.new, files[path]) for path in restated):
            continue
        path = replacing.replace(files, one)
        if path in rewritten:
            raise UnusableReply(
                f"Your reply has both a whole {path} and an edit to it. Give one or the other."
            )
        edited.add(path)
    return edited


def _require_harmless(block: Block, path: str, old: str, new: str, is_changed: bool) -> None:
    """A block that was not applied may be an example or a quotation. It may not be a further change."""
    if _quotes(block.code, new) or _quotes(block.code, old) or whole_files.is_usage(path, block.code):
        return
    if whole_files.touches(block.code, new) or cues.takes_back(block.lead):
        if not is_changed:
            raise UnusableReply(
                whole_files.fault(path, old, block) or f"It is not clear what {path} should be."
            )
        raise UnusableReply(
            f"Besides your change to {path}, your reply has a block that seems to change it again. "
            "Give the whole change once: as one file, or as search-and-replace edits."
        )


def _quotes(code: str, text: str) -> bool:
    """Whether every line of `code` is in `text`, leaving aside indentation, blank lines and `...`."""
    code_lines = {line.strip() for line in code.splitlines()} - {"", "..."}
    text_lines = {line.strip() for line in text.splitlines()}
    return code_lines <= text_lines
