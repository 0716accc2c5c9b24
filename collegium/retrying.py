"""How one part of Collegium waits for another that is away."""

from collections.abc import Callable
from typing import Any, TypeVar

import tenacity

Function = TypeVar("Function", bound=Callable[..., Any])


def patiently(absence: type[Exception], seconds: float) -> Callable[[Function], Function]:
    """Has a function or a coroutine try again, for so many seconds, each time that it raises `absence`."""
    return tenacity.retry(  # type: ignore[return-value]
        retry=tenacity.retry_if_exception_type(absence),
        wait=tenacity.wait_exponential(multiplier=0.05, max=2),
        stop=tenacity.stop_before_delay(seconds),
        reraise=True,
    )
