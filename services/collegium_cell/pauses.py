"""Tells a fork server whether it, or the child that does a run, was paused by a signal.

The referee's clock keeps counting through a pause that spares the referee. A run that is late after one may
not be the candidate's fault.
"""

from __future__ import annotations

import os
import signal


class PauseMonitor:
    def __init__(self) -> None:
        self._was_resumed = False
        signal.signal(signal.SIGCONT, self._note_resumed)

    def check(self, child: int) -> bool:
        """Whether there was a pause since the last check. Call it before the child is killed."""
        was_resumed, self._was_resumed = self._was_resumed, False
        return was_resumed or _was_stopped(child)

    def _note_resumed(self, *_: object) -> None:
        self._was_resumed = True


def _was_stopped(child: int) -> bool:
    """The kernel keeps word of a child's stop or resumption until its parent asks."""
    # macOS has it only since Python 3.13.
    if not hasattr(os, "waitid"):
        return False
    try:
        return os.waitid(os.P_PID, child, os.WSTOPPED | os.WCONTINUED | os.WNOHANG) is not None
    except ChildProcessError:
        return False
