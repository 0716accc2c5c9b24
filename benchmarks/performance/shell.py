"""What an agent's workspace adds to a command."""

import subprocess
from collections.abc import Iterator
from contextlib import closing

from benchmarks.performance.rows import Row, duration, medians
from tests.sandbox.test_workspace import opened

COMMANDS = {"`true`": "true", "`python -c pass`": "python -c pass"}
TARGET_SECONDS = 0.02


def measure() -> Iterator[Row]:
    with closing(opened()) as workspace:
        path = workspace.shell("echo $PATH", 10).splitlines()[0]
        for name, command in COMMANDS.items():
            ours, bare = medians(
                101,
                [
                    lambda command=command: workspace.shell(command, 10),
                    lambda command=command: subprocess.run(
                        ["bash", "-c", command], env={"PATH": path}, check=True
                    ),
                ],
            )
            added = ours - bare
            yield Row(
                f"The command {name} in a workspace",
                duration(ours),
                f"run bare: {duration(bare)}",
                f"+{duration(added)}",
                f"under +{duration(TARGET_SECONDS)}",
                added < TARGET_SECONDS,
            )
