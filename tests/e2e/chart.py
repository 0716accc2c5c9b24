"""Renders the chart without installing it."""

import json
from typing import Any

import yaml

from tests.e2e.commands import run
from tests.e2e.installation import CHART


def template(*options: str, **values: Any) -> str:
    return run("helm", "template", "other", CHART, "--values=-", *options, stdin=json.dumps(values))


def rendered(kind: str, **values: Any) -> list[dict[str, Any]]:
    return [one for one in yaml.safe_load_all(template(**values)) if one and one["kind"] == kind]
