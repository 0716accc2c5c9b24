"""A candidate's way to the campaign's subject model and the archive's embedding model."""

from __future__ import annotations

import os
import socket
from collections.abc import Sequence
from typing import Any

from collegium_cell import wire

RELAY_VARIABLE = "COLLEGIUM_RELAY"
_TEXTS_PER_CALL = 256


class AskError(Exception):
    """A model call was refused. The text says why."""


def ask(
    prompt: str | Sequence[dict[str, Any]],
    *,
    system: str | None = None,
    temperature: float | None = None,
    max_tokens: int | None = None,
    top_p: float | None = None,
    stop: str | Sequence[str] | None = None,
    seed: int | None = None,
) -> str:
    """The subject model's reply to a text, or to a list of chat messages, without its thinking.

    `max_tokens` limits a model that does not think. One that does is given the room that it needs.
    """
    messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else list(prompt)
    if system is not None:
        messages.insert(0, {"role": "system", "content": system})
    options = {
        "temperature": temperature,
        "max_tokens": max_tokens,
        "top_p": top_p,
        "stop": stop,
        "seed": seed,
    }
    return str(_call({"ask": {"messages": messages, **options}}))


def embed(texts: str | Sequence[str]) -> Any:
    """The vector of a text as a list of floats, or a list of vectors for a list of texts."""
    if isinstance(texts, str):
        return embed([texts])[0]
    texts = list(texts)
    batches = (texts[start : start + _TEXTS_PER_CALL] for start in range(0, len(texts), _TEXTS_PER_CALL))
    return [vector for batch in batches for vector in _call({"embed": batch})]


def relay_address(descriptor: int) -> str:
    """The inode tells the relay from whatever has its number in a process that did not inherit it."""
    return f"{descriptor}:{os.fstat(descriptor).st_ino}"


def relay_descriptor() -> int:
    address = os.environ.get(RELAY_VARIABLE, "")
    try:
        descriptor = int(address.partition(":")[0])
        if relay_address(descriptor) == address:
            return descriptor
    except (ValueError, OSError):
        pass
    raise AskError(
        "ask() and embed() work in a candidate that Collegium runs, its threads and its forks, "
        "but not in a spawned process or outside Collegium; try `collegium eval`"
    )


def _call(request: dict[str, Any]) -> Any:
    # Each call has a connection of its own, so threads and forks need no lock and cannot mix up replies.
    ours, theirs = socket.socketpair()
    with ours:
        with theirs, socket.socket(fileno=os.dup(relay_descriptor())) as relay:
            socket.send_fds(relay, [b"c"], [theirs.fileno()])
        try:
            wire.send(ours, request)
            reply = wire.receive(ours).header
        except wire.Closed:
            raise AskError(
                "the call was dropped: make at most 256 at once, at most 4 MiB each and 32 in all"
            ) from None
    if "refused" in reply:
        raise AskError(reply["refused"])
    return reply["value"]
