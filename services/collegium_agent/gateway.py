"""Model calls, through the gateway."""

import logging
import re
import time

import httpx2
import openai
from openai.types.chat import ChatCompletionMessageParam

from collegium.api.calls import STAGE_HEADER
from collegium_agent.errors import GiveUp, Interrupted
from collegium_agent.replies import Reply

OUTAGE_SECONDS = 1800
"""How long an outage is sat out. A provider that has never answered is given no such time."""
_BEING_MENDED = ("UnknownProvider", "ProviderNotAllowed", "UnknownPrice")
"""The providers changed under the agent: its campaign is about to stall, or the gateway to be replaced."""
log = logging.getLogger(__name__)


class Rejected(GiveUp):
    """The provider would not take the request. Most often it is too long."""


class Gateway:
    def __init__(self, url: str, token: str, proven: bool) -> None:
        http = httpx2.Client(trust_env=False)
        timeout = httpx2.Timeout(None, connect=5)
        self._client = openai.OpenAI(
            base_url=f"{url}/v1", api_key=token, max_retries=0, timeout=timeout, http_client=http
        )
        self._proven = proven

    def complete(
        self, model: str, stage: str, system: str, prompt: str, max_tokens: int | None = None
    ) -> Reply:
        deadline, pause = time.monotonic() + OUTAGE_SECONDS, 0.5
        while True:
            try:
                return self._complete(model, stage, system, prompt, max_tokens)
            except openai.APIConnectionError:
                outage = GiveUp(
                    "GatewayUnreachable", f"The gateway at {self._client.base_url} does not answer."
                )
            except openai.APIStatusError as error:
                outage = self._as_outage(error)
            if time.monotonic() > deadline:
                raise outage
            log.warning("%s Trying again in %g s.", outage, pause)
            time.sleep(pause)
            pause = min(2 * pause, 30)

    def _complete(self, model: str, stage: str, system: str, prompt: str, max_tokens: int | None) -> Reply:
        messages: list[ChatCompletionMessageParam] = [
            {"role": "system", "content": system},
            {"role": "user", "content": prompt},
        ]
        answer = self._client.chat.completions.create(
            model=model,
            messages=messages,
            max_tokens=max_tokens or openai.omit,
            extra_headers={STAGE_HEADER: stage},
        )
        self._proven = True
        choice = answer.choices[0]
        content = choice.message.content if isinstance(choice.message.content, str) else ""
        text = (
            re.sub(r"(?s)\A\s*<think>.*?(</think>|\Z)", "", content).replace("\r\n", "\n").replace("\0", "")
        )
        tokens = answer.usage.completion_tokens if answer.usage else 0
        return Reply(text.encode(errors="replace").decode(), choice.finish_reason == "length", tokens or 0)

    def _as_outage(self, error: openai.APIStatusError) -> GiveUp:
        """Raises what no waiting will mend."""
        code = error.code or "GatewayFailed"
        message = str(error.body.get("message")) if isinstance(error.body, dict) else error.message
        if error.status_code in (402, 409) or code == "Dismissed":
            raise Interrupted(message)
        if error.status_code == 400:
            raise Rejected(code, message)
        if code in _BEING_MENDED:
            return GiveUp(code, message)
        if error.status_code < 500 or (code == "ProviderUnavailable" and not self._proven):
            raise GiveUp(code, message)
        return GiveUp(code, message)
