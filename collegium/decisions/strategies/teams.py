"""Teams form around hypotheses, and a proposal needs a peer's critique, as in AutoScientists."""

from collections import Counter
from datetime import timedelta
from random import Random
from typing import Any

from collegium.api.agents import Brief
from collegium.api.base import Reason
from collegium.api.plan import Agent
from collegium.api.record import PROPOSAL, Contribution, Submission
from collegium.decisions.strategies import hypotheses
from collegium.decisions.strategies.greedy import Greedy
from collegium.decisions.strategies.protocol import HISTORY, Conclusion, Record, Strategy

TEAM_SIZE = 2
MOST_TEAMS = 4
PATIENCE = timedelta(minutes=5)
"""A proposal that no peer has looked at for so long goes ahead. So does one whose author has no peer."""
REJECTIONS = 3
"""The last of so many rejected proposals in a row is run, so that a critic cannot stop all work."""
RUNS_A_STEP = 3
"""A laboratory's edit and its two repairs."""


class Teams(Strategy):
    needs_words = True
    needs_noise = True

    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        if not agent.spec.has_words:
            return Greedy().brief(record, agent, rng)
        shared: dict[str, Any] = {
            "base": record.leaders(1)[0],
            "history": record.recent(HISTORY, ("result", "insight", "hypothesis", "critique")),
            "others": record.in_flight(),
            "dead_ends": hypotheses.dead_ends(hypotheses.trials(record), record.noise),
        }
        if waiting := _uncritiqued(record, agent):
            return Brief(
                action="Write",
                write="critique",
                parents=[waiting.commit],
                direction=waiting.description,
                **shared,
            )
        team = _team(record, agent)
        if team is None:
            return Brief(action="Write", write="hypothesis", **shared)
        proposal = _latest_proposal(record, agent.name)
        if proposal and proposal.hypothesis == team.commit and not _uses(record, proposal):
            critiques = record.children(proposal.commit, "critique")
            if _is_cleared(record, proposal):
                said = "".join(f"\nThe critique: {critique.description}" for critique in critiques[:1])
                direction = f"Carry out your proposal: {proposal.description}{said}"
                return Brief(
                    action="Experiment",
                    parents=[proposal.commit],
                    direction=direction,
                    tags=proposal.tags[1:],
                    # An accepted proposal buys one run.
                    allows_repair=False,
                    **shared,
                )
            if not critiques:
                return Brief(action="Wait", reason="Your proposal waits for a critique.")
        return Brief(
            action="Write", write="proposal", parents=[team.commit], direction=team.description, **shared
        )

    def admit(self, record: Record, submission: Submission) -> Reason | None:
        agent = record.reader
        if not agent.spec.has_words:
            return None
        settings = agent.spec.laboratory
        cycle = settings.solver_steps * RUNS_A_STEP * (1 + settings.revisions)
        flying = sum(other.author == agent.name for other in record.in_flight())
        for parent in map(record.find, submission.parents):
            if (
                parent
                and _is_proposal(parent)
                and parent.author == agent.name
                and _is_cleared(record, parent)
            ):
                used = sum(result.outcome != "error" for result in record.children(parent.commit, "result"))
                if used + flying < (cycle if agent.spec.workflow == "Laboratory" else 1):
                    return None
        message = "Under Teams, one parent must be an unused proposal of yours that a peer has accepted."
        return Reason(reason="NeedsCritique", message=message)

    def conclude(self, record: Record) -> list[Conclusion]:
        if drawn := hypotheses.conclusions(record):
            return drawn
        held = _held(record)
        results = [
            result for result in hypotheses.trials(record) if result.hypothesis in {h.commit for h in held}
        ]
        if not hypotheses.is_stagnant(results, len(record.peers())):
            return []
        return [
            Conclusion(h.commit, "Retired", "Retired: the search has stagnated, so teams form anew.")
            for h in held
        ]


def _held(record: Record) -> list[Contribution]:
    """The hypotheses that have teams. Later ones wait their turn."""
    return [node.contribution for node in record.open_hypotheses()[: _teams(record)]]


def _teams(record: Record) -> int:
    return min(max(1, len(record.peers()) // TEAM_SIZE), MOST_TEAMS)


def _team(record: Record, agent: Agent) -> Contribution | None:
    """The hypothesis that the agent works on, or the smallest team's. None if a team is yet to form."""
    held = {hypothesis.commit: hypothesis for hypothesis in _held(record)}
    if (own := _membership(record, agent.name)) in held:
        return held[own]
    if len(held) < _teams(record):
        return None
    sizes = Counter(_membership(record, peer) for peer in record.peers())
    return min(held.values(), key=lambda hypothesis: sizes[hypothesis.commit])


def _membership(record: Record, name: str) -> str:
    written = record.recent(3, ("hypothesis", "wip"), author=name)
    return next((one.tests for one in reversed(written) if one.tests), "")


def _is_proposal(contribution: Contribution) -> bool:
    return contribution.kind == "wip" and contribution.tags[:1] == [PROPOSAL]


def _proposals(record: Record, name: str, limit: int) -> list[Contribution]:
    return list(filter(_is_proposal, record.recent(limit + 2, ("wip",), author=name)))[-limit:]


def _latest_proposal(record: Record, name: str) -> Contribution | None:
    return next(iter(_proposals(record, name, 1)), None)


def _uses(record: Record, proposal: Contribution) -> list[Contribution]:
    """Its author spends it with a result, or with an insight if the edit turned out to be a duplicate."""
    found = record.children(proposal.commit, "result") + record.children(proposal.commit, "insight")
    return [use for use in found if use.author == proposal.author]


def _uncritiqued(record: Record, agent: Agent) -> Contribution | None:
    proposals = filter(
        None, (_latest_proposal(record, peer) for peer in record.peers() if peer != agent.name)
    )
    waiting = [p for p in proposals if not record.children(p.commit, "critique") and not _uses(record, p)]
    return min(waiting, key=lambda proposal: proposal.number, default=None)


def _is_cleared(record: Record, proposal: Contribution) -> bool:
    """The first critique decides."""

    def is_rejected(one: Contribution) -> bool:
        return any(critique.judgement == "Reject" for critique in record.children(one.commit, "critique")[:1])

    if not record.children(proposal.commit, "critique"):
        return not set(record.peers()) - {proposal.author} or record.now - proposal.created > PATIENCE
    row = [one for one in _proposals(record, proposal.author, REJECTIONS) if one.number <= proposal.number]
    stubborn = (
        len(row) == REJECTIONS
        and all(map(is_rejected, row))
        and not any(_uses(record, one) for one in row[:-1])
    )
    return stubborn or not is_rejected(proposal)
