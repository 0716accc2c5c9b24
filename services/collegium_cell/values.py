"""The values that cross between evaluator and candidate. Only data crosses, so decoding runs no code."""

from __future__ import annotations

import importlib
import math
import re
import sys
from typing import Any

from collegium_cell.wire import Malformed

MAX_RETURN_BYTES = 64 * 2**20
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_PLAIN_DTYPE = re.compile(r"[<>|](?:[biufcSU][1-9]\d{0,8}|[mM]8(?:\[\w+\])?)")
_PLAIN_TYPES = (str, bytes, bytearray, complex, list, tuple, dict, set, frozenset)
_JSON_TYPES = frozenset({type(None), bool, int, float})


class Unsendable(TypeError):
    """A value is not plain data, or is too large."""


class OnDevice:
    """An evaluator's array that the candidate gets as a PyTorch tensor, on its GPU if it has one."""

    def __init__(self, array: Any) -> None:
        self.array = array


def encode(value: Any, limit: float = math.inf, finished: bool = False) -> tuple[Any, bytes]:
    """Returns a tree for JSON and the raw bytes that it refers to.

    With `finished`, it refuses a value of a class that could do work while it is being read.
    """
    encoder = _Encoder(limit, finished)
    try:
        tree = encoder.encode(value)
    except RecursionError:
        raise Unsendable("a value that contains itself, or is nested too deeply, cannot be sent") from None
    return tree, b"".join(encoder.blobs)


def decode(tree: Any, body: bytearray, is_trusted: bool = False) -> Any:
    try:
        return _Decoder(body, is_trusted).decode(tree)
    except (TypeError, ValueError, LookupError, OverflowError, RecursionError) as error:
        raise Malformed(f"it does not hold a value ({type(error).__name__})") from None


class _Encoder:
    def __init__(self, limit: float, finished: bool) -> None:
        self._finished = finished
        self.blobs: list[bytes] = []
        self._limit = limit
        self._size = 0

    def encode(self, value: Any) -> Any:
        self._count(2)
        if type(value) in _JSON_TYPES:
            return value
        numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
        if self._finished and not _is_finished(value, numpy, torch):
            raise Unsendable(
                f"a timed call may not return a {type(value).__name__}; return a plain list, dict, array or "
                "tensor"
            )
        if isinstance(value, str):
            self._count(len(value))
            return value
        if numpy and isinstance(value, numpy.generic):
            # A long double's item() is itself.
            return float(value) if isinstance(value, numpy.floating) else self.encode(value.item())
        if isinstance(value, (int, float)):
            return value
        if isinstance(value, list):
            return [self.encode(part) for part in value]
        if isinstance(value, dict):
            return {"dict": [[self.encode(key), self.encode(part)] for key, part in value.items()]}
        for name, kind in _COLLECTIONS.items():
            if isinstance(value, kind):
                return {name: [self.encode(part) for part in value]}
        if isinstance(value, (bytes, bytearray)):
            self._count(len(value))
            self.blobs.append(bytes(value))
            return {"bytes": len(value)}
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]}
        if isinstance(value, OnDevice):
            return {"device": self.encode(value.array)}
        if torch and isinstance(value, torch.Tensor):
            return self._array(_as_array(value, torch))
        if numpy and hasattr(value, "__array__"):
            return self._array(numpy.asarray(value))
        raise Unsendable(
            f"a {type(value).__name__} object cannot be sent; use numbers, strings, bytes, lists, tuples, "
            "sets, dicts or NumPy arrays"
        )

    def _array(self, array: Any) -> Any:
        self._count(array.nbytes)
        if not _PLAIN_DTYPE.fullmatch(array.dtype.str):
            return {"objects": [array.shape, self.encode(array.ravel().tolist())]}
        self.blobs.append(array.tobytes())
        return {"array": [array.shape, array.dtype.str]}

    def _count(self, size: int) -> None:
        self._size += size
        if self._size > self._limit:
            raise Unsendable(f"a value of over {self._limit / 2**20:.0f} MiB cannot be sent; return less")


def _is_finished(value: Any, numpy: Any, torch: Any) -> bool:
    if numpy and isinstance(value, numpy.generic):
        return type(value).__module__ == "numpy"
    return type(value) in (*_PLAIN_TYPES, numpy and numpy.ndarray, torch and torch.Tensor)


def _as_array(tensor: Any, torch: Any) -> Any:
    """From any device, with or without a gradient. NumPy has no bfloat16, and no floats of eight bits."""
    tensor = tensor.detach().to_dense()
    if tensor.is_floating_point() and tensor.dtype not in (torch.float16, torch.float64):
        tensor = tensor.float()
    return tensor.numpy(force=True)


class _Decoder:
    """Takes the raw bytes in order, each once, so that a small message cannot unfold into a large value."""

    def __init__(self, body: bytearray, is_trusted: bool) -> None:
        self._is_trusted = is_trusted
        self._rest = memoryview(body)

    def decode(self, tree: Any) -> Any:
        if isinstance(tree, list):
            return [self.decode(part) for part in tree]
        if not isinstance(tree, dict):
            return tree
        ((tag, content),) = tree.items()
        if tag == "dict":
            return {self.decode(key): self.decode(part) for key, part in content}
        if tag == "bytes":
            return bytes(self._take(content))
        if tag == "complex":
            return complex(*content)
        if tag == "device" and self._is_trusted:
            torch = importlib.import_module("torch")
            return torch.as_tensor(
                self.decode(content), device="cuda" if torch.cuda.is_available() else "cpu"
            )
        if tag in ("array", "objects"):
            return self._array(tag, *content)
        return _COLLECTIONS[tag](self.decode(part) for part in content)

    def _array(self, tag: str, shape: Any, content: Any) -> Any:
        import numpy

        # An empty array with a huge side is free to send, and ruins an evaluator that loops over it.
        if any(type(side) is not int for side in shape) or math.prod(filter(None, shape)) > 2**31:
            raise ValueError(shape)
        if tag == "objects":
            array = numpy.empty(len(content), dtype=object)
            for index, part in enumerate(content):
                array[index] = self.decode(part)
            return array.reshape(shape)
        if not _PLAIN_DTYPE.fullmatch(content):
            raise ValueError(content)
        dtype = numpy.dtype(content)
        return numpy.frombuffer(self._take(math.prod(shape) * dtype.itemsize), dtype).reshape(shape).copy()

    def _take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self._rest):
            raise ValueError(size)
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken
