"""The experiment solver: take the plan's next step, repair it if it fails, and reflect on its result.

Each step builds on the last one that scored, better or not, since a plan's changes may pay only together.
"""

from collections.abc import Sequence
from functools import partial

from collegium.api.record import Contribution, Note, Receipt, Submission
from collegium.client import Refused
from collegium.clipping import beginning, clip
from collegium_agent import repairs
from collegium_agent.episodes.episode import Episode, can_use_tools
from collegium_agent.errors import Interrupted
from collegium_agent.stages.context import StageContext
from collegium_agent.stages.notebook import PendingExperiment

ROLE = "ML engineer"


def run(context: StageContext) -> str:
    notebook = context.notebook
    try:
        while notebook.attempt or notebook.steps < context.settings.solver_steps:
            if notebook.attempt:
                _submit(context, notebook.attempt)
            else:
                _step(context)
            context.save()
    except (Refused, Interrupted) as stop:
        # If the budget runs out, the lab goes on to write up the results that it has.
        is_spent = isinstance(stop, Interrupted) or stop.reason == "NoExperimentsLeft"
        if not (is_spent and notebook.results):
            raise
    notebook.steps = 0
    notebook.attempt = None
    return "\n".join(f"{r.commit[:8]} {r.outcome} {r.score}: {r.description}" for r in notebook.results)


def _step(context: StageContext) -> None:
    agent, notebook, conversation = context.agent, context.notebook, context.conversation
    if agent.archive.news(agent.uid).is_over:
        raise Interrupted("The search takes no more experiments.")
    base = next((result for result in reversed(notebook.results) if result.score is not None), notebook.base)
    files, parents = context.code(base), [base.commit]
    if can_use_tools(agent, conversation):
        episode = Episode(
            agent, conversation, notebook.brief, base, files, partial(_send, context), _ends_a_step
        )
        edit = context.editor.edit_with_tools(episode, ROLE, "solve", base=base)
        parents = episode.parents
        if edit is None and (episode.has_used_tools or episode.lesson):
            _end_episode(context, episode)
    else:
        edit = context.editor.edit(conversation, ROLE, "solve", files, base=base)
    if edit:
        notebook.attempt = PendingExperiment(
            submission=edit.submission(parents, notebook.brief), base=parents[0]
        )


def _ends_a_step(results: Sequence[Contribution]) -> bool:
    return len(results) > repairs.REPAIRS or any(result.score is not None for result in results)


def _send(context: StageContext, submission: Submission) -> Receipt:
    """For the submit tool. If the agent is killed meanwhile, the next one finds the attempt and goes on."""
    notebook = context.notebook
    notebook.attempt = attempt = PendingExperiment(submission=submission, base=submission.parents[0])
    context.save()
    try:
        receipt = context.agent.send(submission, attempt.key, notebook.brief.parents)
    finally:
        notebook.attempt = None
    if receipt.contribution:
        _keep(context, receipt.contribution)
        context.save()
    return receipt


def _end_episode(context: StageContext, episode: Episode) -> None:
    if not context.notebook.results:
        # The later stages need a result, so this uses up no step.
        context.editor.note_refused("The episode ended with nothing submitted.")
        return
    about = episode.results[-1] if episode.results else episode.base
    _end_step(context, about, episode.lesson, episode.id)


def _keep(context: StageContext, result: Contribution) -> None:
    results = context.notebook.results
    if all(result.commit != earlier.commit for earlier in results):
        results.append(result.model_copy(update={"output": clip(result.output, 2000)}))


def _end_step(context: StageContext, result: Contribution, reflection: str, key: str) -> None:
    agent, notebook = context.agent, context.notebook
    if text := beginning(reflection, 1500):
        agent.archive.note(agent.uid, Note(parents=[result.commit], text=text), key)
        notebook.reflections.append(text)
    notebook.steps += 1


def _submit(context: StageContext, attempt: PendingExperiment) -> None:
    agent, notebook = context.agent, context.notebook
    try:
        result = agent.submit(attempt.submission, attempt.key, notebook.brief.parents)
    except Refused as refusal:
        if refusal.status not in (413, 422):
            raise
        context.editor.note_refused(str(refusal))
        notebook.attempt = None
        # The later stages need a result, so a refusal uses up a step only once there is one.
        if notebook.results:
            notebook.steps += 1
        return
    context.editor.note_accepted()
    _keep(context, result)
    may_repair = repairs.has_failed(result) and attempt.repairs < repairs.REPAIRS
    repair = _repair(context, attempt, result) if may_repair else None
    if repair is None:
        _end_step(context, result, context.say(ROLE, "reflect", result=result), attempt.key)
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
