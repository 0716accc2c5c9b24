"""Decides whether a reply's final answer equals the reference, with math-verify.

The comparing is done in a process of its own. Items run on threads, where math-verify's timeout does not
work, and a reply such as 9^{9^{9^9}} would keep SymPy, and the interpreter's lock, for ever.
"""

import atexit
import faulthandler
import json
import re
import resource
import subprocess
import sys
import threading
from contextlib import suppress

SECONDS = 10
_MEMORY = 4 * 2**30
_LONGEST = 1000
_lock = threading.Lock()
_workers: list["subprocess.Popen[str]"] = []


def is_right(reply: str, reference: str) -> bool:
    answer = final_answer(reply)
    if answer is not None and _plain(answer) == _plain(reference):
        return True
    text = reply[-_LONGEST:] if answer is None else f"$\\boxed{{{answer}}}$"
    with _lock:
        worker = _workers[0] if _workers else _start()
        assert worker.stdin and worker.stdout
        print(json.dumps([text, f"$\\boxed{{{reference}}}$"]), file=worker.stdin, flush=True)
        verdict = worker.stdout.readline()
        if not verdict:
            _stop()
        return verdict == "True\n"


def final_answer(reply: str) -> str | None:
    """What the last box holds, or the whole of a reply that is a bare answer. None for prose."""
    tail = reply[-10 * _LONGEST :].strip()
    if boxes := list(re.finditer(r"\\(?:boxed|fbox)\s*\{", tail)):
        start, depth = boxes[-1].end(), 1
        for brace in re.finditer(r"\\.|[{}]", tail[start : start + _LONGEST]):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if not depth:
                return tail[start : start + brace.start()]
        return ""
    words = re.findall(r"(?<![\\A-Za-z])[A-Za-z]{2,}", re.sub(r"\\[a-z]+\{[^{}]*\}", "", tail))
    is_bare = len(tail) <= _LONGEST and "\n" not in tail and (not words or tail.isalpha())
    return re.sub(r"^\$(.*)\$$", r"\1", tail.removesuffix(".")) if is_bare else None


def _plain(answer: str) -> str:
    """Without spacing and text markup. A space between digits stays: 1 2 is not 12."""
    answer = re.sub(r"\\text\{([^{}]*)\}", r"\1", answer.strip())
    return re.sub(r"(?<!\d)\s+|\s+(?![\d\s])", "", answer)


def _start() -> "subprocess.Popen[str]":
    worker = subprocess.Popen(
        [sys.executable, __file__, str(SECONDS)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    _workers.append(worker)
    if not (worker.stdout and worker.stdout.readline()):
        _stop()
        raise RuntimeError("the grader did not start; install math-verify in the sandbox's image")
    return worker


@atexit.register
def _stop() -> None:
    if _workers:
        with _workers.pop() as worker:
            worker.kill()


def _serve(seconds: float) -> None:
    from math_verify import parse, verify

    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    verify(parse("$\\frac{1}{2}$"), parse("$0.5$"))  # builds the parser's tables off the clock
    print("ready", flush=True)
    for line in sys.stdin:
        text, reference = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)
        verdict = verify(parse(reference), parse(text))
        faulthandler.cancel_dump_traceback_later()
        print(verdict, flush=True)


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
