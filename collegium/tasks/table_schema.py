"""table.json: what a table task predicts, and how its columns were read, so that new rows are read alike."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field, ValidationError

from collegium.api.base import Model
from collegium.tasks.errors import TaskError
from collegium.tasks.numerals import Spelling

SCHEMA = "table.json"
PRELOAD = ("numpy", "sklearn.ensemble", "sklearn.feature_extraction")
Metric = Literal["auc", "accuracy", "f1", "mae", "rmse"]
REGRESSION = ("mae", "rmse")


class TableSchema(Model):
    target: str
    metric: Metric
    positive: str | None = None
    missing: list[str] = Field(default_factory=list)
    """Values that were emptied in every column, beside the usual ones in columns of numbers."""
    columns: dict[str, Spelling | Literal["text"]]
    """What `predict` is given, in order: text, or numbers that had this decimal sign in the first file."""


def read_schema(files: Mapping[str, bytes]) -> TableSchema | None:
    if SCHEMA not in files:
        return None
    try:
        return TableSchema.model_validate_json(files[SCHEMA])
    except ValidationError as error:
        cause = error.errors()[0]
        raise TaskError(
            f"{SCHEMA} is not as `collegium init --csv` writes it ({'.'.join(map(str, cause['loc']))}: "
            f"{cause['msg']}); make the task again"
        ) from None
