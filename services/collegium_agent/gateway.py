"""Model calls, through the gateway, in the API that the model's provider speaks best."""

import json
import logging
from collections.abc import Mapping

import httpx2
import tenacity

from collegium.api.calls import EPISODE_HEADER, STAGE_HEADER
from collegium_agent.errors import GiveUp, Interrupted
from collegium_model_apis.api import MALFORMED, Api, Json, Question

OUTAGE_SECONDS = 1800
"""How long a call is retried while the gateway or the archive is down. A provider's outage has no limit."""
_NEEDS_A_PERSON = 424
"""The gateway's status for a provider's failure that only a person can mend, such as a revoked key."""
_PROVIDERS_CHANGED = ("UnknownProvider", "UnknownApi", "ProviderNotAllowed", "UnknownPrice")
"""These follow an edit of the providers, and last until the campaign stalls or the gateway restarts."""
log = logging.getLogger(__name__)


class Rejected(GiveUp):
    """The provider would not take the request. Most often it is too long."""


class _PlatformUnavailable(GiveUp):
    """The gateway or the archive failed. The call is retried for OUTAGE_SECONDS."""


class _ProviderUnavailable(GiveUp):
    """The provider refuses calls until a person acts. The call is retried without limit."""


def accounted_to(stage: str, episode: str | None = None) -> dict[str, str]:
    """The headers by which the ledger files a call."""
    return {STAGE_HEADER: stage} | ({EPISODE_HEADER: episode} if episode else {})


class Gateway:
    def __init__(self, url: str, token: str) -> None:
        self._url = url
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        # The gateway holds a call for as long as its provider is down.
        self._http = httpx2.Client(trust_env=False, headers=headers, timeout=httpx2.Timeout(None, connect=5))

    def ask(self, api: Api, question: Question, headers: Mapping[str, str]) -> Json:
        answer: Json = self.post(f"/v1{api.path}", api.request(question), headers).json()
        return answer

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(_ProviderUnavailable),
        wait=tenacity.wait_exponential(max=15),
        before_sleep=tenacity.before_sleep_log(log, logging.WARNING),
    )
    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(_PlatformUnavailable),
        wait=tenacity.wait_exponential(multiplier=0.5, max=15),
        # Only the pauses between tries count, since the call that failed may have been open for hours.
        stop=lambda state: state.idle_for > OUTAGE_SECONDS,
        before_sleep=tenacity.before_sleep_log(log, logging.WARNING),
        reraise=True,
    )
    def post(
        self, path: str, body: Json, headers: Mapping[str, str], stream: bool = False
    ) -> httpx2.Response:
        """The gateway's successful answer. With `stream`, the caller reads its body and closes it."""
        request = self._http.build_request(
            "POST", self._url + path, content=json.dumps(body), headers=headers
        )
        try:
            response = self._http.send(request, stream=stream)
            if not response.is_success:
                response.read()
                raise _error(response)
        except httpx2.RequestError:
            raise _PlatformUnavailable(
                "GatewayUnreachable", f"The gateway at {self._url} does not answer."
            ) from None
        return response


def _error(response: httpx2.Response) -> GiveUp | Interrupted:
    status = response.status_code
    try:
        error = response.json()["error"]
        code, message = error["code"] or "GatewayFailed", error["message"]
    except MALFORMED:
        code, message = "GatewayFailed", f"The gateway answered {status}."
    if status in (402, 409) or code == "Dismissed":
        return Interrupted(message)
    if status == 400:
        return Rejected(code, message)
    if status == _NEEDS_A_PERSON:
        return _ProviderUnavailable(code, message)
    if status >= 500 or code in _PROVIDERS_CHANGED:
        return _PlatformUnavailable(code, message)
    return GiveUp(code, message)
