"""Agents read a flat log with no ranking and no graph, and build on the best of what is still on its page."""

from random import Random

from collegium.api.agents import Brief
from collegium.api.plan import Agent
from collegium.decisions.strategies.protocol import Record, Strategy

PAGE = 30


class Log(Strategy):
    def brief(self, record: Record, agent: Agent, rng: Random) -> Brief:
        page = record.recent(PAGE)
        shown = {entry.commit for entry in page} | {record.baseline().commit}
        scored = (node.contribution for node in record.frontier(PAGE) if node.merit is not None)
        base = next((entry for entry in scored if entry.commit in shown), record.baseline())
        return Brief(
            action="Experiment", reason="It is the best on the log's latest page.", base=base, history=page
        )
