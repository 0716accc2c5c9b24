"""The embedding model, in a process of its own: it never delays a lease, and loads only when needed."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from typing import Any, TypeVar

from collegium_archive.errors import Refusal

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 384
CHUNK_TOKENS = 240
"""The model reads 256 tokens, and ignores the rest."""
CHUNK_OVERLAP = 48
BATCH = 8
"""A query waits behind one batch of passages at the most."""
T = TypeVar("T")


class Embedder:
    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    async def embed(self, texts: list[str]) -> list[list[float]]:
        vectors = []
        for start in range(0, len(texts), BATCH):
            vectors += await self._call(_embed, texts[start : start + BATCH])
        return vectors

    async def chunk(self, text: str) -> list[str]:
        return await self._call(_chunk, text)

    def close(self) -> None:
        if self._pool:
            for child in multiprocessing.active_children():
                child.kill()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    async def _call(self, function: Callable[[Any], T], argument: Any) -> T:
        pool = self._pool = self._pool or ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start)
        try:
            return await asyncio.wrap_future(pool.submit(function, argument))
        except BrokenProcessPool:
            self._pool = None if self._pool is pool else self._pool
            raise Refusal(
                503, "NoEmbedder", "The embedding process died. Has the archive enough memory?"
            ) from None
        except OSError as error:
            message = f"The embedding model {MODEL} could not be loaded; its first use downloads it. {error}"
            raise Refusal(503, "NoEmbedder", message) from None


def _start() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    os.nice(5)
    os.environ |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "TOKENIZERS_PARALLELISM": "false"}
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


@cache
def _model() -> Any:
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(MODEL, device="cpu", local_files_only=True)
    except OSError:
        return SentenceTransformer(MODEL, device="cpu")


def _embed(texts: list[str]) -> list[list[float]]:
    vectors: list[list[float]] = (
        _model().encode(texts, normalize_embeddings=True, show_progress_bar=False).tolist()
    )
    return vectors


def _chunk(text: str) -> list[str]:
    tokens = _model().tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    spans = tokens["offset_mapping"]
    starts = range(0, max(1, len(spans) - CHUNK_OVERLAP), CHUNK_TOKENS - CHUNK_OVERLAP) if spans else []
    return [text[spans[start][0] : spans[start : start + CHUNK_TOKENS][-1][1]] for start in starts]
