"""The experiment solver: edit one of the top programs, repair it if it fails, and reflect on its result."""

from random import Random

from collegium.api.record import Contribution, Note
from collegium.client import Refused
from collegium.clipping import beginning, clip
from collegium_agent import repairs
from collegium_agent.errors import Interrupted
from collegium_agent.stages.bench import Bench
from collegium_agent.stages.notebook import Attempt

ROLE = "ML engineer"
TOP_PROGRAMS = 2


def run(bench: Bench) -> str:
    notebook = bench.notebook
    try:
        while notebook.attempt or notebook.steps < bench.settings.solver_steps:
            if notebook.attempt:
                _judge(bench, notebook.attempt)
            else:
                _edit(bench)
            bench.save()
    except (Refused, Interrupted) as stop:
        # With no experiments left, those that were made still deserve their paper.
        is_spent = isinstance(stop, Interrupted) or stop.reason == "NoExperimentsLeft"
        if not (is_spent and notebook.results):
            raise
    notebook.steps, notebook.attempt = 0, None
    return "\n".join(f"{r.commit[:8]} {r.outcome} {r.score}: {r.description}" for r in notebook.results)


def _edit(bench: Bench) -> None:
    notebook, merit = bench.notebook, bench.desk.merit
    kept = [result for result in notebook.results if merit(result.score) > merit(notebook.base.score)]
    top = bench.ranked(kept or [notebook.base])[:TOP_PROGRAMS]
    base = Random(f"{notebook.cycle}/{len(notebook.results)}").choice(top)
    if edit := bench.editor.edit(bench.conversation, ROLE, "solve", bench.code(base), base=base):
        notebook.attempt = Attempt(
            submission=edit.submission([base.commit], notebook.brief), base=base.commit
        )


def _judge(bench: Bench, attempt: Attempt) -> None:
    desk, notebook = bench.desk, bench.notebook
    try:
        result = desk.submit(attempt.submission, attempt.key, notebook.brief.parents)
    except Refused as refusal:
        if refusal.status not in (413, 422):
            raise
        bench.editor.note_refused(refusal)
        notebook.attempt = None
        notebook.steps += bool(notebook.results)
        return
    bench.editor.note_accepted()
    if all(result.commit != earlier.commit for earlier in notebook.results):
        notebook.results.append(result.model_copy(update={"output": clip(result.output, 2000)}))
    may_repair = repairs.has_failed(result) and attempt.repairs < repairs.REPAIRS
    repair = _repair(bench, attempt, result) if may_repair else None
    if repair is None:
        reflection = beginning(bench.say(ROLE, "reflect", result=result), 1500)
        desk.archive.note(desk.uid, Note(parents=[result.commit], text=reflection), attempt.key)
        notebook.reflections.append(reflection)
        notebook.steps += 1
    notebook.attempt = repair


def _repair(bench: Bench, attempt: Attempt, failure: Contribution) -> Attempt | None:
    desk, broken = bench.desk, attempt.submission
    base = desk.archive.solution(desk.uid, attempt.base)
    try:
        mended = repairs.repair(
            bench.editor, bench.conversation, ROLE, failure, broken.files, base, attempt.repairs
        )
    except repairs.Gutted:
        desk.archive.note(
            desk.uid, Note(parents=[failure.commit], text=repairs.GUTTED), f"{attempt.key}-gutted"
        )
        bench.notebook.reflections.append(f"{broken.description}: {repairs.GUTTED}")
        return None
    if mended is None:
        return None
    edit, used = mended
    submission = edit.submission([failure.commit, attempt.base], bench.notebook.brief)
    return Attempt(submission=submission, base=attempt.base, repairs=used)
