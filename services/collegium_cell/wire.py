"""Messages over a Unix socket: a JSON header, raw bytes and file descriptors."""

from __future__ import annotations

import json
import socket
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

_SIZES = struct.Struct("!QQ")
_MAX_DESCRIPTORS = 128


class Closed(Exception):
    """The other end has gone."""


class Malformed(Exception):
    """What arrived is not a message, or is too large."""


class Message(NamedTuple):
    header: dict[str, Any]
    body: bytearray
    descriptors: list[int]


def send(
    peer: socket.socket, header: dict[str, Any], body: bytes = b"", descriptors: Sequence[int] = ()
) -> None:
    text = json.dumps(header, separators=(",", ":")).encode()
    sizes = _SIZES.pack(len(text), len(body))
    try:
        if descriptors:
            socket.send_fds(peer, [sizes], descriptors)
            sizes = b""
        peer.sendall(sizes + text)
        if body:
            peer.sendall(body)
    except OSError as error:
        raise Closed from error


def receive(peer: socket.socket, limit: int | None = None) -> Message:
    """Reads one message and no further. Give a `limit` for a hostile peer: its descriptors are dropped."""
    descriptors: list[int] = []
    start = b""
    try:
        if limit is None:
            start, descriptors, _, _ = socket.recv_fds(peer, _SIZES.size, _MAX_DESCRIPTORS)
        header_size, body_size = _SIZES.unpack(start + _read(peer, _SIZES.size - len(start)))
        if limit is not None and header_size + body_size > limit:
            raise Malformed(f"it is not a message of at most {limit // 2**20} MiB")
        text, body = _read(peer, header_size), _read(peer, body_size)
    except OSError as error:
        raise Closed from error
    # As Python objects, a text full of tiny lists or numbers takes some thirty times its size.
    if limit is not None and 8 * text.count(b",") + 32 * (text.count(b"[") + text.count(b"{")) > limit:
        raise Malformed("it has too many parts (a NumPy array has few)")
    return Message(_header(text), body, descriptors)


def parse(data: bytes) -> dict[str, Any]:
    """The header of a message that has no body and has been read already."""
    return _header(data[_SIZES.size :])


def _header(text: bytes | bytearray) -> dict[str, Any]:
    try:
        header = json.loads(text)
    except (ValueError, RecursionError):
        raise Malformed("it is not JSON") from None
    if not isinstance(header, dict):
        raise Malformed("it is not a JSON object")
    return header


def _read(peer: socket.socket, size: int) -> bytearray:
    data = bytearray(size)
    rest = memoryview(data)
    while rest:
        count = peer.recv_into(rest)
        if not count:
            raise Closed
        rest = rest[count:]
    return data
