"""Prompts from templates, made to fit a model's context."""

from collections.abc import Callable
from typing import Any, TypeVar

import jinja2

from collegium_agent.errors import GiveUp, Useless
from collegium_agent.gateway import Gateway, Rejected
from collegium_agent.replies import Reply

CHARACTERS_A_TOKEN = 3
"""Prose has about four; code and numbers have fewer."""
MOST_CHARACTERS = 120_000
"""More would rarely help, and is paid for in every call."""
TRIES = 3
_NOTABLE = {"python", "numpy", "scipy", "pandas", "scikit-learn", "torch", "jax", "transformers", "sympy"}
T = TypeVar("T")


@jinja2.pass_context
def _clip(context: jinja2.runtime.Context, text: str, characters: int) -> str:
    """Keeps the beginning and the end. All clipped parts of a prompt shrink together."""
    room = int(characters * context["scale"])
    if len(text) <= room:
        return text
    head = room * 2 // 3
    return f"{text[:head]} […] {text[len(text) - (room - head) :]}"


def _packages(installed: list[str]) -> str:
    """Those that research code reaches for come first, with their versions, so that clipping spares them."""
    names = {package: package.partition(" ")[0].lower() for package in installed}
    return ", ".join(
        [p for p in names if names[p] in _NOTABLE] + [n for n in names.values() if n not in _NOTABLE]
    )


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("collegium_agent", "prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["clip"] = _clip
_TEMPLATES.filters["packages"] = _packages
_TEMPLATES.filters["figure"] = lambda score: f"{score:.6g}"


class Conversation:
    def __init__(
        self, gateway: Gateway, model: str, window: int | None, stage: str, context: dict[str, Any]
    ) -> None:
        self._gateway = gateway
        self._model = model
        self._stage = stage
        self._context = context
        # A quarter of the window is left for the reply.
        self.room = min((window or 8192) * 3 // 4 * CHARACTERS_A_TOKEN, MOST_CHARACTERS)

    def ask(self, role: str, template: str, read: Callable[[Reply], T], **values: Any) -> T:
        """What `read` makes of the reply. Each time that it raises Useless, the model is told why."""
        complaint, max_tokens = "", None
        for _ in range(TRIES):
            reply = self._complete(role, template, values | {"complaint": complaint}, max_tokens)
            try:
                return read(reply)
            except Useless as useless:
                complaint = str(useless)
            if reply.was_cut and not reply.text.strip():
                # A reasoning model has spent its whole reply on thinking.
                max_tokens = 4 * reply.tokens or None
        raise Useless(complaint)

    def _complete(self, role: str, template: str, values: dict[str, Any], max_tokens: int | None) -> Reply:
        for smaller in (1, 2):
            system, prompt = self._fit(role, template, values, self.room // smaller)
            try:
                return self._gateway.complete(self._model, self._stage, system, prompt, max_tokens)
            except Rejected as error:
                rejection, max_tokens = error, None
        raise GiveUp(
            rejection.failure.reason,
            f"{rejection} If the prompt was too long, set the model's contextWindow.",
        )

    def _fit(self, role: str, template: str, values: dict[str, Any], room: int) -> tuple[str, str]:
        scale = 1.0
        while True:
            context = self._context | values | {"role": role, "scale": scale}
            system = _TEMPLATES.get_template("system.md").render(context).strip()
            prompt = _TEMPLATES.get_template(f"{template}.md").render(context).strip()
            if len(system) + len(prompt) <= room or scale < 0.005:
                return system, prompt
            scale *= 0.7
