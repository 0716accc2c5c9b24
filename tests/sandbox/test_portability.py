"""The packages that are copied into any image, on either architecture."""

import ast
import errno
import os
import socket
import struct
import sys

import pytest

from collegium_cell.confinement import bpf, policy
from collegium_operator.install_runtime import PACKAGES, install
from tests.sandbox.harness import SERVICES, Sandbox, task_files

# From the kernel's tables, and not from the code under test.
X86_64 = {"architecture": 0xC000003E, "read": 0, "socket": 41, "kill": 62, "openat": 257, "fchmodat": 268}
ARM64 = {"architecture": 0xC00000B7, "read": 63, "socket": 198, "kill": 129, "openat": 56, "fchmodat": 53}


def test_they_parse_as_python_3_9_and_import_only_the_standard_library():
    imported = set()
    for path in (path for package in PACKAGES for path in (SERVICES / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 9))):
            if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
                imported |= {(name.partition(".")[0], path.name) for name in names}
    foreign = {pair for pair in imported if pair[0] not in {*sys.stdlib_module_names, *PACKAGES}}
    # Only to rebuild an array that the other side has sent.
    assert foreign == {("numpy", "values.py")}


def decide(program, architecture, number, *arguments):
    """Runs a filter as the kernel would."""
    data = struct.pack("=IIQ6Q", number, architecture, 0, *arguments, *[0] * (6 - len(arguments)))
    steps = list(struct.iter_unpack("=HBBI", program))
    position = register = 0
    while True:
        code, if_true, if_false, constant = steps[position]
        position += 1
        if code == 0x06:
            return constant
        if code == 0x20:
            (register,) = struct.unpack_from("=I", data, constant)
        elif code == 0x54:
            register &= constant
        else:
            position += if_true if {0x15: register == constant, 0x25: register > constant}[code] else if_false


@pytest.mark.parametrize(("machine", "table"), [("x86_64", X86_64), ("aarch64", ARM64)])
def test_the_filter_decides_alike_on_both_architectures(machine, table):
    program = bpf.compile_rules(policy.rules(1, container=False, loopback=False, thread_names=False), machine)

    def verdict(name, *arguments):
        return decide(program, table["architecture"], table[name], *arguments)

    assert verdict("read") == verdict("openat", 0, 0, os.O_RDONLY) == bpf.ALLOW
    assert verdict("socket", socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_CLOEXEC) == bpf.ALLOW
    assert verdict("socket", socket.AF_INET, socket.SOCK_STREAM) == bpf.fail(errno.EACCES)
    assert verdict("socket", 2**32 + socket.AF_VSOCK, socket.SOCK_STREAM) == bpf.fail(errno.EACCES)
    assert verdict("openat", 0, 0, os.O_RDONLY | os.O_TRUNC) == bpf.fail(errno.EACCES)
    assert verdict("kill", 1) == verdict("fchmodat") == verdict("openat", 0, 0, os.O_RDWR) == bpf.BROKER
    i386, x32, fchmodat2 = 0x40000003, 0x40000000, 452
    assert decide(program, i386, table["read"]) == bpf.fail(errno.ENOSYS)
    for number in (x32 + table["socket"], fchmodat2):
        assert decide(program, table["architecture"], number) == bpf.fail(errno.ENOSYS)


def test_a_tasks_package_comes_before_another_version_that_is_installed_beside_collegium(tmp_path):
    site, pinned = tmp_path / "site-packages", tmp_path / "pinned"
    install(site)
    pinned.mkdir()
    (site / "dials.py").write_text("VERSION = 1\n")
    (pinned / "dials.py").write_text("VERSION = 2\n")
    (pinned / "pins.txt").write_text("dials==2\n")
    evaluator = (
        "import dials\ndef evaluate(candidate, item):\n    return 10 * dials.VERSION + candidate.solve()\n"
    )
    with Sandbox(task_files(evaluator), f"--packages={pinned}", env={"PYTHONPATH": str(site)}) as sandbox:
        assert sandbox.score("import dials\ndef solve():\n    return dials.VERSION\n") == 22
