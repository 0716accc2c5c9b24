"""A task that is a whole repository: thirty files in nested folders, trained by two-process torchrun.

It fits a line to $DATA/points.csv (`DATA`). The learning rate in `SETTINGS` is too low, and `BETTER` mends
it. It prints `val_loss`, and leaves `OUTPUT`. With torchrun it needs `network: Loopback`.
"""

from pathlib import Path

from tests.tasks.folders import write

DATA = {"points.csv": "".join(f"{n / 20 - 1},{3 * (n / 20 - 1) + 0.5}\n" for n in range(40))}
SETTINGS = "src/fit/config/optimiser.py"
BETTER = "LEARNING_RATE = 0.3\n"
OUTPUT = "runs/latest/weights.json"

_TASK = f"""\
description: Fit a line to the points in $DATA/points.csv.
metric: validation loss
direction: minimize
solution: [{SETTINGS}, "src/fit/model/**/*.py"]
command: PYTHONPATH=src {{launcher}} scripts/train.py
score: 'val_loss:\\s*(\\S+)'
timeout: 4m
outputs: [runs/**/*.json]
"""
_FILES = {
    ".gitignore": "runs/\n*.ckpt\n",
    "README.md": "# Fit\n",
    "docs/design/notes.md": "Each process takes every other point, and gradients are averaged.\n",
    "scripts/train.py": """\
import json
from pathlib import Path

from fit.data.points import load
from fit.model.loss import loss
from fit.training.distributed import RANK, WORLD, group
from fit.training.loop import train

points = load()
with group():
    weights = train(points[:32][RANK::WORLD])
if RANK == 0:
    Path("runs/latest").mkdir(parents=True)
    Path("runs/latest/weights.json").write_text(json.dumps({"weights": weights, "processes": WORLD}))
    print(f"processes: {WORLD}")
    print(f"val_loss: {loss(weights, points[32:]):.9f}")
""",
    SETTINGS: "LEARNING_RATE = 0.01\n",
    "src/fit/config/schedule.py": "STEPS = 20\n",
    "src/fit/data/points.py": """\
import os
from pathlib import Path


def load():
    lines = Path(os.environ["DATA"], "points.csv").read_text().splitlines()
    return [tuple(map(float, line.split(","))) for line in lines]
""",
    "src/fit/model/layers/linear.py": "def predict(weights, x):\n    return weights[0] * x + weights[1]\n",
    "src/fit/model/loss.py": """\
from fit.model.layers.linear import predict


def loss(weights, points):
    return sum((predict(weights, x) - y) ** 2 for x, y in points) / len(points)


def gradient(weights, points):
    errors = [(2 * (predict(weights, x) - y) / len(points), x) for x, y in points]
    return [sum(error * x for error, x in errors), sum(error for error, _ in errors)]
""",
    "src/fit/training/distributed.py": """\
import os
from contextlib import contextmanager

RANK, WORLD = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
if WORLD > 1:
    import torch.distributed


@contextmanager
def group():
    if WORLD > 1:
        torch.distributed.init_process_group("gloo")
    yield
    if WORLD > 1:
        torch.distributed.destroy_process_group()


def average(values):
    if WORLD == 1:
        return values
    total = torch.tensor(values, dtype=torch.float64)
    torch.distributed.all_reduce(total)
    return (total / WORLD).tolist()
""",
    "src/fit/training/loop.py": """\
from fit.config.optimiser import LEARNING_RATE
from fit.config.schedule import STEPS
from fit.model.loss import gradient
from fit.training.distributed import average


def train(points):
    weights = [0.0, 0.0]
    for _ in range(STEPS):
        slopes = average(gradient(weights, points))
        weights = [weight - LEARNING_RATE * slope for weight, slope in zip(weights, slopes)]
    return weights
""",
}
_PACKAGES = ["", "config/", "data/", "model/", "model/layers/", "training/"]


def write_repository(folder: Path, torchrun: bool = True) -> Path:
    """Without torchrun, one plain process computes the same score in a fraction of the time."""
    launcher = "torchrun --standalone --local-addr 127.0.0.1 --nproc-per-node 2" if torchrun else "python"
    return write(
        folder,
        _FILES
        | {"task.yaml": _TASK.format(launcher=launcher), "old.ckpt": "ignored by Git"}
        | {f"src/fit/{package}__init__.py": "" for package in _PACKAGES}
        | {f"experiments/{n // 4}/sweep-{n}.yaml": f"steps: {n}\n" for n in range(12)},
    )
