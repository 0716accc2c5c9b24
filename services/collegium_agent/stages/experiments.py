"""The experiment solver: edit one of the top programs, repair it if it fails, and reflect on its result."""

from random import Random

from collegium.api.record import Contribution, Note
from collegium.client import Refused
from collegium.clipping import beginning, clip
from collegium_agent import repairs
from collegium_agent.errors import Interrupted
from collegium_agent.stages.context import StageContext
from collegium_agent.stages.notebook import PendingExperiment

ROLE = "ML engineer"
TOP_PROGRAMS = 2


def run(context: StageContext) -> str:
    notebook = context.notebook
    try:
        while notebook.attempt or notebook.steps < context.settings.solver_steps:
            if notebook.attempt:
                _submit(context, notebook.attempt)
            else:
                _edit(context)
            context.save()
    except (Refused, Interrupted) as stop:
        # If the budget runs out, the lab goes on to write up the results that it has.
        is_spent = isinstance(stop, Interrupted) or stop.reason == "NoExperimentsLeft"
        if not (is_spent and notebook.results):
            raise
    notebook.steps = 0
    notebook.attempt = None
    return "\n".join(f"{r.commit[:8]} {r.outcome} {r.score}: {r.description}" for r in notebook.results)


def _edit(context: StageContext) -> None:
    agent, notebook = context.agent, context.notebook
    to_beat = agent.signed_score(notebook.base.score)
    better = [result for result in notebook.results if agent.signed_score(result.score) > to_beat]
    top = context.ranked(better or [notebook.base])[:TOP_PROGRAMS]
    base = Random(f"{notebook.cycle}/{len(notebook.results)}").choice(top)
    edit = context.editor.edit(context.conversation, ROLE, "solve", context.code(base), base=base)
    if edit:
        submission = edit.submission([base.commit], notebook.brief)
        notebook.attempt = PendingExperiment(submission=submission, base=base.commit)


def _submit(context: StageContext, attempt: PendingExperiment) -> None:
    agent, notebook = context.agent, context.notebook
    try:
        result = agent.submit(attempt.submission, attempt.key, notebook.brief.parents)
    except Refused as refusal:
        if refusal.status not in (413, 422):
            raise
        context.editor.note_refused(refusal)
        notebook.attempt = None
        # The later stages need a result, so a refusal uses up a step only once there is one.
        if notebook.results:
            notebook.steps += 1
        return
    context.editor.note_accepted()
    if all(result.commit != earlier.commit for earlier in notebook.results):
        notebook.results.append(result.model_copy(update={"output": clip(result.output, 2000)}))
    may_repair = repairs.has_failed(result) and attempt.repairs < repairs.REPAIRS
    repair = _repair(context, attempt, result) if may_repair else None
    if repair is None:
        reflection = beginning(context.say(ROLE, "reflect", result=result), 1500)
        agent.archive.note(agent.uid, Note(parents=[result.commit], text=reflection), attempt.key)
        notebook.reflections.append(reflection)
        notebook.steps += 1
    notebook.attempt = repair


def _repair(
    context: StageContext, attempt: PendingExperiment, failure: Contribution
) -> PendingExperiment | None:
    agent, broken = context.agent, attempt.submission
    base = agent.archive.solution(agent.uid, attempt.base)
    try:
        mended = repairs.repair(
            context.editor, context.conversation, ROLE, failure, broken.files, base, attempt.repairs
        )
    except repairs.MethodRemoved:
        note = Note(parents=[failure.commit], text=repairs.METHOD_REMOVED_NOTE)
        agent.archive.note(agent.uid, note, f"{attempt.key}-gutted")
        context.notebook.reflections.append(f"{broken.description}: {repairs.METHOD_REMOVED_NOTE}")
        return None
    if mended is None:
        return None
    edit, used = mended
    submission = edit.submission([failure.commit, attempt.base], context.notebook.brief)
    return PendingExperiment(submission=submission, base=attempt.base, repairs=used)
