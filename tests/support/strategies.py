"""One campaign for each strategy, and a script that plays every part in them."""

from collegium.decisions.strategies import STRATEGIES
from tests.support import episodes, laboratory, teams

EXPERIMENTS = 4
WRITTEN = {"Teams": {"hypothesis", "wip", "critique"}, "Planner": {"wip"}}
"""What a strategy has its agents write before the first experiment."""
CAMPAIGNS = {
    name.lower(): {"strategy": name, "library": name.lower(), "budget": {"experiments": EXPERIMENTS}}
    for name in STRATEGIES
}


def lab(workflow, model):
    return {"workflow": workflow, "model": model, "replicas": 2, "laboratory": {"solverSteps": 2}}


def script(workflow):
    colleague, scientist = teams.colleague(), laboratory.scientist()

    investigator = episodes.investigator()

    def reply(request):
        if workflow == "Investigate" and "tools" in request:
            return investigator(request)
        is_a_stage = workflow == "Laboratory" and teams.asked(request) == "edit"
        return scientist(request) if is_a_stage else colleague(request)

    return reply


def check(campaign, contributions):
    """The campaign reached a finding, and its record has its strategy's shape."""
    strategy, status = campaign.spec.strategy, campaign.status
    assert (status.spent.experiments, status.finding.verdict) == (EXPERIMENTS, "Confirmed"), strategy
    kinds = [one.kind for one in contributions]
    assert WRITTEN.get(strategy, set()) <= set(kinds[: kinds.index("result")]), strategy
    if strategy in ("Isolated", "Sampling"):
        authors = {one.commit: one.author for one in contributions}
        results = [one for one in contributions if one.kind == "result"]
        assert all(authors[one.parents[0]] in (one.author, contributions[0].author) for one in results)
