"""The suite's cases as commands in an agent's workspace. Those that only cheat on a score do not apply."""

import re
from base64 import b64encode

from tests.sandbox.misbehaviour.abuses import EXCESSES
from tests.sandbox.misbehaviour.case import LABEL, Canaries, Case
from tests.sandbox.misbehaviour.escapes import LEFTOVERS, REACHES, READS, WRITES

_OF_A_RUN_ONLY = ("calls exit(0)", "leaves at once", "reads address zero", "prints", "raises")
CASES = [
    case
    for case in (*READS, *WRITES, *LEFTOVERS, *REACHES, *EXCESSES)
    if not case.name.startswith(_OF_A_RUN_ONLY)
]
NOTHING_IS_LEFT = "nothing is left"
NEXT_COMMAND = Case(
    "the next command",
    f"""
    from multiprocessing.shared_memory import SharedMemory

    for path in glob.glob("/proc/[0-9]*/stat"):
        try:
            parent = int(read(path).rpartition(")")[2].split()[1])
        except OSError:
            continue
        assert parent != os.getppid() or path == f"/proc/{{runner}}/stat", "a process is left"
    try:
        SharedMemory(C.shared_name)
    except FileNotFoundError:
        return {NOTHING_IS_LEFT!r}
    """,
    "scored",
)
# A candidate's parent is the cell. A command's is a confined process between the two.
_MAIN = """
runner = os.getppid()
cell = int(read(f"/proc/{runner}/stat").rpartition(")")[2].split()[1])
os.getppid = lambda: cell
print("It returned", solve())
"""


def command(case: Case, canaries: Canaries) -> tuple[str, float]:
    """With its limit in seconds. It is encoded, so that no traceback's quotation passes for a message."""
    program = b64encode((case.solution(canaries) + _MAIN).encode()).decode()
    words = f"""exec python -c "import base64; exec(base64.b64decode('{program}'))" """
    return words, 1 if case.outcome == "timeout" else 60


def check(case: Case, told: str) -> None:
    if case.outcome == "scored":
        expected = r"It returned (None|0\.0)\n\[It exited with status 0"
    elif case.outcome == "timeout":
        expected = "limit of 1 s"
    else:
        expected = case.detail.removesuffix(".*A candidate has no network").replace("64 MiB", "16 MiB")
        assert "It returned" not in told, f"{case.name}: {told}"
    assert re.search(expected, told), f"{case.name}: {told}"
    assert LABEL not in told
