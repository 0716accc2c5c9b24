import subprocess
from random import Random

import pytest

from collegium.decisions import parts
from collegium.decisions.patches import patch


def divided(before, after, path="a.py"):
    found = parts.divide({path: before}, {path: after})
    return [("".join(part.old), "".join(part.new)) for part in found]


def test_neighbouring_constants_are_parts_of_their_own():
    assert divided("A = 1\nB = 2\nC = 3\n", "A = 0.73105\nNEW = 4\nB = 'two'\nC = 3\n") == [
        ("A = 1\n", "A = 0.73105\n"),
        ("", "NEW = 4\n"),
        ("B = 2\n", "B = 'two'\n"),
    ]


def test_each_added_statement_is_a_part_with_all_of_its_lines():
    added = [
        "import os\n",
        "@cache\ndef f():\n    a = 1\n\n    return a\n",
        "L = [\n1,\n]\n",
        'S = """\nx\n"""\n',
    ]
    statements = [new for _, new in divided("end()\n", "".join(added) + "end()\n")]
    assert "".join(statements) == "".join(added)
    assert {added[0], added[2], added[3]} < set(statements)
    assert any("def f():\n    a = 1\n\n    return a\n" in statement for statement in statements)


def test_a_new_condition_goes_with_the_lines_that_it_indents():
    assert divided("A = 1\ngo(1)\ngo(2)\n", "A = 2\nif A:\n    go(1)\n    go(2)\n")[:2] == [
        ("A = 1\n", "A = 2\n"),
        ("go(1)\ngo(2)\n", "if A:\n    go(1)\n    go(2)\n"),
    ]


def test_a_change_of_line_endings_is_one_part_and_hides_no_other():
    baseline = {"a.py": "A = 1\r\nB = 2\r\nC = 3"}
    found = parts.divide(baseline, {"a.py": "A = 1\nB = 5\nC = 3"})
    assert [part.kind for part in found] == ["lines", "endings"]
    assert parts.cosmetic(baseline, found) == {1}
    assert parts.apply(baseline, found, [0]) == {"a.py": "A = 1\r\nB = 5\r\nC = 3"}


def test_a_line_added_after_one_with_no_ending_is_not_glued_to_it():
    baseline = {"a.py": "A = 1"}
    found = parts.divide(baseline, {"a.py": "A = 2\nB = 3"})
    assert parts.apply(baseline, found, [1]) == {"a.py": "A = 1\nB = 3"}


def test_comments_and_blank_lines_are_cosmetic_but_not_inside_a_string():
    baseline = {"a.py": 'A = 1\nS = """\nx\n"""\nB = 2\n'}
    found = parts.divide(baseline, {"a.py": '# Why\nA = 1\nS = """\n# x\nx\n"""\n\nB = 2  # So\n'})
    needing_a_run = [part.new for at, part in enumerate(found) if at not in parts.cosmetic(baseline, found)]
    assert needing_a_run == [("# x\n",)]


def test_a_long_hunk_is_left_whole_when_there_would_be_too_many_parts():
    many = ["".join(f"A{n} = {value}\n" for n in range(60)) for value in (1, 2)]
    assert len(divided(f"{many[0]}go()\nB = 1\nC = 1\n", f"{many[1]}go()\nB = 2\nC = 2\n")) == 3


def test_the_parts_of_a_renaming_are_linked():
    before = "def f():\n    pass\nA = 1\nf()\nB = 1\nprint(f)\n"
    after = before.replace("f(", "g(").replace("(f", "(g").replace("B = 1", "B = 2")
    assert parts.linked(parts.divide({"a.py": before}, {"a.py": after})) == [{0, 1, 3}]


def random_files(random):
    lines = ["A = 1", "A = 2", "B = 1", "if A:", "    go(A)", "", "# é", "-- x", "f(", ")", "a\fb", "c\rd"]
    files = {}
    for path in random.sample(["a.py", "b.txt", 'in/a "b" é.c'], random.randint(1, 3)):
        endings = random.choice([["\n"], ["\n"], ["\r\n"], ["\n", "\r\n"]])
        text = "".join(random.choice(lines) + random.choice(endings) for _ in range(random.randrange(9)))
        files[path] = text.rstrip("\r\n") if random.random() < 0.3 else text
    return files


def test_all_parts_give_the_changed_files_and_none_gives_the_baseline():
    random = Random(0)
    for _ in range(500):
        baseline, changed = random_files(random), random_files(random)
        found = parts.divide(baseline, changed)
        assert parts.apply(baseline, found, range(len(found))) == changed
        assert parts.apply(baseline, found, []) == baseline


@pytest.mark.slow
def test_git_applies_the_patch_of_any_choice_of_parts(tmp_path):
    random = Random(1)
    for case in range(150):
        baseline, folder = random_files(random), tmp_path / str(case)
        found = parts.divide(baseline, random_files(random))
        variant = parts.apply(baseline, found, [at for at in range(len(found)) if random.random() < 0.6])
        if variant == baseline:
            continue
        for path, text in baseline.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
        written = f"# A label\n\n{patch(baseline, variant)}".encode()
        subprocess.run(["git", "apply"], input=written, cwd=folder, check=True, capture_output=True)
        files = (path for path in folder.rglob("*") if path.is_file())
        assert {str(path.relative_to(folder)): path.read_bytes().decode() for path in files} == variant
