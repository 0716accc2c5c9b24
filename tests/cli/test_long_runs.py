"""Checkpoints, large outputs, and what compilers cache."""

import hashlib
import re
from pathlib import Path

import psutil

from collegium import tasks
from tests.support import dial
from tests.support.provider import ScriptedProvider
from tests.support.workspace import MODEL, children, eventually

EXAMPLE = tasks.read_folder(Path(__file__).parents[2] / "examples/long-run")
MIB = 2**20


def test_a_run_goes_on_from_its_checkpoint_when_its_sandbox_is_taken_away(workspace):
    workspace.describe({"workflow": "Mutate", "replicas": 0}, EXAMPLE)
    with workspace.started() as process:
        saved = eventually(lambda: next(workspace.state.path.glob("checkpoints/*/*/state.json"), None))
        eventually(lambda: re.search(r'"step": \d\d', saved.read_text()))
        children(process, "collegium_referee")[0].kill()
        eventually(lambda: workspace.status().baseline)
        assert int(re.match(r"Starting at step (\d+)", workspace.contributions()[0].output)[1]) >= 10
        eventually(lambda: not saved.parent.exists())


def most_memory(workspace, *arguments):
    """The most that any one of a command's processes held, less the one that embeds."""
    most = 0
    with workspace.started(*arguments) as process:
        while process.poll() is None:
            try:
                for one in (process, *process.children(recursive=True)):
                    if "multiprocessing" not in " ".join(one.cmdline()):
                        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{one.pid}/status").read_text())
                        most = max(most, int(peak[1]) * 1024 if peak else 0)
                process.wait(0.05)
            except (psutil.Error, OSError):
                continue
        assert process.returncode == 0, (workspace.folder / "stderr.txt").read_text()
    return most


def leaving(code):
    """A task whose finalist runs `code` as it is imported."""
    settings = {"task.yaml": dial.FILES["task.yaml"].replace("20s", "5m") + "outputs: ['*.bin']\n"}
    reply = f"Idea: Raise it\n```python\n{code}\n{dial.solution(70)}```"
    return dial.FILES | settings, lambda _: reply


def test_an_output_larger_than_any_process_is_kept_exported_and_backed_up(workspace):
    size = 400
    task, script = leaving(
        f"with open('model.bin', 'wb') as f:\n    for n in range({size}): f.write(bytes([n % 256]) * {MIB})"
    )
    with ScriptedProvider(script) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, task, budget={"experiments": 1})
        peaks = [most_memory(workspace, *workspace.run_arguments)]
    peaks.append(most_memory(workspace, "backup", "all.tar"))
    peaks.append(most_memory(workspace, "restore", "all.tar", "--state", "restored"))
    peaks.append(most_memory(workspace, "export", "--state", "restored", "--output", "home"))
    assert max(peaks) < size * MIB
    expected = hashlib.sha256()
    for number in range(size):
        expected.update(bytes([number % 256]) * MIB)
    with (workspace.folder / "home/outputs/model.bin").open("rb") as file:
        assert hashlib.file_digest(file, "sha256").digest() == expected.digest()


def test_outputs_that_are_not_kept_are_told_of_without_their_names(workspace):
    task, script = leaving("for n in range(205): open(f'secret{n}.bin', 'w').close()")
    with ScriptedProvider(script) as provider:
        workspace.use(provider)
        workspace.describe({"model": MODEL}, task, budget={"experiments": 1})
        (notice,) = workspace.run().notices
    assert (
        notice
        == "Not all of a finalist's outputs were kept: a run keeps at most 200 files; pack them into one."
    )
    assert len(list(workspace.state.path.glob("results/trial/outputs/*"))) == 200


def test_every_run_starts_with_the_baselines_compiled_code_and_no_other_runs(workspace):
    compiling = (
        "import json, os, pathlib\n"
        "cache = pathlib.Path(os.environ['TRITON_CACHE_DIR'])\ncache.mkdir(parents=True, exist_ok=True)\n"
        "print([pathlib.Path(json.loads(path.read_text())).exists() for path in cache.iterdir()])\n"
        "own = cache / (os.urandom(4).hex() + '.json')\nown.write_text(json.dumps(str(own)))\n"
    )
    levels = iter([20, 30])
    with ScriptedProvider(
        lambda _: f"Idea: Up\n```python\n{compiling}{dial.solution(next(levels))}```"
    ) as provider:
        workspace.use(provider)
        task = dial.FILES | {"solution.py": compiling + dial.SOLUTION}
        workspace.describe({"model": MODEL}, task, budget={"experiments": 2}, sandbox={"parallelism": 2})
        workspace.run()
    assert [one.output for one in workspace.contributions() if one.outcome] == [
        "[]\n",
        "[True]\n",
        "[True]\n",
    ]
