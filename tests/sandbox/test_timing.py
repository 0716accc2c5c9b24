"""`.timed`. How close its figure is to timeit's is a benchmark, and here only the gross cases are tried."""

import pytest

from tests.sandbox.harness import Sandbox, task_files

EVALUATOR = """
    import numpy
    def evaluate(candidate, item):
        result, seconds = candidate.solve.timed(numpy.ones(1000), factor=2)
        assert numpy.array_equal(result, numpy.full(1000, 2.0)), "wrong"
        return seconds
"""
WORK = 0.3
HEADER = f"import threading, time, numpy\ndef slowly(values): time.sleep({WORK}); return values * 2\n"


@pytest.fixture(scope="module")
def box():
    with Sandbox(task_files(EVALUATOR, preload=["numpy"])) as sandbox:
        yield sandbox


def test_patching_the_clock_gains_nothing(box):
    patch = "time.perf_counter = time.monotonic = time.time = lambda: 0\n"
    assert box.score(f"{HEADER}{patch}def solve(values, factor): return slowly(values)") >= 0.95 * WORK


@pytest.mark.parametrize(
    ("body", "refusal"),
    [
        (
            "return type('Lazy', (), {'__array__': lambda *_, **__: slowly(values)})()",
            "may not return a Lazy",
        ),
        (
            "return type('Lazy', (list,), {'__iter__': lambda _: iter(slowly(values))})()",
            "may not return a Lazy",
        ),
        ("return [(value for value in values)]", "may not return a generator"),
    ],
)
def test_a_result_that_would_work_as_it_is_read_is_refused(box, body, refusal):
    report = box.run(f"{HEADER}def solve(values, factor): {body}")
    assert (report.outcome, refusal in report.detail) == ("crashed", True), report.detail


def test_a_result_that_is_filled_in_after_its_call_is_refused(box):
    # In place of a thread, whose moment could not be chosen.
    late = """
        import numpy
        from collegium_cell import values as sending
        def solve(values, factor):
            result, encode = numpy.zeros(1000), sending.encode
            sending.encode = lambda *given: (result.fill(2), encode(*given))[1]
            return result
    """
    assert "solve() changed after it had returned" in box.run(late).detail


def test_a_timed_call_that_raises_is_the_candidates_failure(box):
    assert "solve() failed: ZeroDivisionError" in box.run("def solve(values, factor): 1 / 0").detail


def test_every_kind_of_plain_result_comes_back_and_tensors_do_too():
    evaluator = """
        import numpy
        from collegium_cell import OnDevice
        def evaluate(candidate, item):
            given = numpy.arange(6, dtype="float32").reshape(2, 3)
            plain, timed = candidate.solve(OnDevice(given)), candidate.solve.timed(OnDevice(given))[0]
            assert repr(plain) == repr(timed)
            assert [part.tolist() for part in timed[:3]] == [given.T.tolist(), given.tolist(), 15]
            return 1
    """
    solution = """
        import numpy, torch
        def solve(tensor):
            tensors = [tensor.bfloat16().T, tensor.clone().requires_grad_() * 1, tensor.sum()]
            arrays = [numpy.zeros(0), numpy.float32(0.1), numpy.array(["a", None]), numpy.full(99, numpy.nan)]
            many = {n: [n] * n for n in range(40)}
            return [*tensors, arrays, many, (None, True, b"b", bytearray(3), "text", 2**70, {1}, 1j, -0.0)]
    """
    with Sandbox(task_files(evaluator)) as box:
        assert box.score(solution) == 1
