"""Seven stages that end in a reviewed paper, after Agent Laboratory."""

import logging
from itertools import pairwise

from collegium.api.agents import Brief
from collegium.api.approvals import ApprovalRequest
from collegium.api.lab import StageName
from collegium_agent.context import AgentContext
from collegium_agent.editor import Editor
from collegium_agent.errors import Interrupted
from collegium_agent.stages import STAGES
from collegium_agent.stages.context import StageContext
from collegium_agent.stages.notebook import Notebook
from collegium_agent.workflows import Workflow

log = logging.getLogger(__name__)


class LaboratoryWorkflow(Workflow):
    def __init__(self, agent: AgentContext) -> None:
        self._agent = agent
        self._editor = Editor(agent)
        self._notebook = agent.saved(Notebook)
        self._unread_advice: list[str] = []
        """What came with the approval of a cycle's last stage. The next cycle gets it."""

    def has_unfinished_work(self) -> bool:
        return self._notebook is not None

    def begin(self, brief: Brief) -> None:
        assert brief.base
        unread = [one.model_copy(update={"files": {}}) for one in brief.inspirations]
        self._notebook = Notebook(
            brief=brief.model_copy(update={"files": {}, "leader": None, "inspirations": unread}),
            base=brief.base,
            advice=self._unread_advice,
        )
        self._notebook.turn_to(self._notebook.stage, "")
        self._unread_advice = []
        self.resume()

    def resume(self) -> None:
        agent, notebook = self._agent, self._notebook
        assert notebook
        try:
            while following := self._run_stage(notebook):
                notebook.turn_to(*following)
        except Interrupted:
            # If the budget runs out during review, the paper is still published, unless it needs approval.
            if notebook.stage != "refinement" or agent.lab.laboratory.stage("refinement").approval:
                raise
        paper = agent.archive.publish(agent.uid, notebook.draft(), notebook.cycle)
        log.info("Published paper %d: %s", paper.id, paper.title)
        self._notebook = None

    def _run_stage(self, notebook: Notebook) -> tuple[StageName, str] | None:
        """Returns the stage that comes next, with the notes for its prompts. None after the last stage."""
        agent, stage = self._agent, notebook.stage
        if notebook.finished_work is None:
            log.info("Stage: %s", stage)
            agent.save(stage, notebook)
            context = StageContext(agent, self._editor, notebook)
            notebook.finished_work = STAGES[stage](context)
            notebook.passes += 1
            agent.save(stage, notebook)
        if notebook.back_to:
            notebook.revisions += 1
            return notebook.back_to, f"The reviewers said:\n{notebook.finished_work}"
        following = dict(pairwise(STAGES)).get(stage)
        if agent.lab.laboratory.stage(stage).approval:
            request = ApprovalRequest(stage=stage, work=notebook.finished_work[:200_000])
            decision = agent.archive.ask_approval(agent.uid, request, f"{notebook.cycle}-{notebook.passes}")
            if not decision.approved:
                again: StageName = "writing" if stage == "refinement" else stage
                return again, f"Your supervisor sent this work back:\n{decision.notes}"
            if decision.notes.strip():
                advice = notebook.advice if following else self._unread_advice
                advice.append(f"Your supervisor approved the {stage} stage, and added:\n{decision.notes}")
        return (following, "") if following else None
