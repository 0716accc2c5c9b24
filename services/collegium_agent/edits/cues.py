"""What the prose before a block or an edit says of it.

Words are weak evidence. So any sign of doubt is enough to ask again, and only a plain statement is acted on.
"""

import re

_ANNOUNCES = re.compile(
    r"(?i)\b(correct(ed)?|fixed|revised|final|full|complete|whole)( \w+)? (version|file|code|solution)\b"
    r"|\bwhat I meant\b|^\W*(correction|corrected)\b",
    re.MULTILINE,
)
_TAKES_BACK = re.compile(
    r"(?i)\b(scratch|ignore|disregard|forget|instead of) (that|the (\w+ )?(above|previous|first|earlier))"
    r"|\b(wait|oops|actually|sorry)[,.:!]|\bcorrect(ed|ion)\b|\bwhat I meant\b"
    r"|\b(that|above)( \w+)? (is|was|has|had) (an? )?(wrong|mistake|bug|error|incorrect)"
)
_ONLY_SUGGESTS = re.compile(
    r"(?i)\balternative|\b(option|variant) \w\b|\boptional|\bfallback|\bhypothes[ie]s|^\W*or\b"
    r"|\b(one|you|we|others?|also) (could|might)\b|\bcould (also|be)\b|\bif you('d| would)? prefer"
    r"|(\bnot|n't|\bnever) (\w+ )?(appl|us[ei]|submit|recommend|run\b)",
    re.MULTILINE,
)
_HEDGES = re.compile(r"(?i)\b(not|never|if|unless|below|tried|but)\b|n't\b")


def replaces_the_earlier(lead: str) -> bool:
    """Whether it plainly says that what follows is the version to run."""
    announced = _ANNOUNCES.search(lead)
    if announced is None or _ONLY_SUGGESTS.search(lead):
        return False
    sentence_so_far = re.split(r"[.!?]\s", lead[: announced.start()])[-1]
    return not _HEDGES.search(sentence_so_far + lead[announced.start() :])


def takes_back(lead: str) -> bool:
    return bool(_TAKES_BACK.search(lead))


def casts_doubt(lead: str) -> bool:
    """Whether what follows, or what came before, may not be meant."""
    return takes_back(lead) or bool(_ONLY_SUGGESTS.search(lead))
