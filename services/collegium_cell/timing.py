"""Both sides of `.timed`. The clock is the evaluator's and the kernel's, and never the candidate's.

The arguments travel first. Then, on a socket of the call's own, the candidate says that it is ready, the
evaluator says go, and the candidate answers when its function has returned. The kernel stamps that answer.

Sending a whole result takes longer than many calls do. So the answer has only a few of its parts, at places
that the evaluator chose. The result itself follows, off the clock, and must have the same.
"""

from __future__ import annotations

import math
import os
import socket
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from collegium_cell import gpus

_PICKS = struct.Struct("6I")
_STAMP = struct.Struct("ll")
_SO_TIMESTAMPNS = 35
_MOST_ANSWER = 2**16
_SPIN_SECONDS = 0.002
_WARMING_PASSES = 6
_DEPTH = 3


class Stopwatch:
    """The evaluator's side of one call."""

    def __init__(self) -> None:
        self._ours, self.theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._ours.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
        self._picks = os.urandom(_PICKS.size)
        self._answer = b""
        self.seconds = 0.0

    def run(self) -> None:
        """Call it once `theirs` has been sent. If the candidate's function fails, there is no answer."""
        self.theirs.close()
        with self._ours, suppress(OSError):
            self._ours.recv(1)
            began = time.time_ns()
            self._ours.send(self._picks)
            self._answer, extras, _, _ = self._ours.recvmsg(_MOST_ANSWER, socket.CMSG_SPACE(_STAMP.size))
            stamps = [_STAMP.unpack(data) for _, kind, data in extras if kind == _SO_TIMESTAMPNS]
            ended = stamps[0][0] * 10**9 + stamps[0][1] if stamps else time.time_ns()
            self.seconds = (ended - began) / 1e9

    def was_finished(self, result: Any) -> bool:
        return self._answer == _answer(result, self._picks)


def call(function: Callable[..., Any], arguments: Any, keywords: dict[str, Any], descriptor: int) -> Any:
    """The candidate's side."""
    with socket.socket(fileno=descriptor) as evaluator:
        wait_for_gpu = gpus.waiter()
        _warm([*arguments, *keywords.values()])
        wait_for_gpu()
        evaluator.send(b"r")
        picks = _await_go(evaluator)
        result = function(*arguments, **keywords)
        wait_for_gpu()
        evaluator.send(_answer(result, picks))
    return result


def _await_go(evaluator: socket.socket) -> bytes:
    """It stays awake at first, since waking would be on the clock."""
    until = time.monotonic() + _SPIN_SECONDS
    for _ in range(10_000):
        with suppress(BlockingIOError):
            return evaluator.recv(_PICKS.size, socket.MSG_DONTWAIT)
        if time.monotonic() > until:
            break
        os.sched_yield()
    return evaluator.recv(_PICKS.size)


def _warm(arguments: list[Any]) -> None:
    """Reads each array, since a large copy bypasses the processor's caches, and timeit finds them warm."""
    numpy = sys.modules.get("numpy")
    for argument in arguments:
        if numpy and type(argument) is numpy.ndarray and not argument.dtype.hasobject:
            for _ in range(_WARMING_PASSES):
                argument.reshape(-1).view("uint8").max(initial=0)


def _answer(result: Any, picks: bytes) -> bytes:
    return picks + str(_sample(result, [-1, *_PICKS.unpack(picks)], _DEPTH)).encode()


def _sample(value: Any, picks: list[int], depth: int) -> list[Any]:
    """Its time does not grow with the value's size. A value gives the same before and after it is sent."""
    kind = type(value)
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if (numpy and kind is numpy.ndarray) or (torch and kind is torch.Tensor):
        return _of_array(value, picks)
    if kind in (bytes, bytearray, set):
        return [len(value)]
    if kind in (list, tuple, dict):
        size = len(value)
        if not (size and depth):
            return [size]
        if size <= len(picks):
            parts = value.values() if kind is dict else value
        else:
            parts = [value[next(reversed(value))]] if kind is dict else [value[pick % size] for pick in picks]
        return [size, *(_sample(part, picks[:3], depth - 1) for part in parts)]
    return [_spelt(value.item() if numpy and isinstance(value, numpy.generic) else value)]


def _of_array(array: Any, picks: list[int]) -> list[Any]:
    size = math.prod(array.shape)
    places = [pick % size for pick in picks] if size else []
    if hasattr(array, "flat"):
        return [size, *map(_spelt, array.flat[places].tolist())]
    torch = sys.modules["torch"]
    chosen = array.take(torch.tensor(places, dtype=torch.long, device=array.device))
    return [size, *map(_spelt, chosen.tolist())]


def _spelt(value: Any) -> str:
    """As text, so that NaN equals itself."""
    if isinstance(value, float):
        return f"{value:.6g}"
    return str(value % 10**9) if type(value) in (int, bool) else ""
