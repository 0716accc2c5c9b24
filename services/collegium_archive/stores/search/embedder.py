"""The embedding model. It loads only when it is needed."""

import os
import threading

from collegium_archive.system.workers import Worker

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 384
CHUNK_TOKENS = 240
"""The model reads 256 tokens, and ignores the rest."""
CHUNK_OVERLAP = 48
BATCH = 8
"""A query waits behind one batch of passages at the most."""


class Embedder:
    def __init__(self) -> None:
        failure = f"The embedding model {MODEL}, whose first use downloads it, failed: {{}}"
        self._worker = Worker(_Model, "NoEmbedder", failure)

    async def embed(self, texts: list[str]) -> list[list[float]]:
        vectors = []
        for start in range(0, len(texts), BATCH):
            vectors += await self._worker.call(_Model.embed, texts[start : start + BATCH])
        return vectors

    async def chunk(self, text: str) -> list[str]:
        return await self._worker.call(_Model.chunk, text)

    def close(self) -> None:
        self._worker.close()


class _Model:
    def __init__(self) -> None:
        os.environ |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "TOKENIZERS_PARALLELISM": "false"}
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        from sentence_transformers import SentenceTransformer
        from tqdm import tqdm

        # Its own lock is a named semaphore, which a killed process would leave behind with a warning.
        tqdm.set_lock(threading.RLock())
        try:
            self._model = SentenceTransformer(MODEL, device="cpu", local_files_only=True)
        except OSError:
            self._model = SentenceTransformer(MODEL, device="cpu")

    def embed(self, texts: list[str]) -> list[list[float]]:
        vectors: list[list[float]] = self._model.encode(
            texts, normalize_embeddings=True, show_progress_bar=False
        ).tolist()
        return vectors

    def chunk(self, text: str) -> list[str]:
        tokens = self._model.tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        spans = tokens["offset_mapping"]
        starts = range(0, max(1, len(spans) - CHUNK_OVERLAP), CHUNK_TOKENS - CHUNK_OVERLAP) if spans else []
        return [text[spans[start][0] : spans[start : start + CHUNK_TOKENS][-1][1]] for start in starts]
