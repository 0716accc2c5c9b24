"""The built-in tasks' data, made from installed packages so that our wheel ships no labels."""

import json

from collegium.tasks.split import content_hash, position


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


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
