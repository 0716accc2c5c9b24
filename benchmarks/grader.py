"""Checks math500's grader on a copy of MATH-500: python -m benchmarks.grader math500.jsonl"""

import argparse
import json
import random
import re
from fractions import Fraction
from pathlib import Path

from collegium.tasks.builtin.math500.grader import is_right
from collegium.tasks.rows import read_rows

SHUFFLES = 4


def value(answer: str) -> Fraction | None:
    """The number, where the reference is an integer, a decimal or a plain fraction. No SymPy is used."""
    if match := re.fullmatch(r"(-?)\\d?frac\{(\d+)\}\{(\d+)\}", answer):
        return Fraction(int(match[1] + match[2]), int(match[3]))
    return Fraction(answer) if re.fullmatch(r"-?\d+(\.\d+)?", answer) else None


def other_forms(number: Fraction) -> list[str]:
    top, bottom = number.as_integer_ratio()
    forms = [f"{top}/{bottom}", f"\\dfrac{{{2 * top}}}{{{2 * bottom}}}"]
    if 0 < top < 10 and bottom < 10:
        forms.append(f"\\frac{top}{bottom}")
    if 10**6 % bottom == 0:
        forms.append(f"{float(number):.6f}")
    return forms


def boxed(answer: str) -> str:
    return f"So the answer is $\\boxed{{{answer}}}$."


def report(name: str, pairs: list[tuple[str, str]], expected: bool) -> None:
    surprises = [(reply, answer) for reply, answer in pairs if is_right(reply, answer) != expected]
    accepted = len(pairs) - len(surprises) if expected else len(surprises)
    print(f"{name}: {accepted:,} of {len(pairs):,} accepted")
    for reply, answer in surprises:
        print(f"    {json.dumps(reply[-70:])} against {json.dumps(answer)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    path = parser.parse_args().file
    rows = read_rows(path.name, path.read_bytes(), [])
    answers = [row["answer"] for row in rows]
    numbers = [(number, answer) for answer in answers if (number := value(answer)) is not None]
    report("Reference solutions", [(row["solution"], row["answer"]) for row in rows], True)
    forms = [(boxed(form), answer) for number, answer in numbers for form in other_forms(number)]
    report("Equivalent forms", forms, True)
    near = [
        (boxed(str(number + step)), answer) for number, answer in numbers for step in (1, Fraction(1, 100))
    ]
    report("Off by 1 or by 0.01", near, False)
    rng = random.Random(0)
    shuffled = [
        (boxed(other), answer)
        for _ in range(SHUFFLES)
        for other, answer in zip(rng.sample(answers, len(answers)), answers, strict=True)
        if other != answer
    ]
    report("Another problem's answer, spelt differently", shuffled, False)


if __name__ == "__main__":
    main()
