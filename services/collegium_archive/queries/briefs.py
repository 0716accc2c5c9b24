"""What an agent is told: its assignment once, and a brief each turn."""

import json
from dataclasses import dataclass
from random import Random

from collegium.api.agents import Assignment, Brief, PublicFile
from collegium.api.plan import Agent
from collegium.clipping import beginning
from collegium.decisions import mutation
from collegium.decisions.lifecycle.state import CampaignState
from collegium.decisions.refusals import Conflict
from collegium.decisions.strategies import STRATEGIES
from collegium.providers import Providers
from collegium_archive.queries.agent_view import AgentView
from collegium_archive.queries.circumstances import Circumstances
from collegium_archive.stores.blobs import BlobStore
from collegium_archive.stores.checkpoints import CheckpointStore
from collegium_archive.stores.record.store import RecordStore
from collegium_archive.stores.tasks import TaskStore

PREVIEW_BYTES = 4000
_WITHOUT_TEXTS = {"output": "", "feedback": "", "detail": "", "metrics": {}}
"""Mutate learns its step sizes from many results, and reads only what changed and what that gained."""


@dataclass(frozen=True)
class BriefQuery:
    record: RecordStore
    tasks: TaskStore
    blobs: BlobStore
    checkpoints: CheckpointStore
    circumstances: Circumstances
    providers: Providers

    def assignment(self, campaign: CampaignState, agent: Agent) -> Assignment:
        if campaign.packages is None:
            raise Conflict("NotSearching", "The baseline has not been scored yet.")
        task, providers = self.tasks.of(campaign), self.providers
        models = [
            model for model in agent.spec.models if not providers.obstacle(model, campaign.namespace, False)
        ]
        return Assignment(
            agent=agent,
            seed=campaign.spec.seed,
            rules=task.rules,
            task=campaign.task or "",
            namespace=campaign.namespace,
            baseline=self.record.view(campaign.uid).baseline(),
            public={path: _preview(content) for path, content in task.public.items()},
            packages=json.loads(self.blobs.get(campaign.packages)),
            subject_model=campaign.spec.subject_model,
            context_windows={model: providers.context_window(model) for model in models},
            apis={model: providers.apis(model)[0] for model in models},
            item_count=len(task.development),
            detectable=campaign.detectable,
            checkpoint=self.checkpoints.find(campaign.uid, agent.name),
        )

    def brief(self, campaign: CampaignState, agent: Agent) -> Brief | None:
        """The strategy's choice, with all that the agent needs to act on it. None if it should wait."""
        turn = campaign.entry(agent.name).turn
        rng = Random(f"{campaign.spec.seed}/{agent.name}/{turn}")
        view = AgentView(self.record, campaign, agent)
        chosen = STRATEGIES[campaign.spec.strategy].brief(view, agent, rng)
        if chosen.action == "Wait":
            return None
        fields = {
            "goal": campaign.spec.goal,
            "turn": turn,
            "files": self.record.solution(campaign, chosen.base.commit) if chosen.base else {},
            "history": [past.model_copy(update={"output": ""}) for past in chosen.history],
        }
        if agent.spec.has_words:
            fields |= self.circumstances.of(campaign, view, chosen, rng)
        elif chosen.history:
            results = view.recent(mutation.MEMORY, ("result",))
            fields["history"] = [result.model_copy(update=_WITHOUT_TEXTS) for result in results]
        return chosen.model_copy(update=fields)


def _preview(content: bytes) -> PublicFile:
    start = content[: 2 * PREVIEW_BYTES]
    text = "" if b"\0" in start else start.decode(errors="replace")
    return PublicFile(size=len(content), beginning=beginning(text, PREVIEW_BYTES))
