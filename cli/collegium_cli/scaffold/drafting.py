"""Has a model draft a task from a topic, and tries and repairs the draft in confinement."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from jinja2 import Environment, StrictUndefined

from collegium import tasks
from collegium.api.base import CollegiumError
from collegium.providers import Providers
from collegium.tasks.folder import MANIFESTS
from collegium.tasks.spec import read_spec
from collegium_agent import edits
from collegium_agent.errors import UnusableReply
from collegium_cli.local.machine import Machine
from collegium_cli.local.scoring import Scorer, scorer
from collegium_cli.output import figure, tell
from collegium_cli.scaffold.folder import require_room, write_files
from collegium_cli.scaffold.writer import Writer

ROUNDS = 4
MAX_TOPIC = 16_000
NAMES = ("task.yaml", "make_items.py", "evaluator.py", "solution.py")
_HERE = Path(__file__).parent
_READ_FIRST = (
    "Read evaluator.py before you run anything: a model wrote it, it has only been tried in confinement, "
    "and a campaign will trust it and run it unconfined. Check too that make_items.py gives right answers."
)


@dataclass(frozen=True)
class TaskDraft:
    files: dict[str, bytes]
    notices: list[str]
    trouble: str | None = None
    """Why it still does not work."""


def for_folder(
    folder: Path, topic: str, model: str, providers: Path | None, unconfined: bool, notices: list[str]
) -> dict[str, bytes]:
    """A working task's files. One that was paid for and does not work is left in the folder, to be mended."""
    require_room(folder, [*NAMES, "items.jsonl", MANIFESTS])
    made = draft(topic, model, Providers.read(providers).with_environment(), unconfined)
    if made.trouble:
        kept = f" Its files are in {folder}." if write_files(folder, made.files) else ""
        raise CollegiumError(
            f"{made.trouble}\n{' '.join(made.notices)}{kept} A stronger --model may do better."
        )
    notices += made.notices
    return made.files


def draft(topic: str, model: str, providers: Providers, unconfined: bool) -> TaskDraft:
    if not topic.strip() or len(topic) > MAX_TOPIC:
        raise CollegiumError(f"A topic needs some words, and {MAX_TOPIC:,} characters at the most.")
    if trouble := providers.obstacle(model, "default", budgeted=False):
        raise CollegiumError(trouble.message)
    template = Environment(undefined=StrictUndefined, trim_blocks=True).from_string(
        (_HERE / "draft.md.j2").read_text()
    )
    writer = Writer(model, providers)
    files: dict[str, str] = {}
    complaint = ""
    with (
        TemporaryDirectory() as out,
        scorer(Machine(private_data=Path(out), unconfined=unconfined), providers) as task_scorer,
    ):
        for number in range(1, ROUNDS + 1):
            tell(
                f"Draft {number - 1} did not work: {complaint}"
                if complaint
                else f"Asking {model} for a draft."
            )
            try:
                reply = writer.write(template.render(topic=topic, files=files, complaint=complaint))
                # A draft may be thrown away whole, so its files are not held against their successors.
                written = edits.apply(reply, dict.fromkeys(NAMES, ""), "", NAMES.__contains__)
                files |= {name: text for name, text in written.items() if text}
                task, score = _try(task_scorer, files, model, Path(out))
            except (UnusableReply, tasks.TaskError) as error:
                complaint = str(error)[:3000]
            else:
                return TaskDraft(
                    task, [f"The baseline scored {figure(score)} on ten items.", writer.cost(), _READ_FIRST]
                )
    unfinished = {name: text.encode() for name, text in files.items()}
    return TaskDraft(
        unfinished, [writer.cost()], f"No working draft in {ROUNDS} rounds. The last: {complaint}"
    )


def _try(task_scorer: Scorer, files: dict[str, str], model: str, out: Path) -> tuple[dict[str, bytes], float]:
    if missing := [name for name in NAMES if name not in files]:
        raise UnusableReply(f"There is no {' and no '.join(missing)}.")
    written = read_spec(files["task.yaml"].encode())
    settings = written.model_dump(include={"description", "metric", "direction"}) | {
        "items": {"file": "items.jsonl"}
    }
    code = {name: text.encode() for name, text in files.items() if name.endswith(".py")}
    trial = tasks.read_folder(_HERE / "trial") | {f"draft/{name}": content for name, content in code.items()}
    result = task_scorer.score(trial, subjectModel=model).result
    if result.score is None:
        raise UnusableReply(result.detail)
    items = "".join(json.dumps(item) + "\n" for item in json.loads((out / "items.json").read_text()))
    task = code | {
        "task.yaml": yaml.safe_dump(settings, sort_keys=False, allow_unicode=True).encode(),
        "items.jsonl": items.encode(),
    }
    tasks.load(task)
    return task, result.score
