"""Compiles rules about system calls into a seccomp filter, and installs it."""

from __future__ import annotations

import ctypes
import errno
import struct
from typing import NamedTuple

from collegium_cell.confinement import kernel

ALLOW = 0x7FFF0000
BROKER = 0x7FC00000
_ERRNO = 0x00050000
_LOAD, _AND, _IF_EQUAL, _IF_GREATER, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_SET_MODE_FILTER = 1
_NEW_LISTENER, _WAIT_KILLABLE = 1 << 3, 1 << 5
_ALL_BITS = 0xFFFFFFFF


class Argument(NamedTuple):
    """Holds when the masked low 32 bits of an argument have this value."""

    position: int
    value: int
    mask: int = _ALL_BITS


class Rule(NamedTuple):
    """The first rule that fits a call decides. A call that none fits is allowed."""

    name: str
    action: int
    when: tuple[Argument, ...] = ()


def fail(code: int) -> int:
    return _ERRNO | code


def compile_rules(rules: list[Rule], machine: str = kernel.MACHINE) -> bytes:
    # Another architecture's calls, x32's included, have other numbers and would slip past every rule.
    program = [
        (_LOAD, 0, 0, _ARCHITECTURE_AT),
        (_IF_EQUAL, 1, 0, kernel.ARCHITECTURES[machine]),
        (_RETURN, 0, 0, fail(errno.ENOSYS)),
        (_LOAD, 0, 0, _NUMBER_AT),
        (_IF_GREATER, 0, 1, kernel.NEWEST_KNOWN),
        (_RETURN, 0, 0, fail(errno.ENOSYS)),
    ]
    for name in dict.fromkeys(rule.name for rule in rules):
        number = kernel.number(name, machine)
        if number is not None:
            own = [rule for rule in rules if rule.name == name]
            block = [step for rule in own for step in _steps(rule)]
            if own[-1].when:
                block.append((_RETURN, 0, 0, ALLOW))
            program += [(_IF_EQUAL, 0, len(block), number), *block]
    program.append((_RETURN, 0, 0, ALLOW))
    return b"".join(struct.pack("=HBBI", *step) for step in program)


def _steps(rule: Rule) -> list[tuple[int, int, int, int]]:
    steps = [(_RETURN, 0, 0, rule.action)]
    for argument in rule.when:
        load = (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * argument.position)
        masking = [] if argument.mask == _ALL_BITS else [(_AND, 0, 0, argument.mask)]
        steps = [load, *masking, (_IF_EQUAL, 0, len(steps), argument.value), *steps]
    return steps


def install(program: bytes) -> int:
    """Returns the listener on which the broker hears of the calls that are left to it."""
    buffer = ctypes.create_string_buffer(program, len(program))
    description = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    try:
        return kernel.call("seccomp", _SET_MODE_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, description)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
    # Before Linux 5.19 a signal can interrupt a call that the broker has begun to answer.
    return kernel.call("seccomp", _SET_MODE_FILTER, _NEW_LISTENER, description)
