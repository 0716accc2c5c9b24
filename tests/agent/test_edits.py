import pytest

from collegium_agent import edits, replies
from collegium_agent.errors import UnusableReply

FILES = {"solution.py": "a = 1\nb = 2\n", "lib/tools.py": "c = 3\nb = 2\n"}


def apply(reply, files=FILES):
    changed = edits.apply(
        reply, files, "solution.py", lambda path: path.endswith(".py") and path != "evaluator.py"
    )
    return {path: text for path, text in changed.items() if files.get(path) != text}


def edit(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE"


@pytest.mark.parametrize(
    "reply",
    [
        "```python\na = 9\nb = 2\n```",
        "Here it is:\n```\na = 9\nb = 2\n```\nDone.",
        "**solution.py**\n\n~~~py\na = 9\nb = 2\n~~~",
        "1. The code:\n   ```python\n   a = 9\n   b = 2\n   ```",
        "Change `a`:\n```python\na = 9\n```\nWhole:\n```python\na = 9\nb = 2\n```\n"
        "Run:\n```bash\npython solution.py --with-long-flags\n```",
        "I use np.array\n```python\na = 9\nb = 2\n```",
        edit("a = 1", "a = 9"),
        f"solution.py\n```python\n{edit('a = 1  ', 'a = 9')}\n```",
        edit("= 1", "= 9"),
    ],
)
def test_a_change_is_understood_however_it_is_written(reply):
    assert apply(reply) == {"solution.py": "a = 9\nb = 2\n"}


@pytest.mark.parametrize(
    "reply",
    [
        "lib/tools.py\n```python\nc = 3\nb = 7\n```",
        "```python title=tools.py\nc = 3\nb = 7\n```",
        f"### `./lib/tools.py`\n{edit('b = 2', 'b = 7')}",
        f"lib/tools.py\n{edit('c = 3', 'c = 3')}\n\n{edit('b = 2', 'b = 7')}",
    ],
)
def test_a_change_goes_to_the_file_that_it_names(reply):
    assert apply(reply) == {"lib/tools.py": "c = 3\nb = 7\n"}


def test_a_new_file_may_be_made():
    assert apply("lib/new.py\n```python\nd = 4\n```") == {"lib/new.py": "d = 4\n"}


def test_a_longer_fence_may_hold_a_shorter_one():
    assert apply('````python\nx = """\n```\n"""\n````') == {"solution.py": 'x = """\n```\n"""\n'}


def test_an_edit_keeps_windows_line_ends():
    assert apply(edit("a = 1\nb = 2", "a = 9\nb = 8"), {"s.py": "a = 1\r\nb = 2\r\n"}) == {
        "s.py": "a = 9\r\nb = 8\r\n"
    }


def test_an_edit_may_delete_lines():
    assert apply("<<<<<<< SEARCH\na = 1\n=======\n>>>>>>> REPLACE")["solution.py"].strip() == "b = 2"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("I would tune it.", "has no code"),
        ("```python\n```", "has no code"),
        (edit("z = 0", "z = 1"), "is not in any file"),
        (edit("b = 2", "b = 3"), "occurs 2 times"),
        ("<<<<<<< SEARCH\na = 1\n=======\na = 2", "lacks its"),
        ("evaluator.py\n```python\nx = 1\n```", "not part of the solution"),
    ],
)
def test_a_useless_reply_is_told_why(reply, cause):
    with pytest.raises(UnusableReply, match=cause):
        apply(reply)


@pytest.mark.parametrize(
    "text",
    ["Idea: Go up", "**Idea:** Go up", "Sure.\n## IDEA:\nGo up", '{"idea": "Go up",', "1. **Idea**: Go up"],
)
def test_a_field_is_found_under_any_decoration(text):
    assert replies.field(text, "idea") == "Go up"


def test_prose_loses_its_markup():
    assert replies.prose("## Method\nIt is **good**.\n```\nx\n```\n") == "It is good."
