"""Gradient descent that goes on from its last step if its machine is taken away."""

import json
import os
import time
from pathlib import Path

RATE = 0.01
saved = Path(os.environ["CHECKPOINT"], "state.json")
state = json.loads(saved.read_text()) if saved.exists() else {"step": 0, "weight": 0.0}
print("Starting at step", state["step"])
while state["step"] < 40:
    time.sleep(0.25)
    state = {"step": state["step"] + 1, "weight": state["weight"] - RATE * 2 * (state["weight"] - 3)}
    # Written beside it and then renamed, since the run may be stopped at any moment.
    saved.with_suffix(".new").write_text(json.dumps(state))
    saved.with_suffix(".new").replace(saved)
    print("Step", state["step"])
Path("model.json").write_text(json.dumps(state))
print("loss:", (state["weight"] - 3) ** 2)
