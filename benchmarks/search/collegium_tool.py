"""Collegium's own strategies, over a record that is kept in memory in place of the archive's."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from itertools import cycle, islice
from random import Random
from typing import Any

from benchmarks.search.proposer import Prompt, parse, source
from benchmarks.search.simulation import AT_ONCE, Choice
from benchmarks.search.tasks import Program
from collegium.api.agents import Activity, Brief
from collegium.api.lab import LabSpec
from collegium.api.plan import Agent
from collegium.api.record import PLATFORM, Contribution, Kind, Node
from collegium.decisions import mutation, verification
from collegium.decisions.strategies.protocol import Scope, Strategy


def _rank(node: Node) -> tuple[float, int]:
    return -(node.merit or 0), node.contribution.number


class MemoryRecord:
    """A `Record` in which every run scored, more is better, and a commit's id is its number.

    Only `leaders` heeds the scope, since it is all that Isolated chooses by.
    """

    def __init__(self, baseline: float, agents: list[Agent]) -> None:
        self.reader, self.now, self.noise = agents[0], datetime.now(UTC), 0.0
        self._agents, self.scope = agents, Scope()
        self.activities: dict[str, Activity] = {}
        self._nodes: list[Node] = []
        self._ranked: list[Node] = []
        self._children: dict[str, list[Contribution]] = defaultdict(list)
        self.add("setup", PLATFORM, [], baseline)

    def add(self, kind: Kind, author: str, parents: list[str], score: float, **facts: Any) -> str:
        number, bases = len(self._nodes), [self._nodes[int(parent)] for parent in parents]
        if kind == "result":
            facts["gain"] = score - (bases[0].merit or 0)
            facts["signals"] = ["best"] if score > (self._ranked[0].merit or 0) else []
        facts = {"description": "", "created": self.now, "outcome": "scored", "score": score} | facts
        made = Contribution(
            commit=str(number), number=number, kind=kind, author=author, parents=parents, **facts
        )
        node = Node(contribution=made, merit=None if kind == "verification" else score)
        self._nodes.append(node)
        if node.merit is not None:
            insort(self._ranked, node, key=_rank)
        for base in bases:
            self._children[base.contribution.commit].append(made)
            self._credit(base, made)
        return made.commit

    def _credit(self, base: Node, child: Contribution) -> None:
        counts = {"confirmations": base.confirmations + 1}
        if child.kind == "result":
            counts = {"follow_ups": base.follow_ups + 1, "fruitful": base.fruitful + bool(child.signals)}
        elif child.judgement == "Failed":
            counts = {"failures": base.failures + 1}
        credited = self._nodes[base.contribution.number] = base.model_copy(update=counts)
        self._ranked[bisect_left(self._ranked, _rank(base), key=_rank)] = credited

    def best(self) -> Contribution:
        return next(node.contribution for node in self._ranked if not node.is_refuted)

    def peers(self) -> list[str]:
        return [agent.name for agent in self._agents if agent.spec.has_words]

    def in_flight(self) -> list[Activity]:
        return list(self.activities.values())

    def baseline(self) -> Contribution:
        return self._nodes[0].contribution

    def find(self, commit: str) -> Contribution | None:
        return self._nodes[int(commit)].contribution

    def leaders(self, limit: int, author: str | None = None) -> list[Contribution]:
        ranked, author = (node.contribution for node in self._ranked), author or self.scope.author
        return list(islice((one for one in ranked if not one.number or author in (None, one.author)), limit))

    def recent(
        self,
        limit: int,
        kinds: tuple[Kind, ...] = ("result", "insight"),
        author: str | None = None,
        hypothesis: str | None = None,
    ) -> list[Contribution]:
        latest = (node.contribution for node in reversed(self._nodes))
        wanted = (one for one in latest if one.kind in kinds and author in (None, one.author))
        return list(islice(wanted, limit))[::-1]

    def children(self, commit: str, kind: Kind) -> list[Contribution]:
        return [child for child in self._children[commit] if child.kind == kind]

    def frontier(self, limit: int) -> list[Node]:
        latest = (node for node in reversed(self._nodes) if node.merit is not None)
        nodes = [*self._ranked[:limit], *islice(latest, limit), self._nodes[0]]
        return sorted({id(node): node for node in nodes}.values(), key=_rank)

    def open_hypotheses(self) -> list[Node]:
        return []


class Collegium:
    lab = LabSpec(model="scripted/small")

    def __init__(self, start: Program, measure: Callable[[], float], seed: int, strategy: Strategy) -> None:
        agents = [Agent(name=f"lab-{number}", lab="lab", spec=self.lab) for number in range(AT_ONCE)]
        self._strategy, self._rng, self._agents = strategy, Random(seed), cycle(agents)
        baseline = [measure() for _ in range(1 + verification.NOISE_RUNS)]
        self._noise = verification.noise(*baseline)
        self._record = MemoryRecord(baseline[0], agents)
        self._record.noise = self._noise if strategy.needs_noise else 0.0
        self._programs = {self._record.baseline().commit: start}

    def choose(self) -> Choice:
        record, agent = self._record, next(self._agents)
        record.reader, record.scope = agent, self._strategy.scope(agent)
        brief = self._strategy.brief(record, agent, self._rng)
        assert brief.base
        verifies = brief.base.commit if brief.action == "Verify" else None
        record.activities[agent.name] = Activity(author=agent.name, description="", verifies=verifies)
        base = self._programs[brief.base.commit]
        if verifies:
            return Choice(Prompt(base), partial(self._add, agent.name, brief, ""), base)
        return self._experiment(agent, brief, base)

    def _experiment(self, agent: Agent, brief: Brief, base: Program) -> Choice:
        shown = [one.contribution.commit for one in brief.inspirations]
        if (leader := brief.suggestions.get("exploit")) and leader not in shown:
            shown.append(leader)
        partner = self._programs[brief.parents[0]] if brief.parents else None
        prompt = Prompt(base, [self._programs[one] for one in shown], partner)
        return Choice(prompt, partial(self._add, agent.name, brief, ""))

    def best(self) -> Program:
        return self._programs[self._record.best().commit]

    def _add(self, author: str, brief: Brief, description: str, program: Program, score: float) -> None:
        record = self._record
        del record.activities[author]
        assert brief.base
        if brief.action == "Verify":
            record.noise = self._noise
            claimed, baseline = brief.base.score or 0, record.baseline().score or 0
            judgement = verification.judge(claimed, score, baseline, record.noise)
            record.add("verification", author, [brief.base.commit], score, judgement=judgement)
        else:
            parents = [brief.base.commit, *brief.parents]
            self._programs[record.add("result", author, parents, score, description=description)] = program


class Mutating(Collegium):
    """Its agents have no model. They do not know that the task takes a number above 1 for 1."""

    lab = LabSpec(workflow="Mutate")

    def _experiment(self, agent: Agent, brief: Brief, base: Program) -> Choice:
        history = self._record.recent(mutation.MEMORY, ("result",))
        mutant = mutation.mutate({"program.py": source(base)}, self._rng, history)
        assert mutant
        program = parse(mutant.files["program.py"])
        return Choice(Prompt(base), partial(self._add, agent.name, brief, mutant.description), program)
