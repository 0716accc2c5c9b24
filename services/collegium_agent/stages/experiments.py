"""The experiment solver: edit one of the top programs, repair it if it fails, and reflect on its result."""

from random import Random

from collegium.api.record import Contribution, Note
from collegium.client import Refused
from collegium.decisions.repairs import is_gutted
from collegium_agent.errors import Interrupted
from collegium_agent.stages.bench import Bench
from collegium_agent.stages.notebook import Attempt

ROLE = "ML engineer"
TOP_PROGRAMS = 2
REPAIRS = 2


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
        bench.editor.note_useless(str(refusal))
        notebook.attempt = None
        notebook.steps += bool(notebook.results)
        return
    bench.editor.note_accepted()
    if all(result.commit != earlier.commit for earlier in notebook.results):
        notebook.results.append(result.model_copy(update={"output": result.output[-2000:]}))
    failed = result.outcome in ("crashed", "invalid", "timeout")
    repair = _repair(bench, attempt, result) if failed and attempt.repairs < REPAIRS else None
    if repair is None:
        reflection = bench.say(ROLE, "reflect", result=result)[:1500]
        desk.archive.note(desk.uid, Note(parents=[result.commit], text=reflection), attempt.key)
        notebook.reflections.append(reflection)
        notebook.steps += 1
    notebook.attempt = repair


def _repair(bench: Bench, attempt: Attempt, failure: Contribution) -> Attempt | None:
    """A repair that removes the method is not run: its score would be credited to an idea never tried."""
    broken, parent = attempt.submission, attempt.base
    base = bench.desk.archive.solution(bench.desk.uid, parent)
    gutted = False
    for repairs in range(attempt.repairs + 1, REPAIRS + 1):
        edit = bench.editor.edit(
            bench.conversation, ROLE, "repair", broken.files, failure=failure, gutted=gutted
        )
        if edit is None:
            return None
        gutted = is_gutted(base, broken.files, edit.files)
        if not gutted:
            description = f"Repaired: {broken.description.removeprefix('Repaired: ')}"
            submission = edit.submission([failure.commit, parent], bench.notebook.brief, description)
            return Attempt(submission=submission, base=parent, repairs=repairs)
    text = "The repair of this run removed its method instead of mending it, so the method remains untested."
    bench.desk.archive.note(
        bench.desk.uid, Note(parents=[failure.commit], text=text), f"{attempt.key}-gutted"
    )
    bench.notebook.reflections.append(f"{broken.description}: {text}")
    return None
