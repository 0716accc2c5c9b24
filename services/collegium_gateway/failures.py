"""What a provider's failure means. Every one falls into one of four kinds, here and nowhere else.

    passing       waited out, and tried again
    needsPerson   the campaign stalls until somebody mends it; so does any failure that is not recognised
    parameter     tried again at once, without what the model refused
    own           the caller's error, and the only kind that may count against a candidate or an agent

Providers agree neither on statuses nor on codes, so their words are read too.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, get_args

from collegium.api.calls import OUTAGES, CallFailure, FailureKind
from collegium.api.lab import Effort
from collegium.decisions.budget import LEAST_REPLY
from collegium.providers import Provider
from collegium_gateway.errors import Failure
from collegium_gateway.quirks import LeaveOut, LowerCap, Mend, Path, RenameCap, value_at
from collegium_model_apis.api import MALFORMED, Json

REASONS = (*OUTAGES, "UnsupportedParameter", "InvalidRequest")
LONGEST_DELAY = 3600
_STATUS_OF_KIND: dict[FailureKind, int] = {"passing": 502, "needsPerson": 424, "parameter": 424, "own": 400}
_STATUS_OF_CODE = {
    "authentication": 401,
    "permission": 403,
    "rate_limit": 429,
    "overloaded|server_error|api_error|timeout|unavailable": 500,
    "invalid|policy|not_found|billing|quota|exceeded|filter": 400,
}
"""For an error inside a 200, which has no status of its own."""


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_NO_CREDIT = _any_of(
    "insufficient[_ ](quota|balance|credits?|funds)",
    "credit balance",
    "billing_(error|hard_limit|not_active)",
    "(spend(ing)?|usage) limits?",
    "out of credits",
)
_BAD_KEY = _any_of(r"(invalid|incorrect|expired)\W+(x-)?api.key", "api.key.{0,12}(not valid|invalid|expired)")
_NO_MODEL = _any_of(
    "model_not_found",
    "not_found_error model:",
    "(unknown|invalid|no such|not a valid) model",
    "model.{0,160}(does not exist|not exist|not found|decommissioned|been (deprecated|retired|shut down))",
    "access to (the |this )?model",
)
_TOO_LONG = _any_of(
    "context.(length|window|size|limit)",
    "(prompt|input|request|message|string)s? .{0,30}too (long|large)",
    "(token count|tokens) .{0,40}exceeds? ",
    "too many (input )?tokens",
    "maximum prompt length",
    "request_too_large|string_above_max_length|reduce the length",
)
_CONTENT = _any_of(
    "content.(policy|filter|management)",
    "invalid_prompt|bio_policy|policy_violation|data_inspection_failed|content exists risk",
    "flagged|usage polic|safety (system|filter|reasons)",
)
_UNSUPPORTED = _any_of(
    "unsupported|deprecated|unrecogni[sz]ed|unexpected keyword",
    "(not|n't|no longer) (be )?(currently )?(support|allow|permit|accept)",
    "unknown.(parameter|field|name|argument)",
    "may only be set|cannot both|only the default",
)
_NO_TOOLS = _any_of(
    r"(not|n't) support (tool|function)",
    r"(tools?|tool (use|calling)|function calling)\W{0,2} (is|are) (not (supported|enabled)|unsupported)",
    "enable-auto-tool-choice|requires --jinja|endpoints found that support tool",
)
_ONLY_THIS_VALUE = _any_of("value|only|both|when ")
_INVALID = _any_of(r"invalid.(value|type)", "must be|should be|range|(above|below).m(ax|in)|expected")
_CONVERSATION = re.compile(r"\b(messages|input|system|tools|tool_choice|response_format)(\[\d|\.\w|: )")
_CAP = re.compile(r"max_(completion_|output_|new_)?tokens|maxOutputTokens")
_MEANING = frozenset(
    {"model", "messages", "input", "system", "instructions", "tools", "tool_choice", "functions", "stream"}
    | {"response_format", "text", "format", "type"}
)
"""Without one of these it would be another request."""


class ProviderFailure(Failure):
    def __init__(
        self, kind: FailureKind, code: str, message: str, delay: float = 0, mend: Mend | None = None
    ) -> None:
        super().__init__(_STATUS_OF_KIND[kind], code, message)
        self.kind = kind
        self.delay = delay
        """How many seconds the provider asked to be left alone."""
        self.mend = mend

    def recorded(self) -> CallFailure:
        return CallFailure(kind=self.kind, reason=self.code, message=str(self))


@dataclass(frozen=True)
class ErrorResponse:
    """A provider's error, out of whatever envelope it came in."""

    status: int
    message: str
    code: str = ""
    parameter: str = ""
    delay: float = 0

    @classmethod
    def read(cls, status: int | None, error: Any, headers: Mapping[str, str]) -> "ErrorResponse":
        """`error` is a body, parsed if it is JSON. Without `status` it came inside a 200."""
        whole = error if isinstance(error, str) else json.dumps(error)
        if isinstance(error, list) and error:
            error = error[0]
        if isinstance(error, dict) and error.get("error"):
            error = error["error"]
        fields = error if isinstance(error, dict) else {"message": error}
        message = str(fields.get("message") or fields.get("detail") or whole)
        if isinstance(metadata := fields.get("metadata"), dict):
            # OpenRouter's own message says only that the server behind it failed.
            message += f" {metadata.get('raw', '')}"
        code = " ".join(str(fields[name]) for name in ("code", "type", "status") if fields.get(name))
        return cls(
            status or _status_of(code),
            " ".join(message.split()),
            code,
            str(fields.get("param") or ""),
            min(max(_header_delay(headers), _written_delay(whole)), LONGEST_DELAY),
        )

    @property
    def words(self) -> str:
        return f"{self.code} {self.message[:2000]}"


@dataclass(frozen=True)
class Classifier:
    """Of one provider's failures."""

    name: str
    provider: Provider
    key: str = field(repr=False)

    def unavailable(self, what: str, delay: float = 0) -> ProviderFailure:
        message = f"Provider {self.name} {what.rstrip('.')}."
        return ProviderFailure("passing", "ProviderUnavailable", message, delay)

    def classify(self, complaint: ErrorResponse, sent: Json) -> ProviderFailure:
        status, words = complaint.status, complaint.words
        said = (complaint.message.replace(self.key, "…") if self.key else complaint.message)[:500]
        answered = f"answered {status}: {said}"
        if status == 402 or _NO_CREDIT.search(words):
            return self._needs_person("ProviderOutOfCredit", f"says that the account has no credit: {said}")
        if status in (413, 429) and re.search(r"(?i)request too large.*tokens per", words):
            # One request is over the account's limit for a minute, so no wait will make it fit.
            return self._too_long(sent, answered, is_about_cap=True)
        if status in (408, 409, 425, 429, 498) or (status >= 500 and not _is_lasting(words)):
            return self.unavailable(answered, complaint.delay)
        if status == 401 or _BAD_KEY.search(words):
            # Its words are left out: providers quote a part of the key.
            return self._needs_person(
                "ProviderRefusedKey", f"refused the key ({status}). {self._key_advice()}"
            )
        if sent.get("tools") and _NO_TOOLS.search(words):
            # The caller can do without them, which the gateway cannot decide for it.
            return self._own(f"takes no tools with this model, and {answered}")
        if mend := _mend(complaint, sent):
            message = f"Provider {self.name} {answered}"
            return ProviderFailure("parameter", "UnsupportedParameter", message, mend=mend)
        if status == 404 and not _NO_MODEL.search(words):
            advice = f"Check the model's name, and the URL {self.provider.url}, which usually ends in /v1."
            return self._needs_person("UnknownModel", f"{answered.rstrip('.')}. {advice}")
        if _NO_MODEL.search(words):
            where = f"{sent.get('model')!r} at {self.provider.url}"
            return self._needs_person("UnknownModel", f"has no model {where} for this key: {said}")
        if status == 413 or _TOO_LONG.search(words):
            is_about_cap = _cap_of(sent) in _numbers(words) or bool(_CAP.search(words))
            return self._too_long(sent, answered, is_about_cap)
        if _CONTENT.search(words) or _is_malformed(complaint, sent):
            return self._own(answered)
        if status == 403:
            return self._needs_person("ProviderRefusedKey", f"{answered} {self._key_advice()}")
        return self._needs_person("ProviderRefusedRequest", answered)

    def _too_long(self, sent: Json, answered: str, is_about_cap: bool) -> ProviderFailure:
        """Some servers count the cap toward the context. That is no fault of the prompt's."""
        lower = _cap_of(sent) // 2
        if is_about_cap and lower >= LEAST_REPLY:
            message = f"Provider {self.name} {answered}"
            return ProviderFailure("parameter", "UnsupportedParameter", message, mend=LowerCap(lower, False))
        return self._own(answered)

    def _own(self, what: str) -> ProviderFailure:
        return ProviderFailure("own", "InvalidRequest", f"Provider {self.name} {what}")

    def _needs_person(self, code: str, what: str) -> ProviderFailure:
        return ProviderFailure("needsPerson", code, f"Provider {self.name} {what}")

    def _key_advice(self) -> str:
        if self.provider.key_env and not self.key:
            return f"The variable {self.provider.key_env}, which should hold it, is not set."
        where = self.provider.key_env or "its settings, which name no key"
        return (
            f"Check the key in {where}. On a cluster, correct the Secret that "
            f"providers.{self.name}.keySecret names, and restart the gateway."
        )


def _is_lasting(words: str) -> bool:
    """Some servers answer 500 to a request that no wait will mend."""
    return bool(_TOO_LONG.search(words) or _NO_TOOLS.search(words))


def names_the_model(complaint: ErrorResponse) -> bool:
    """Whether it speaks of a missing model, and not only of a missing route."""
    return bool(_NO_MODEL.search(complaint.words)) and "/models/" not in complaint.message


def _mend(complaint: ErrorResponse, sent: Json) -> Mend | None:
    """How to repeat a request that failed for one of its parameters."""
    words, is_unsupported = complaint.words, bool(_UNSUPPORTED.search(complaint.words))
    path = _named(complaint, sent)
    if path is None or _TOO_LONG.search(words):
        return None
    if _CAP.fullmatch(path[0]):
        limits = [number for number in _numbers(words) if LEAST_REPLY <= number < _cap_of(sent)]
        if limits:
            return LowerCap(max(limits), True)
        return RenameCap() if is_unsupported and path == ("max_tokens",) else None
    value = value_at(sent, path) or ""
    if path[-1].endswith("effort") and (instead := _nearest_effort(value.strip('"'), complaint.message)):
        return LeaveOut(path, value, instead)
    if not is_unsupported:
        return None
    if _is_unknown(".".join(path), complaint.message):
        return LeaveOut(path)
    is_of_value = _ONLY_THIS_VALUE.search(words) or value.strip('"') in words or value.startswith("{")
    return LeaveOut(path, value if is_of_value else None)


def _is_unknown(name: str, message: str) -> bool:
    """Whether the provider knows no such field at all, so that no other value would fare better."""
    return message.startswith((f"Unknown parameter: '{name}'", f"{name}: Extra inputs"))


def _nearest_effort(asked: str, message: str) -> str | None:
    """Of the levels that a refusal lists."""
    levels: tuple[str, ...] = get_args(Effort)
    listed = [level for level in levels if level != asked and re.search(rf"\b{level}\b", message)]
    if asked not in levels or len(listed) < 2:
        return None
    # Of two that are as near, the higher.
    return min(reversed(listed), key=lambda level: abs(levels.index(level) - levels.index(asked)))


def _named(complaint: ErrorResponse, sent: Json) -> Path | None:
    """The request's optional field that the complaint names first."""
    paths: list[Path] = []
    for name, value in sent.items():
        if name not in _MEANING:
            inner = value.keys() - _MEANING if isinstance(value, dict) else set()
            paths += [(name,), *((name, one) for one in sorted(inner))]
    text, found = f"{complaint.parameter} {complaint.message[:2000]}", []
    for path in paths:
        # An inner field may be named alone, as `effort` is for output_config.effort.
        outer = rf"({re.escape(path[0])}\.(\w+\.)?)?" if len(path) > 1 else ""
        if mention := re.search(rf"(?<![\w.]){outer}{re.escape(path[-1])}(?!\w)", text):
            found.append((mention.start(), -len(mention[0]), path))
    if not found and _CAP.search(text):
        return next((path for path in paths if _CAP.fullmatch(path[0])), None)
    return min(found)[2] if found else None


def _is_malformed(complaint: ErrorResponse, sent: Json) -> bool:
    """Whether the caller wrote something that the API does not allow, as a temperature of 9."""
    if complaint.status not in (400, 422) or _UNSUPPORTED.search(complaint.words):
        return False
    in_conversation = _CONVERSATION.search(f"{complaint.parameter}: {complaint.message}")
    return bool(in_conversation or (_named(complaint, sent) and _INVALID.search(complaint.words)))


def _cap_of(sent: Json) -> int:
    return next((int(value) for name, value in sent.items() if _CAP.fullmatch(name)), 0)


def _numbers(words: str) -> list[int]:
    return [
        int(digits.replace(",", "")) for digits in re.findall(r"(?<![\w.-])\d{1,9}(?:,\d{3}\b){0,2}", words)
    ]


def _status_of(code: str) -> int:
    if number := re.match(r"[45]\d\d\b", code):
        return int(number[0])
    return next((status for words, status in _STATUS_OF_CODE.items() if re.search(words, code)), 500)


def _header_delay(headers: Mapping[str, str]) -> float:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * seconds
    try:
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    except MALFORMED:
        return 0


def _written_delay(body: str) -> float:
    """Gemini's `"retryDelay": "55s"`, or OpenAI's "try again in 1m30s"."""
    written = re.search(r"(?:retryDelay\W+|(?:try again|retry) in )((?:\d+(?:\.\d+)?(?:ms|[smh]))+)", body)
    parts = re.findall(r"([\d.]+)(ms|[smh])", written[1]) if written else []
    return sum(float(number) * {"ms": 0.001, "s": 1, "m": 60, "h": 3600}[unit] for number, unit in parts)
