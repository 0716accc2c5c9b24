"""Decides what a column of classes means: which values are codes, and which stand for no class."""

from collections import defaultdict
from decimal import Decimal, InvalidOperation

from collegium.tasks.numerals import is_missing, may_be_choices

_ANSWERS = frozenset({"YES", "NO", "TRUE", "FALSE", "POSITIVE", "NEGATIVE", "POS", "NEG"})


def are_codes(where: str, labels: list[str], notices: list[str]) -> bool:
    """Whether classes that look like numbers would lose something if they were read as numbers."""
    if may_be_choices(labels):
        return True
    clashes = _clashes(labels)
    if not clashes:
        return False
    example = " and ".join(clashes[0])
    # pandas writes a whole number as 1.0 once its column has a gap, so joined files have both forms.
    if all(
        label.removesuffix(".0").lstrip("-").isdigit() for label in labels if not is_missing(label)
    ) and all(len({label.removesuffix(".0") for label in clash}) == 1 for clash in clashes):
        notices.append(
            f"{where}: {example} were read as one class; if they are two, name the column in --text"
        )
        return False
    notices.append(f"{where}: {example} were kept as separate codes; if they are one class, spell it one way")
    return True


def without_zero_decimals(labels: list[str]) -> list[str]:
    """Respelt numbers as classes: 1.0 becomes 1, unless other classes do have decimals."""
    if any(label.partition(".")[2].strip("0") for label in labels):
        return labels
    return [label.partition(".")[0] or label for label in labels]


def absent_labels(where: str, labels: list[str], is_binary: bool, notices: list[str]) -> set[str]:
    """The values of a column of text that stand for no class."""
    absent = {label for label in labels if is_missing(label)}
    classes = set(labels) - absent
    if is_binary and len(classes) >= 2:
        return absent
    for label in sorted(absent):
        if _is_a_class(label, classes, is_binary):
            absent.remove(label)
            notices.append(f"{where}: {label!r} was read as a class; if it is none, give --missing {label!r}")
    return absent


def _is_a_class(label: str, classes: set[str], is_binary: bool) -> bool:
    if label.lower() == "none":
        return not all(other.replace(".", "").isdigit() for other in classes)
    if label == "-":
        return any(other.startswith("+") for other in classes) or (is_binary and len(classes) == 1)
    if label.lower() != "na" or any(other.upper() in _ANSWERS for other in classes):
        return False
    # North America or Namibia among codes in capitals, and sodium among the elements.
    if label == "NA":
        return all(other.isupper() and other.isalpha() and len(other) > 1 for other in classes)
    return all(other.isalpha() and len(other) <= 2 for other in classes)


def _clashes(labels: list[str]) -> list[list[str]]:
    """The sets of labels that are the same number, if every label is a number."""
    spellings: dict[Decimal, list[str]] = defaultdict(list)
    for label in sorted({label for label in labels if not is_missing(label)}):
        try:
            spellings[Decimal(label.replace(",", "."))].append(label)
        except (InvalidOperation, TypeError):
            return []
    return [same for same in spellings.values() if len(same) > 1]
