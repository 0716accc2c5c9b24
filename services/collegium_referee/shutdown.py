"""Ends the referee on a signal.

Python drops an exception that is raised while it finalizes an object, such as an HTTP response. So the
signal is also noted, and the referee's loops look for it.
"""

from __future__ import annotations

import signal
import sys

_received: list[int] = []


def exit_on(*numbers: int) -> None:
    def note(number: int, _: object) -> None:
        _received.append(number)
        exit_if_signalled()

    for number in numbers:
        signal.signal(number, note)


def exit_if_signalled() -> None:
    if _received:
        sys.exit(128 + _received[0])
