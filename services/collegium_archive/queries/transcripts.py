"""Model calls as people read them."""

import json
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import Any

from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.calls import CallEntry
from collegium_model_apis import APIS
from collegium_model_apis.api import MALFORMED, Turn
from collegium_model_apis.reading import read

CACHED_CALLS = 1024
"""A live episode's page is fetched every two seconds, and each transcript has all the earlier turns."""
EXPIRED = "(This transcript was deleted, because it was older than this installation keeps them.)"


@dataclass(frozen=True)
class Exchange:
    turns: list[Turn]
    """What was sent, and then the reply. Empty while there is no answer."""
    notices: list[str]


class Transcripts:
    def __init__(self, blobs: BlobStore) -> None:
        self._blobs = blobs
        self._newest = lru_cache(CACHED_CALLS)(self._newest_turns)

    def of(self, call: CallEntry) -> Exchange:
        """For a call of an episode, only what it adds to the conversation."""
        if call.transcript is None:
            return Exchange([], [])
        if not self._blobs.is_held(call.transcript, call.campaign):
            return Exchange([Turn("assistant", EXPIRED)], [])
        return self._newest(call.transcript) if call.episode else self._whole(call.transcript)

    def _whole(self, blob: str) -> Exchange:
        transcript = json.loads(self._blobs.get(blob))
        return Exchange(_turns(transcript), transcript.get("notices", []))

    def _newest_turns(self, blob: str) -> Exchange:
        whole = self._whole(blob)
        *sent, reply = whole.turns
        new = list(takewhile(lambda turn: turn.role != "assistant", reversed(sent)))
        return Exchange([*reversed(new), reply], whole.notices)


def _turns(transcript: dict[str, Any]) -> list[Turn]:
    try:
        if "api" not in transcript:
            # Format version 1 kept a chat's messages, with the reply as the last.
            return APIS["chat"].turns(transcript)
        api = APIS[transcript["api"]]
        reply = read(api, transcript["answer"])
        role = "assistant" if reply.ending == "whole" else f"assistant ({reply.ending})"
        return [*api.turns(transcript["request"]), Turn(role, reply.text, reply.thinking, reply.tool_calls)]
    except MALFORMED:
        return [Turn("as recorded", json.dumps(transcript, indent=2, ensure_ascii=False))]
