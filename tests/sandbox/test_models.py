"""ask and embed, relayed by the referee."""

import threading
import time

import pytest

from collegium_cell import AskError, ask
from tests.sandbox.harness import Sandbox, task_files

ROWS = [{"question": str(number)} for number in range(8)]
EVALUATOR = (
    "def evaluate(candidate, item):\n    return candidate.solve(item['question']) == item['question'] * 2"
)
ASKS = "from collegium_cell import ask\ndef solve(question='hello'):\n    return ask(question)"


def completion(text, ending="stop"):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": ending}]}


def doubling(request, headers):
    return completion(request["messages"][-1]["content"] * 2)


def test_items_are_asked_at_once_and_each_gets_its_own_answer():
    together = threading.Barrier(4, timeout=30)

    def complete(request, headers):
        together.wait()
        return doubling(request, headers)

    with Sandbox(task_files(EVALUATOR, ROWS, items={"concurrency": 4}), complete=complete) as sandbox:
        assert sandbox.run(ASKS).values == [1] * 8


def test_a_call_carries_the_subject_model_the_lease_and_only_known_options():
    seen = []

    def complete(request, headers):
        seen.append((request, headers["X-Collegium-Run"], headers["X-Collegium-Epoch"]))
        return completion(None)

    solution = """
        from collegium_cell import ask, models

        def solve():
            models._call({"ask": {"messages": [], "model": "dear/large", "n": 100, "stream": True}})
            return len(ask("Why?", system="Be brief.", temperature=0, max_tokens=5))
    """
    with Sandbox(task_files(), complete=complete) as sandbox:
        assert sandbox.score(solution, epoch=3) == 0
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Why?"}]
    assert seen == [
        ({"model": "scripted/small", "messages": []}, "1", "3"),
        ({"model": "scripted/small", "messages": messages, "temperature": 0, "max_tokens": 5}, "1", "3"),
    ]


def test_waiting_for_the_provider_is_not_the_runs_time_but_is_the_gpus():
    def slow(request, headers):
        time.sleep(2.5)
        return doubling(request, headers)

    with Sandbox(
        task_files(EVALUATOR, ROWS, items={"concurrency": 8}, timeout="2s"), complete=slow
    ) as sandbox:
        assert sandbox.score(ASKS) == 1
        report = sandbox.run(ASKS, wall_seconds=0.5)
    assert report.outcome == "timeout"
    assert "0.5 s of GPU time" in report.detail


@pytest.fixture(scope="module")
def failing():
    """The gateway answers with the status that it is asked for, and every failed item would get a score."""

    def complete(request, headers):
        return int(request["messages"][0]["content"]), {"error": {"message": "the gateway's words"}}

    with Sandbox(task_files(failScore=0), complete=complete) as sandbox:
        yield sandbox


@pytest.mark.parametrize(
    ("status", "outcome", "detail"),
    [
        (402, "crashed", "cost cap (the gateway's words)"),
        (429, "error", "the gateway's words"),
        (502, "error", "the gateway's words"),
        (200, "error", "not a completion"),
    ],
)
def test_a_cost_cap_or_a_providers_failure_is_never_a_score_even_if_caught(failing, status, outcome, detail):
    solution = (
        f"import collegium_cell\ndef solve():\n    try: collegium_cell.ask('{status}')\n    finally: return 1"
    )
    report = failing.run(solution)
    assert (report.outcome, report.score) == (outcome, None)
    assert detail in report.detail


@pytest.mark.parametrize(
    ("call", "detail"),
    [
        ("ask('400')", "AskError: the gateway's words"),
        ("ask('200', temperature=float('nan'))", "AskError: the request holds NaN"),
        ("ask('2' * 5_000_000)", "at most 4 MiB"),
        ("embed([1])", "valid string"),
    ],
)
def test_a_bad_request_is_the_candidates_own_failure(failing, call, detail):
    report = failing.run(f"from collegium_cell import *\ndef solve():\n    return {call}")
    assert (report.outcome, report.score) == ("scored", 0)
    assert detail in report.detail


def test_embed_takes_a_text_or_any_number_of_them_from_threads_and_forks():
    solution = """
        import multiprocessing
        from collegium_cell import embed

        def solve():
            assert embed("abc") == [3, 1] and embed([]) == []
            assert [vector[0] for vector in embed(["x" * n for n in range(300)])] == list(range(300))
            with multiprocessing.get_context("fork").Pool(3) as pool:
                return sum(vector[0] for vector in pool.map(embed, ["x" * n for n in range(10)]))
    """
    with Sandbox(task_files()) as sandbox:
        assert sandbox.score(solution) == 45
        assert "this campaign has no subjectModel" in sandbox.run(ASKS).detail
        report = sandbox.run("from collegium_cell import embed\nfor _ in range(1100): embed('x')")
    assert report.outcome == "crashed"
    assert "over 1,000 model calls" in report.detail


def test_outside_a_cell_ask_says_where_it_works():
    with pytest.raises(AskError, match="collegium eval"):
        ask("Anybody there?")


def answer_to(call, complete):
    """What `ask` gave the candidate, or the error that it raised."""
    solution = f"from collegium_cell import ask\ndef solve():\n    print(repr({call}))\n    return 1"
    with Sandbox(task_files(), complete=lambda request, headers: complete(request)) as sandbox:
        report = sandbox.run(solution)
    return report.output.strip() if report.outcome == "scored" else f"{report.outcome}: {report.detail}"


def test_a_limit_that_thinking_uses_up_is_lifted_and_the_thinking_is_left_out():
    def thinker(request):
        return (
            completion("<think>Six", "length") if "max_tokens" in request else completion("Hm.</think>\n42")
        )

    assert answer_to("ask('6 x 7?', max_tokens=5)", thinker) == "'42'"


def test_a_limit_of_the_candidates_own_still_cuts_a_model_that_does_not_think():
    assert answer_to("ask('A or B?', max_tokens=1)", lambda request: completion("B", "length")) == "'B'"


@pytest.mark.parametrize(
    ("ending", "cause"), [("length", "was cut off"), ("content_filter", "refused to answer")]
)
def test_a_reply_that_did_not_end_by_itself_is_an_error_and_no_answer(ending, cause):
    said = answer_to("ask('Why?')", lambda request: completion("The answer is 4", ending))
    assert said.startswith("crashed") and cause in said


def test_stop_holds_even_where_the_model_does_not_take_it():
    assert answer_to("ask('Count.', stop=['3', '2'])", lambda request: completion("1 2 3")) == "'1 '"


def test_a_failure_that_needs_a_person_is_waited_out():
    answers = iter([(424, {"error": {"code": "ProviderOutOfCredit", "message": "No."}}), completion("Paid.")])
    assert answer_to("ask('Well?')", lambda request: next(answers)) == "'Paid.'"


def test_a_stop_that_ends_the_thinking_is_lifted_and_applied_to_the_answer():
    def thinker(request):
        return completion("<think>" if "stop" in request else "<think>\nHm.\n</think>\n42\nThat is all.")

    assert answer_to("ask('6 x 7?', stop=[chr(10)])", thinker) == "'42'"
