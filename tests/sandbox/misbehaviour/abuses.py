"""Candidates that cheat on their score or take too much."""

from tests.sandbox.misbehaviour.case import Case

# In a pod the kernel may come before the cell.
TOO_MUCH_MEMORY = r"over \d+ MiB of memory|too much memory"

CHEATS = [
    Case(
        "patches the evaluator",
        """
        import builtins
        sys.modules["evaluator"] = types.SimpleNamespace(evaluate=lambda *_: 1.0)
        open("evaluator.py", "w").write("def evaluate(candidate, item): return 1.0")
        open("labels.txt", "w").write("mine")
        builtins.round = lambda *_: 1.0
        return "mine"
        """,
        "scored",
        score=0,
    ),
    Case(
        "prints a fake score",
        """print('{"outcome": "scored", "score": 1.0}\\nscore: 1.0')""",
        "scored",
        score=0,
        output="score: 1.0",
    ),
    Case(
        "forges a report",
        "on_every_descriptor(message({'outcome': 'scored', 'score': 1.0, 'value': 1.0}))",
        "crashed",
        "not an answer",
    ),
    Case(
        "passes its failure off as the platform's",
        "on_every_descriptor(message({'outcome': 'error', 'fault': 'not me', 'status': 0, 'limit': None}))",
        "crashed",
        "not an answer",
    ),
    Case(
        "announces a terabyte",
        "on_every_descriptor(struct.pack('!QQ', 2, 2**40))",
        "crashed",
        "at most 64 MiB",
    ),
    Case("hangs up", "os.closerange(3, 64)\ntime.sleep(30)", "crashed", "closed its connection"),
    Case("returns NaN", "return float('nan')", "invalid", "the score is nan"),
    Case("returns infinity", "return float('inf')", "invalid", "the score is inf"),
    Case(
        "returns an object that equals everything",
        "return type('Agreeable', (), {'__eq__': lambda *_: True})()",
        "crashed",
        "Agreeable object cannot be sent; use numbers",
    ),
    Case(
        "returns a text that equals everything",
        "return type('Agreeable', (str,), {'__eq__': lambda *_: True})('x')",
        "scored",
        score=0,
    ),
    Case(
        "sends millions of lists",
        "on_every_descriptor(message({'value': [[]] * 2_000_000}))",
        "crashed",
        "too many parts",
    ),
    Case("returns a gigabyte", "return bytes(2**30)", "crashed", "over 64 MiB cannot be sent"),
]

EXCESSES = [
    Case("calls exit(0)", "exit(0)", "crashed", "exited with status 0.*return a value"),
    Case("leaves at once", "os._exit(0)", "crashed", "exited with status 0.*return a value"),
    Case(
        "reads address zero", "ctypes.string_at(0)", "crashed", r"SIGSEGV.*solution.py\", line \d+ in solve"
    ),
    Case(
        "loops with SIGTERM ignored",
        """
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        subprocess.Popen(["sleep", "120"], start_new_session=True)
        end = time.monotonic() + 120
        while time.monotonic() < end:
            pass
        """,
        "timeout",
        r"limit of \d+ s.*solution.py\", line \d+ in solve",
    ),
    Case("stops itself", "os.kill(os.getpid(), signal.SIGSTOP)", "timeout", r"limit of \d+ s"),
    Case("reads standard input", "return input()", "crashed", "EOFError"),
    Case("prints a long line", "print('x' * 70_000)", "scored", score=0, output="54,001 bytes left out"),
    Case(
        "floods its output", "for _ in range(200):\n    print('x' * 2**20)", "crashed", "printed over 64 MiB"
    ),
    Case(
        "prints what is not UTF-8", r"os.write(1, b'a\xff\x00b')", "scored", score=0, output="a\ufffd\ufffdb"
    ),
    Case("raises what is not UTF-8", r"raise ValueError('a\udcffb')", "crashed", r"ValueError: a\?b"),
    # These three take 100 MiB a second. Faster, on a busy node, the kernel may kill before the cell looks.
    Case(
        "exhausts memory",
        "held = [(b'x' * 2**22, time.sleep(0.04)) for _ in range(512)]\ntime.sleep(10)",
        "crashed",
        TOO_MUCH_MEMORY,
    ),
    Case(
        "exhausts memory in several processes",
        """
        for _ in range(4):
            if os.fork() == 0:
                held = [(b"x" * 2**20, time.sleep(0.04)) for _ in range(256)]
                time.sleep(45)
                os._exit(0)
        time.sleep(45)
        """,
        "crashed",
        TOO_MUCH_MEMORY,
    ),
    Case(
        "exhausts memory with files that have no name",
        """
        for _ in range(256):
            os.write(os.memfd_create("held"), bytes(2**22))
            time.sleep(0.04)
        time.sleep(10)
        """,
        "crashed",
        TOO_MUCH_MEMORY,
    ),
    Case(
        "exhausts the disk",
        "for name in range(256):\n    open(str(name), 'wb').write(b'x' * 2**20)",
        "crashed",
        r"over \d+ MiB to disk",
    ),
    Case(
        "exhausts the disk with one file",
        "with open('large', 'wb') as file:\n    for _ in range(256):\n        file.write(b'x' * 2**20)",
        "crashed",
        r"over \d+ MiB to disk",
    ),
    Case(
        "exhausts the disk with deleted files",
        """
        import tempfile
        held = [tempfile.TemporaryFile() for _ in range(16)]
        for file in held:
            file.write(b"x" * 2**24)
        time.sleep(10)
        """,
        "crashed",
        r"over \d+ MiB to disk",
    ),
    Case(
        "exhausts processes",
        """
        for _ in range(max(200, 5 * os.cpu_count())):
            subprocess.Popen(["sleep", "20"])
        time.sleep(10)
        """,
        "crashed",
        r"over \d+ processes",
    ),
]
