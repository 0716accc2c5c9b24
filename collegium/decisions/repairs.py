"""Whether a repair mended a method or removed it."""

import re
from collections import Counter
from collections.abc import Mapping

KEPT_SHARE = 0.4
"""A repair that keeps less than this of what the method added, and adds little itself, has removed it."""
_COMMENTS = re.compile(r'#.*|""".*?"""', re.MULTILINE)
_PLACEHOLDER = re.compile(r"\b(placeholder|dummy|stub|hard-?coded|simulated?)\b", re.IGNORECASE)


def is_gutted(base: Mapping[str, str], failed: Mapping[str, str], repaired: Mapping[str, str]) -> bool:
    """`failed` is the method, as an edit of `base`."""
    before, attempt, after = map(_tokens, (base, failed, repaired))
    method, remains = attempt - before, after - before
    if not method:
        return False
    if not remains:
        return True
    if _count(_PLACEHOLDER, repaired) > _count(_PLACEHOLDER, failed) and after.total() < attempt.total():
        return True
    kept = (method & remains).total() / method.total()
    return method.total() >= 10 and kept < KEPT_SHARE and remains.total() < method.total() / 2


def _tokens(files: Mapping[str, str]) -> Counter[str]:
    return Counter(
        token for text in files.values() for token in re.findall(r"\w+|\S", _COMMENTS.sub("", text))
    )


def _count(pattern: re.Pattern[str], files: Mapping[str, str]) -> int:
    return sum(len(pattern.findall(text)) for text in files.values())
