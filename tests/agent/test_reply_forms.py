"""Whatever form a reply takes, the code that runs is the code that it meant, or the model is asked again."""

from difflib import unified_diff

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collegium_agent import edits
from collegium_agent.conversation import whole_text
from collegium_agent.errors import UnusableReply
from collegium_model_apis import APIS
from collegium_model_apis.reading import read, split_thinking
from tests.support.dialects import DIALECTS, Served

PROGRAM = """import math


class Tank:
    def level(self):
        litres = 0
        for day in range(2):
            litres += {}
        return litres


def spill():
    return math.floor(0.5)


def measure():
    return Tank().level() - spill()
"""
OLD = PROGRAM.format(500)


def fenced(code, info="python", fence="```"):
    return f"{fence}{info}\n{code}{fence}\n"


def edit(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


def diff(number):
    lines = OLD.splitlines(True), PROGRAM.format(number).splitlines(True)
    return "".join(unified_diff(*lines, "a/solution.py", "b/solution.py"))


def applied(text, files=None):
    files = files or {"solution.py": OLD}
    return edits.apply(text, files, next(iter(files)), lambda path: False)[next(iter(files))]


LINE = "            litres += {}"
LOOP = "for day in range(2):\n    litres += {}"
CHANGES = [
    lambda n: fenced(PROGRAM.format(n)),
    lambda n: "solution.py\n" + fenced(PROGRAM.format(n), ""),
    lambda n: "**`solution.py`**\n\n" + fenced(PROGRAM.format(n), "py", "~~~"),
    lambda n: fenced(PROGRAM.format(n), "python:solution.py", "````"),
    lambda n: "1. The file:\n" + "".join(f"   {line}" for line in fenced(PROGRAM.format(n)).splitlines(True)),
    lambda n: edit(LINE.format(500), LINE.format(n)),
    lambda n: "solution.py\n" + fenced(edit(LINE.format(500), LINE.format(n))),
    lambda n: fenced("solution.py\n" + edit(LOOP.format(500), LOOP.format(n)), ""),
    lambda n: edit("+= 500", f"+= {n}"),
    lambda n: fenced(diff(n), "diff"),
    lambda n: "solution.py\n" + fenced(diff(n), ""),
    lambda n: fenced(
        "*** Begin Patch\n*** Update File: solution.py\n@@\n"
        f"-{LINE.format(500)}\n+{LINE.format(n)}\n*** End Patch\n",
        "",
    ),
]
BEFORE = [
    "",
    "Idea: Pour more.\nPrediction: 9\n\n",
    "The line at fault:\n" + fenced("litres += 500\n"),
    "It is now:\n" + fenced(OLD) + "And mine:\n",
]
AFTER = [
    "",
    "\nThat should do it.",
    "Try solution.py like this:\n" + fenced("from solution import measure\nprint(measure())\n"),
    "Run:\n" + fenced("python solution.py\n", "bash"),
    "It prints:\n" + fenced("1234\n", ""),
    "For reference, the original:\n" + fenced(OLD),
]
THINKING = [
    "{}",
    "<think>\n{draft}</think>\n\n{}",
    "<reasoning>{draft}</reasoning>\n{}",
    "Hmm.\n{draft}No.\n</think>\n{}",
    "[THINK]{draft}[/THINK]{}",
]
DOUBTS = [
    "\n",
    "Or:\n",
    "Alternatively:\n",
    "Option B, corrected:\n",
    "I first tried the version below, but it has a bug, so do not use it:\n",
    "Actually, one could also go further, but I would not submit this one:\n",
    "If this times out, a fixed-size fallback could be used instead (not recommended):\n",
    "This is not the final version:\n",
]
numbers, changes = st.integers(1, 499), st.sampled_from(CHANGES)


def through(api, text, ending="whole"):
    dialect = DIALECTS[f"/v1{APIS[api].path}"]
    answer = dialect.answer({"model": "m"}, Served(text, "", None, ending, 1, 0, 0, 1, 0))
    return applied(whole_text(read(APIS[api], answer)))


@settings(max_examples=600)
@given(
    api=st.sampled_from(list(APIS)),
    change=changes,
    number=numbers,
    drafted=changes,
    before=st.sampled_from(BEFORE),
    after=st.sampled_from(AFTER),
    thinking=st.sampled_from(THINKING),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_a_clear_reply_gives_the_program_that_it_means(
    api, change, number, drafted, before, after, thinking, line_end
):
    reply = thinking.format(before + change(number) + after, draft="\n" + drafted(999))
    assert through(api, reply.replace("\n", line_end)) == PROGRAM.format(number)


@settings(max_examples=400)
@given(
    first=changes,
    second=changes,
    number=numbers,
    link=st.sampled_from(DOUBTS),
)
def test_two_different_changes_with_nothing_to_choose_by_are_refused(first, second, number, link):
    with pytest.raises(UnusableReply):
        applied(first(999) + link + second(number))


@settings(max_examples=400)
@given(first=changes, second=changes, number=numbers)
def test_a_correction_never_runs_the_draft(first, second, number):
    try:
        result = applied(first(999) + "Wait, that is wrong. Here is what I meant.\n" + second(number))
    except UnusableReply:
        return
    assert result == PROGRAM.format(number)


@settings(max_examples=400)
@given(change=changes, number=numbers, share=st.floats(0, 1))
def test_a_reply_that_stops_anywhere_never_runs_a_part_even_if_nobody_says_it_was_cut(change, number, share):
    whole = change(number)
    try:
        result = applied(whole[: int(share * len(whole))])
    except UnusableReply:
        return
    assert result == PROGRAM.format(number)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("ending", ["cut", "refused"])
def test_a_reply_that_did_not_end_by_itself_is_no_answer_however_good_it_looks(api, ending):
    with pytest.raises(UnusableReply):
        through(api, CHANGES[0](7), ending)


def test_a_corrected_file_outranks_a_longer_draft():
    draft = fenced(PROGRAM.format(9) + "\n# More words, and more.\n")
    assert applied(draft + "That has a mistake. The corrected file:\n" + CHANGES[1](7)) == PROGRAM.format(7)


def test_content_may_be_a_list_of_parts():
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": CHANGES[0](9)}]},
        {"type": "text", "text": CHANGES[0](7)},
    ]
    reply = read(APIS["chat"], {"choices": [{"message": {"content": parts}, "finish_reason": "stop"}]})
    assert (applied(reply.text), reply.thinking) == (PROGRAM.format(7), CHANGES[0](9))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (edit(LINE.format(50), LINE.format(2)), "is not in"),
        (edit("floor(0", "floor(7"), "is not in"),
        (edit("tres += 500", "tres += 2"), "is not in"),
        (
            edit(LOOP.format(500), "        for day in range(3):\n            litres += 1"),
            "not indented as the file is",
        ),
        (edit(LINE.format(500), "            # ... the rest of the function ..."), "leaves code out"),
        (edit(LINE.format(500), LINE.format("(")), "not valid Python"),
        (edit(LINE.format(500), "a\n=======\nb"), "two ======= lines"),
        (
            edit(LINE.format(500), LINE.format("gain()"))
            + "And add:\n"
            + fenced("def gain():\n    return 1\n"),
            "change it again",
        ),
        (fenced("# Tank and measure() stay as they are\n\ndef spill():\n    return 1\n"), "leaves code out"),
        (fenced(OLD.replace("        litres = 0\n", "        ...\n")), "leaves code out"),
        (fenced("def spill():\n    return 1\n"), "lacks `measure`"),
        (fenced("def measure():\n    return Tank().level()\n"), "lacks `Tank`"),
        (fenced(OLD.replace("import math\n", "")), "lacks `math`"),
        (fenced("    def level(self):\n        return 3\n"), "not valid Python"),
        (CHANGES[0](7) + "Also make this:\n" + fenced("def spill():\n    return 1\n"), "change it again"),
        (CHANGES[0](7) + "```python\nimport", "never closed"),
    ],
)
def test_the_model_is_told_what_is_in_doubt(reply, cause):
    with pytest.raises(UnusableReply, match=cause):
        applied(reply)


def test_a_model_may_insist_that_a_short_file_is_whole():
    short = "def other():\n    return 1\n"
    assert applied("solution.py (whole file)\n" + fenced(short)) == short


def test_a_rewrite_may_drop_every_helper_and_say_what_it_likes_in_comments():
    short = "def measure():\n    # The rest of the water is lost. It is unchanged by heat.\n    return 1\n"
    assert applied(fenced(short)) == short


def test_a_part_of_a_file_in_another_language_is_refused():
    files = {"solution.c": "int best(void) { return 1; }\nint main(void) { return best(); }\n"}
    with pytest.raises(UnusableReply, match="lacks `main`"):
        applied(fenced("int best(void) { return 2; }\n", "c"), files)
    whole = files["solution.c"].replace("1", "2")
    assert applied(fenced(whole, "c") + "Build it:\n" + fenced("gcc solution.c\n", ""), files) == whole


@pytest.mark.parametrize(
    "text",
    [
        fenced('answer = reply.split("</think>")[-1]\n'),
        fenced('PROMPT = """\n<think>\nWork here.\n</think>\n"""\n'),
        edit("a", "<reasoning>\nb"),
        "I strip the `</think>` tag.",
    ],
)
def test_a_tag_that_is_only_spoken_of_is_not_thinking(text):
    assert split_thinking(text) == ("", text)
    assert split_thinking(f"<think>Hm.</think>\n{text}") == ("Hm.", text.strip())


def test_thinking_that_never_ends_leaves_no_answer_and_tags_that_were_asked_for_stay():
    assert split_thinking("<think>\n" + CHANGES[0](9))[1] == ""
    asked = "<reasoning>Six sevens.</reasoning> 42"
    assert split_thinking(asked, "Explain inside <reasoning> tags.") == ("", asked)


@pytest.mark.parametrize(
    ("link", "is_meant"),
    [
        ("Wait, that is wrong. Ignore the edit above. Corrected edit:", False),
        ("Hypothesis: others could test a bias, which I am NOT applying now:", False),
        ("Optionally:", False),
        ("Next, fix the bug in spill, which does not round up:", True),
    ],
)
def test_edits_in_two_places_are_both_applied_only_if_both_are_meant(link, is_meant):
    reply = f"{edit('+= 500', '+= 7')}{link}\n{edit('floor(0.5)', 'ceil(0.5)')}"
    if is_meant:
        assert applied(reply) == PROGRAM.format(7).replace("floor", "ceil")
    else:
        with pytest.raises(UnusableReply, match="which of your edits"):
            applied(reply)


@pytest.mark.parametrize(
    "lead", ["Updated solution.py (util.py is unchanged):", "I leave util.py alone and change only the rate:"]
)
@pytest.mark.parametrize("change", [CHANGES[0], CHANGES[5]])
def test_a_file_that_is_named_in_passing_does_not_get_the_code(lead, change):
    files = {"solution.py": OLD, "util.py": "def other():\n    return 1\n"}
    changed = edits.apply(f"{lead}\n{change(7)}", files, "solution.py", lambda path: False)
    assert changed == files | {"solution.py": PROGRAM.format(7)}


NEW = PROGRAM.format(7)
FENCED_INSIDE = NEW + 'PROMPT = """Answer thus:\n```\n42\n```\n"""\n'


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ("The key change:\n" + fenced("def measure():\n    return 7\n") + "Full file:\n" + fenced(NEW), NEW),
        (fenced(NEW) + "test_solution.py\n" + fenced("def test_it():\n    assert measure()\n"), NEW),
        (f'<file name="solution.py">\n{NEW}</file>', NEW),
        (f"*** Begin Patch\n@@\n-{LINE.format(500)}\n+{LINE.format(7)}\n*** End Patch", NEW),
        (fenced(FENCED_INSIDE) + "Done.", FENCED_INSIDE),
        *(
            (fenced(text), text)
            for comment in ("# Same as before", "# Spills (unchanged)", "# keep the rest unchanged")
            for text in [NEW.replace("def spill", f"{comment}\ndef spill")]
        ),
    ],
)
def test_these_are_good_replies_too(reply, meant):
    assert applied(reply) == meant


def test_a_stub_and_a_class_without_a_method_that_it_calls_are_parts():
    body = OLD[OLD.index("        litres = 0") : OLD.index("\n\ndef spill")]
    with pytest.raises(UnusableReply, match="leaves code out"):
        applied(fenced(OLD.replace(body, "        # (the logic goes here)\n        return 0\n")))
    model = "class Model:\n    def fit(self):\n        return self._step()\n"
    with pytest.raises(UnusableReply, match="lacks `_step`"):
        applied(fenced(model), {"solution.py": model + "\n    def _step(self):\n        return 1\n"})
