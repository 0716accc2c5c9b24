"""Puts a candidate's question to the campaign's subject model, through the gateway."""

from __future__ import annotations

import threading
from typing import Any

from collegium_cell import AskError
from collegium_model_apis.api import MALFORMED, Api, Question, Reply, text_of
from collegium_model_apis.reading import read
from collegium_referee.archive import RunLease
from collegium_referee.faults import RunFailed
from collegium_referee.transport import BAD_REQUEST, Answer, HttpClient

_OPTIONS = ("temperature", "max_tokens", "top_p", "stop", "seed")
_CALL_SECONDS = 3600
_NEEDS_A_PERSON = 424
_PAUSES = (1, 2, 4, 8, 15)
"""Between tries while a person is needed. The last is repeated."""


class SubjectModel:
    def __init__(self, gateway: HttpClient | None, model: str, api: Api) -> None:
        self._gateway = gateway
        self._model = model
        self._api = api
        self._thinks = False

    def ask(self, asked: Any, lease: RunLease, abandoned: threading.Event) -> str:
        """An AskError is the candidate's own fault. Any other failure is waited out, or ends the run."""
        try:
            question = Question(
                self._model, asked["messages"], **{name: asked.get(name) for name in _OPTIONS}
            )
            prompt = "\n".join(text_of(message.get("content")) for message in question.messages)
            stops = [question.stop] if isinstance(question.stop, str) else list(question.stop or ())
            self._api.request(question)
            if not all(isinstance(stop, str) for stop in stops):
                raise TypeError
        except MALFORMED:
            raise AskError(
                "ask() takes a text, or a list of messages with a role and a content; `stop` takes texts"
            ) from None
        # The candidate's limit and stops are meant for the answer, and would cut a model's thinking short.
        unlimited = question._replace(max_tokens=None, stop=None)
        question = unlimited if self._thinks else question
        reply = self._reply(question, prompt, lease, abandoned)
        if _was_stopped_in_thought(question, reply):
            self._thinks, question = True, unlimited
            reply = self._reply(question, prompt, lease, abandoned)
        if reply.ending == "refused":
            raise AskError(f"{self._model} refused to answer. {reply.text[:200]}".strip())
        if reply.ending == "cut" and not question.max_tokens:
            raise AskError(
                f"the reply of {self._model} was cut off at its most tokens; ask for a shorter one"
            )
        # Not every model or API takes `stop`.
        ends = [reply.text.find(stop) for stop in stops if stop and stop in reply.text]
        return reply.text[: min(ends, default=None)]

    def _reply(self, question: Question, prompt: str, lease: RunLease, abandoned: threading.Event) -> Reply:
        answer = self._call(question, lease, abandoned)
        if answer.status in BAD_REQUEST:
            raise AskError(answer.error_message())
        if answer.status == 402:
            cause = answer.error_message()
            raise RunFailed(
                "crashed", f"the candidate reached its cost cap ({cause}); make fewer or shorter calls"
            )
        if answer.status != 200:
            raise RunFailed("error", f"the call to {self._model} failed: {answer.error_message()}")
        try:
            return read(self._api, answer.json(), prompt)
        except MALFORMED:
            raise RunFailed("error", f"{self._model} sent a reply that is not a completion") from None

    def _call(self, question: Question, lease: RunLease, abandoned: threading.Event) -> Answer:
        """The gateway waits out a passing failure by itself. One that needs a person is waited out here."""
        if not self._gateway:
            raise RunFailed("error", "the referee was started without COLLEGIUM_GATEWAY_URL")
        path, body = f"/v1{self._api.path}", self._api.request(question)
        headers = {"X-Collegium-Run": str(lease.run), "X-Collegium-Epoch": str(lease.epoch)}
        pauses = iter(_PAUSES)
        while True:
            answer = self._gateway.request(
                "POST", path, body, headers=headers, timeout=_CALL_SECONDS, patience=60
            )
            if answer.status != _NEEDS_A_PERSON:
                return answer
            pause = next(pauses, None)
            # Nobody could mend one candidate's odd request, so that must not hold the campaign for good.
            if pause is None and lease.kind == "experiment" and answer.code() == "ProviderRefusedRequest":
                return answer
            if abandoned.wait(pause or _PAUSES[-1]):
                raise AskError("the run is over")


def _was_stopped_in_thought(question: Question, reply: Reply) -> bool:
    if question.max_tokens and reply.ending == "cut":
        return reply.spent_on_thought(question.max_tokens)
    return bool(question.stop) and reply.ending == "whole" and not reply.text
