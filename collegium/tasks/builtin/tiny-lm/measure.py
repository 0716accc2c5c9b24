"""Trains model.py for a fixed time, and prints its validation bits per byte."""

import argparse
import math
import os
import time
from pathlib import Path

import torch
from model import Trainer

WINDOW = 128


def read(name: str, device: str) -> torch.Tensor:
    """The file at $DATA if it is there, so that a larger corpus can stand in for the task's own."""
    larger = Path(os.environ.get("DATA", "."), name)
    content = (larger if larger.is_file() else Path(name)).read_bytes()
    return torch.frombuffer(bytearray(content), dtype=torch.uint8).long().to(device)


@torch.no_grad()
def bits_per_byte(model: torch.nn.Module, text: torch.Tensor) -> float:
    model.eval()
    windows = text.unfold(0, WINDOW + 1, WINDOW)
    half = WINDOW // 2
    seen = windows[:8, :-1]
    altered = torch.cat([seen[:, :half], 255 - seen[:, half:]], dim=1)
    if not torch.allclose(model(seen)[:, :half], model(altered)[:, :half], atol=1e-3, equal_nan=True):
        raise SystemExit("the model's predictions depend on later bytes; mask them")
    nats = 0.0
    for batch in windows.split(64):
        logits = model(batch[:, :-1]).float().transpose(1, 2)
        nats += torch.nn.functional.cross_entropy(logits, batch[:, 1:], reduction="sum").item()
    return nats / math.log(2) / (len(windows) * WINDOW)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=float, required=True)
    seconds = parser.parse_args().seconds
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(int(os.environ.get("SEED", "0")))
    trainer = Trainer(read("train.txt", device))
    trainer.step(0.0)  # the first step loads kernels, which is not training
    start, steps = time.monotonic(), 1
    while (elapsed := time.monotonic() - start) < seconds:
        trainer.step(elapsed / seconds)
        if device == "cuda":
            torch.cuda.synchronize()
        steps += 1
    torch.save(trainer.model.state_dict(), "model.pt")
    print(f"device: {device}, steps: {steps}")
    print(f"val_bpb: {bits_per_byte(trainer.model, read('validation.txt', device)):.5f}")


if __name__ == "__main__":
    main()
