"""The embedding model. It loads only when it is needed."""

import logging
import os
import threading

from collegium.decisions.refusals import Unavailable
from collegium_archive.system.workers import Worker

MODEL = "Xenova/all-MiniLM-L6-v2"
"""The weights of sentence-transformers/all-MiniLM-L6-v2 as ONNX, which runs without PyTorch."""
DIMENSIONS = 384
MOST_TOKENS = 256
BATCH = 8
"""A query waits behind one batch at the most."""
PASSAGES_A_BATCH = 32
log = logging.getLogger(__name__)


class Embedder:
    def __init__(self) -> None:
        failure = f"The embedding model {MODEL}, whose first use downloads it, failed: {{}}"
        self._worker = Worker(_Model, "NoEmbedder", failure)
        self.is_failing = False
        """Whether the last call failed. Failing may take long, so whoever can do without should not call."""

    async def embed(self, texts: list[str], batch: int = BATCH) -> list[list[float]]:
        vectors = []
        try:
            for start in range(0, len(texts), batch):
                vectors += await self._worker.call(_Model.embed, texts[start : start + batch])
                self.is_failing = False
        except Unavailable as error:
            if not self.is_failing:
                log.warning("%s", error)
            self.is_failing = True
            raise
        return vectors

    async def embed_passages(self, passages: list[str]) -> list[list[float]]:
        """Those of like length go together, since a batch is padded to its longest."""
        by_length = sorted(set(passages), key=lambda passage: (len(passage), passage))
        vectors = dict(zip(by_length, await self.embed(by_length, PASSAGES_A_BATCH), strict=True))
        return [vectors[passage] for passage in passages]

    def close(self) -> None:
        self._worker.close()


class _Model:
    """Each text's vector is the mean of its tokens' vectors, scaled to a length of one."""

    def __init__(self) -> None:
        os.environ |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "TOKENIZERS_PARALLELISM": "false"}
        from onnxruntime import InferenceSession, SessionOptions, disable_telemetry_events
        from tokenizers import Tokenizer

        disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(_model_file("tokenizer.json"))
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._tokenizer.enable_padding()
        options = SessionOptions()
        # Threads that spin between calls would take a core from the sandboxes.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = InferenceSession(_model_file("onnx/model.onnx"), options, ["CPUExecutionProvider"])

    def embed(self, texts: list[str]) -> list[list[float]]:
        import numpy

        encoded = self._tokenizer.encode_batch(texts)
        ids = numpy.array([text.ids for text in encoded])
        mask = numpy.array([text.attention_mask for text in encoded])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}
        (tokens,) = self._session.run(["last_hidden_state"], inputs)
        sums = (tokens * mask[:, :, None]).sum(axis=1)
        vectors: list[list[float]] = (sums / numpy.linalg.norm(sums, axis=1, keepdims=True)).tolist()
        return vectors


def _model_file(name: str) -> str:
    """A file that was downloaded before is used without asking the hub, which may be out of reach."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    # Its own lock is a named semaphore, which a killed process would leave behind with a warning.
    tqdm.set_lock(threading.RLock())
    folder = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    try:
        return hf_hub_download(MODEL, name, cache_dir=folder, local_files_only=True)
    except OSError:
        return hf_hub_download(MODEL, name, cache_dir=folder)
