"""What `collegium run` and `collegium eval` do, from Python or a notebook.

Each call runs the command in a process of its own. So it is safe beside a notebook's event loop and threads,
and interrupting it stops the campaign as Ctrl-C does: the same call resumes.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from pydantic import Field

from collegium.api.base import CollegiumError, Model
from collegium.api.campaign import Campaign
from collegium.api.lab import ResearchLab
from collegium.api.runs import Outcome
from collegium.api.scalars import Quantity
from collegium.api.status import Finding

AnyPath = str | os.PathLike[str]
Manifest = AnyPath | Campaign | ResearchLab | Mapping[str, Any]


class Evaluation(Model):
    """One solution's run on the development items."""

    outcome: Outcome
    score: float | None = None
    metrics: dict[str, float] = Field(default_factory=dict)
    broken: list[str] = Field(default_factory=list)
    """The task's constraints that it breaks."""
    detail: str = ""
    """What went wrong."""
    feedback: str = ""
    output: str = ""
    seconds: float
    usd: Quantity
    notices: list[str] = Field(default_factory=list)


@dataclass(frozen=True)
class Result:
    campaign: Campaign
    """As it ended, with its status."""
    finding: Finding
    solution: Path | None
    """The folder with the finalist's code. Only the finding's verdict says whether it is better."""


class NotCompleted(CollegiumError):
    """The campaign failed, is suspended, or waits for something to be mended."""

    def __init__(self, campaign: Campaign) -> None:
        stalled = campaign.status.holds("Stalled")
        why = f" {stalled.message}" if stalled else ""
        super().__init__(f"Campaign {campaign.metadata.name} is {campaign.status.phase}.{why}")
        self.campaign = campaign


def evaluate(
    task: AnyPath,
    solution: AnyPath | None = None,
    *,
    subject_model: str | None = None,
    providers: AnyPath | None = None,
    data: AnyPath | None = None,
    private_data: AnyPath | None = None,
    loopback: bool = False,
    allow_source: bool = False,
    unconfined: bool = False,
) -> Evaluation:
    """Scores a task's own solution, or another. A solution that fails is a result too: see `outcome`."""
    if solution and not Path(solution).exists():
        raise CollegiumError(f"There is no file or folder {solution}.")
    options = {
        "solution": solution,
        "subject-model": subject_model,
        "providers": providers,
        "data": data,
        "private-data": private_data,
        "loopback": loopback,
        "allow-source": allow_source,
        "unconfined": unconfined,
    }
    return Evaluation.model_validate(_command("eval", [task], options, quiet=True))


def run(
    *manifests: Manifest,
    task: AnyPath | None = None,
    state: AnyPath = ".collegium",
    providers: AnyPath | None = None,
    data: AnyPath | None = None,
    private_data: AnyPath | None = None,
    arxiv: bool = False,
    allow_source: bool = False,
    unconfined: bool = False,
    quiet: bool = False,
) -> Result:
    """Runs one campaign to its finding. Each manifest is a file, a resource, or a dict as in its YAML."""
    from collegium.manifests import read_manifests

    options = {
        "task": task,
        "state": state,
        "providers": providers,
        "data": data,
        "private-data": private_data,
        "arxiv": arxiv,
        "allow-source": allow_source,
        "unconfined": unconfined,
    }
    with TemporaryDirectory(prefix="collegium-") as folder:
        files = [_as_file(one, Path(folder, f"manifest-{n}.yaml")) for n, one in enumerate(manifests, 1)]
        count = len(read_manifests(files, {"builtin": "any"} if task else None).campaigns)
        if count != 1:
            raise CollegiumError(f"run() takes one Campaign with its labs, and was given {count}.")
        campaign = Campaign.model_validate(_command("run", files, options, quiet))
    finding = campaign.status.finding
    if finding is None or campaign.status.phase != "Completed":
        raise NotCompleted(campaign)
    solution = results_folder(Path(state), campaign) / "solution"
    return Result(campaign, finding, solution if finding.commit else None)


def results_folder(state: Path, campaign: Campaign) -> Path:
    return state / "results" / filename(campaign.metadata.name)


def filename(name: str) -> str:
    """A resource's name may be too long for a file's."""
    return name if len(name) <= 200 else f"{name[:180]}-{sha256(name.encode()).hexdigest()[:12]}"


def _as_file(manifest: Manifest, spare: Path) -> Path:
    if isinstance(manifest, str | os.PathLike):
        if Path(manifest, "task.yaml").exists():
            raise CollegiumError(f"{manifest} is a task. Give it as task=, and its manifests before that.")
        return Path(manifest)
    if not isinstance(manifest, Campaign | ResearchLab | Mapping):
        raise CollegiumError(
            f"A manifest is no {type(manifest).__name__}. Give each as an argument of its own."
        )
    document = manifest.to_json() if isinstance(manifest, Campaign | ResearchLab) else dict(manifest)
    spare.write_text(json.dumps(document, default=str, ensure_ascii=False), encoding="utf-8")
    return spare


def _command(name: str, arguments: Sequence[AnyPath], options: Mapping[str, object], quiet: bool) -> Any:
    """The JSON that it prints. If there is none, what it said is raised."""
    words = [sys.executable, "-P", "-m", "collegium_cli", name, "--json"]
    for option, value in options.items():
        if value:
            words.append(f"--{option}" if value is True else f"--{option}={value}")
    words += ["--", *(os.fspath(one) for one in arguments)]
    said: list[str] = []
    with (
        TemporaryFile() as document,
        subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=document, stderr=subprocess.PIPE, text=True
        ) as process,
    ):
        assert process.stderr
        try:
            for line in process.stderr:
                said = [*said[-19:], line]
                if not quiet:
                    print(line, end="", file=sys.stderr)
        except BaseException:
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
        process.wait()
        document.seek(0)
        printed = document.read()
    if not printed.strip():
        raise CollegiumError("".join(said).strip())
    return json.loads(printed)
