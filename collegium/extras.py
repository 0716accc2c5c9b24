"""Libraries that only some features need."""

from importlib.util import find_spec

from collegium.api.base import CollegiumError


def require_extra(module: str, extra: str, feature: str) -> None:
    if find_spec(module) is None:
        raise CollegiumError(
            f"{feature} needs {module}. Install it with `pip install '.[{extra}]'` in Collegium's folder."
        )
