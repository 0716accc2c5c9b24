"""The built-in tasks' data, made from installed packages so that our wheel ships no labels."""

import json

from collegium.tasks.split import content_hash, position
from collegium.tasks.table import Table, table_files


def digits() -> dict[str, bytes]:
    from sklearn.datasets import load_digits

    train, items = [], []
    for image, digit in zip(*load_digits(return_X_y=True), strict=True):
        pixels = [int(value) for value in image]
        if position(content_hash(pixels), "public") < 0.4:
            train.append(",".join(map(str, [*pixels, int(digit)])))
        else:
            items.append(json.dumps({"pixels": pixels, "digit": int(digit)}, separators=(",", ":")))
    header = ",".join([*(f"pixel{index}" for index in range(64)), "digit"])
    return {"train.csv": _lines([header, *train]), "items.jsonl": _lines(items)}


def breast_cancer() -> dict[str, bytes]:
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    rows = [
        dict(zip(map(str, data.feature_names), map(str, values), strict=True))
        | {"diagnosis": str(data.target_names[label])}
        for values, label in zip(data.data.tolist(), data.target, strict=True)
    ]
    table = Table("breast-cancer", rows, target="diagnosis", metric="auc", positive="malignant")
    return table_files(table, public=0.3, notices=[])


def python_reference() -> dict[str, bytes]:
    from pydoc_data.topics import topics

    # Topics quote one another, and a paragraph seen in training would flatter the validation score.
    paragraphs = dict.fromkeys(part for name in sorted(topics) for part in topics[name].split("\n\n"))
    parts: dict[str, list[str]] = {"train.txt": [], "validation.txt": []}
    for paragraph in paragraphs:
        is_held_out = position(content_hash(paragraph.split()), "public") < 0.1
        parts["validation.txt" if is_held_out else "train.txt"].append(f"{paragraph}\n")
    return {name: _lines(lines) for name, lines in parts.items()}


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
