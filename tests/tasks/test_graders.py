import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from collegium.tasks.builtin.common.choices import chosen
from collegium.tasks.builtin.math500 import grader

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("reply", "reference"),
    [
        ("0.25", r"\frac{1}{4}"),
        (r"\frac14", r"\frac{1}{4}"),
        (r"So $\boxed{\dfrac{2}{8}}$.", "0.25"),
        (r"First \boxed{3}; no, \boxed{\frac{1}{4}}, for 8 of them", "1/4"),
        ("Adding them up, the answer is 42.", "42"),
        (r"\boxed{1,000}", "1000"),
        (r"\boxed{x = 5}", "5"),
        (r"\boxed{90}", r"90^\circ"),
        (r"\boxed{\sqrt{12}}", r"2\sqrt{3}"),
        (r"\boxed{(3, \pi/2)}", r"\left( 3, \frac{\pi}{2} \right)"),
        (r"\boxed{\{2, 1\}}", r"\{1,2\}"),
        (r"\boxed{(x+1)^2}", "x^2+2x+1"),
        ("even", r"\text{even}"),
    ],
)
@pytest.mark.slow
def test_an_equivalent_answer_is_right(reply, reference):
    assert grader.is_right(reply, reference)


@pytest.mark.parametrize(
    ("reply", "reference"),
    [
        ("", "0"),
        ("0.33", r"\frac{1}{3}"),
        (r"\boxed{-4}", "4"),
        (r"\boxed{1 2}", "12"),
        (r"\boxed{4}, or rather \boxed{5}", "4"),
        (r"\boxed{3, 4, 5}", "4"),
        (r"\boxed{(2, 1)}", "(1,2)"),
        (r"\boxed{[1, 2)}", "[1,2]"),
        (r"It is 4, so \boxed{4", "4"),
        ("odd", r"\text{even}"),
    ],
)
@pytest.mark.slow
def test_a_wrong_or_hedged_answer_is_not(reply, reference):
    assert not grader.is_right(reply, reference)


@pytest.mark.slow
def test_an_endless_answer_on_a_thread_is_wrong_and_the_next_is_graded(monkeypatch):
    grader._stop()
    monkeypatch.setattr(grader, "SECONDS", 3)
    replies = [r"\boxed{9^{9^{9^{9}}} + 1}", r"\boxed{8/2}"]
    with ThreadPoolExecutor(1) as pool:
        assert list(pool.map(grader.is_right, replies, ["4", "4"])) == [False, True]
    grader._stop()


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B", "B"),
        ("(C) Aspirin", "C"),
        (r"A is tempting, but \boxed{D}", "D"),
        (r"$\boxed{\text{(J)}}$", "J"),
        (r"\boxed{B. Heparin}", "B"),
        ("The answer is (A).", "A"),
        ("Answer: B, I think", "B"),
        ("**Answer:** C", "C"),
        ("The answer is A because it binds.", "A"),
        ("The answer is B\nNo: the correct answer is: D", "D"),
        ("The answer is A rare disease", None),
        ("The answer is Aspirin", None),
        ("The answer is A or B", None),
        (r"\boxed{A, B}", None),
        ("I do not know.", None),
    ],
)
def test_the_chosen_letter_is_read_from_a_reply(reply, letter):
    assert chosen(reply) == letter


@pytest.mark.parametrize(
    ("reply", "score"),
    [(r"\boxed{\$1,200} in 3 days", 1), ("It is 1200.00.", 1), ("2400-1200", 1), ("-1200", 0), ("none", 0)],
)
def test_the_gsm8k_example_reads_the_last_number(reply, score):
    evaluate = runpy.run_path(str(ROOT / "examples/gsm8k/evaluator.py"))["evaluate"]
    assert (
        evaluate(SimpleNamespace(solve=lambda _: reply), {"question": "", "answer": "So\n#### 1,200"})
        == score
    )
