import json
import os
from pathlib import Path
from typing import Any


def evaluate(candidate: Any, item: None) -> float:
    score, items = candidate.try_draft()
    Path(os.environ["PRIVATE_DATA"], "items.json").write_text(json.dumps(items))
    return float(score)
