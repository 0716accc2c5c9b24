"""Reads an Agent Laboratory YAML file as the specs of a lab and a campaign."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from collegium.api.base import CollegiumError, explain
from collegium.api.lab import LabSpec
from collegium.documents import read_documents

_STAGES = {
    "literature-review": "literature",
    "plan-formulation": "plan",
    "data-preparation": "data",
    "running-experiments": "experiments",
    "results-interpretation": "interpretation",
    "report-writing": "writing",
    "report-refinement": "refinement",
}
_PROVIDERS = {"claude": "anthropic", "deepseek": "deepseek", "gemini": "google"}
_SECRET_NAME = re.compile(r"key|token|secret", re.IGNORECASE)
_KEY = r"\bsk-[\w-]{12,}|\bAIza[\w-]{20,}|\bhf_\w{20,}"
_MODEL_NAME = re.compile(
    r"(?<![\w/.-])(?:(?:gpt-?\d|claude-\w|gemini-\d|deepseek-(?!api)\w)[\w.-]*(?<![.-])|o[134]-(?:mini|preview|pro))",
    re.IGNORECASE,
)
_SPELLINGS = {"gpt4o": "gpt-4o"} | dict.fromkeys(("gpt4omini", "gpt-4omini", "gpt4o-mini"), "gpt-4o-mini")
_ITS_HELPERS = {"query_gpt4omini": "gpt-4o-mini", "query_gpt4o": "gpt-4o"}
"""The functions that Agent Laboratory gives to an experiment's code, and the model that each calls."""
_Notes = Annotated[
    list[str], BeforeValidator(lambda notes: [notes] if isinstance(notes, str) else notes or [])
]


class _Settings(BaseModel):
    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"), extra="allow")

    research_topic: str = Field(min_length=1)
    llm_backend: str = "o3-mini"
    lit_review_backend: str | None = None
    language: str = "English"
    task_notes: dict[str, _Notes] = Field(default_factory=dict)
    num_papers_lit_review: int | None = None
    agentrxiv_papers: int | None = None
    num_papers_to_write: int = Field(default=1, ge=1)
    parallel_labs: bool = False
    num_parallel_labs: int = 1
    mlesolver_max_steps: int = 3
    papersolver_max_steps: int = 1
    copilot_mode: bool = False


@dataclass(frozen=True)
class Imported:
    topic: str
    goal: str
    lab: LabSpec
    papers: int
    notices: list[str]
    studied_models: list[str]
    """Those that the topic and the notes name, the most named first. `llm-backend` is only the agents'."""


def read(path: Path, model: str | None) -> Imported:
    documents = read_documents(path)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise CollegiumError(f"{path} is not an Agent Laboratory file: one mapping, with a `research-topic`.")
    given = {str(name): value for name, value in documents[0].items() if value is not None}
    secrets = {name: str(given.pop(name)) for name in list(given) if _SECRET_NAME.search(name)}
    try:
        settings = _Settings.model_validate(
            _scrub(given, [secret for secret in secrets.values() if len(secret) > 7])
        )
    except ValidationError as error:
        raise CollegiumError(f"{path}: {explain(error.errors())}") from None

    notes = {
        re.sub(r"[ _]", "-", name.lower()): "\n".join(lines) for name, lines in settings.task_notes.items()
    }
    stages: dict[str, dict[str, Any]] = {
        ours: {"name": ours, "instructions": notes.get(theirs, ""), "approval": settings.copilot_mode}
        for theirs, ours in _STAGES.items()
    }
    if settings.lit_review_backend not in (None, settings.llm_backend) and model is None:
        stages["literature"]["model"] = _model(settings.lit_review_backend or "")
    to_read = next(
        (n for n in (settings.agentrxiv_papers, settings.num_papers_lit_review) if n is not None), 5
    )
    labs = settings.num_parallel_labs if settings.parallel_labs else 1
    spec = {
        "workflow": "Laboratory",
        "model": model or _model(settings.llm_backend),
        "replicas": labs,
        "instructions": f"Write in {settings.language}." * (settings.language.lower() != "english"),
        "laboratory": {
            "papersToRead": to_read,
            "solverSteps": settings.mlesolver_max_steps,
            "revisions": settings.papersolver_max_steps,
            "stages": [
                stage
                for stage in stages.values()
                if len(stage) > 3 or stage["instructions"] or stage["approval"]
            ],
        },
    }
    lost = [*(settings.model_extra or {}), *(f"task-notes.{name}" for name in notes if name not in _STAGES)]
    if settings.num_papers_lit_review not in (None, to_read):
        lost.append("num-papers-lit-review (agentrxiv-papers sets papersToRead)")
    topic = "\n\n".join(filter(None, [settings.research_topic, notes.get("data-preparation")]))
    lab = LabSpec.parse(spec, f"{path}, as a ResearchLab")
    return Imported(
        topic,
        settings.research_topic.strip(),
        lab,
        labs * settings.num_papers_to_write,
        _notices(secrets, lost, bool(notes)),
        _models_named("\n".join([settings.research_topic, *notes.values()])),
    )


def subject_model(imported: Imported) -> tuple[str | None, str]:
    """The model for candidates to call, and a notice that says how it was chosen."""
    if not imported.studied_models:
        chosen, why = imported.lab.model, "the agents' own, since the file names no model to study"
    else:
        chosen, *others = imported.studied_models
        why = "which the file's topic and notes name"
        if others:
            why += f" most. They also name {', '.join(others)}"
    return chosen, f"Candidates will call {chosen}, {why}. For another, change subjectModel in campaign.yaml."


def _models_named(text: str) -> list[str]:
    names = [name.lower() for name in _MODEL_NAME.findall(text)]
    names = [_SPELLINGS.get(name, name) for name in names]
    names += [_ITS_HELPERS[word] for word in re.findall(r"\w+", text) if word in _ITS_HELPERS]
    return [_model(name) for name, _ in Counter(names).most_common()]


def _notices(secrets: dict[str, str], lost: list[str], has_notes: bool) -> list[str]:
    notices = []
    if secrets:
        notices.append(
            f"Not copied: {', '.join(secrets)}. Keys come from OPENAI_API_KEY or the providers file."
        )
    if lost:
        notices.append(f"Not carried over, for want of a counterpart: {', '.join(lost)}.")
    if has_notes:
        notices.append(
            "task-notes became the stages' instructions. Remove any that tell agents to download data, "
            "use a key or run an evaluation: the sandbox has no network, and the platform does the scoring."
        )
    return notices


def _model(backend: str) -> str:
    provider = next((name for prefix, name in _PROVIDERS.items() if backend.startswith(prefix)), "openai")
    return backend if "/" in backend else f"{provider}/{backend}"


def _scrub(value: Any, secrets: list[str]) -> Any:
    """People paste their key into notes too."""
    if isinstance(value, dict):
        return {name: _scrub(part, secrets) for name, part in value.items()}
    if isinstance(value, list):
        return [_scrub(part, secrets) for part in value]
    return (
        re.sub("|".join([*map(re.escape, secrets), _KEY]), "[key removed]", value)
        if isinstance(value, str)
        else value
    )
