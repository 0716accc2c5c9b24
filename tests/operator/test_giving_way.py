import pytest

from collegium.api.plan import Observed, Progress
from collegium.decisions.workloads import workloads
from collegium_operator.troubles import why_refused
from tests.operator.examples import AGENT, NOW, campaign

PROGRESS = Progress(
    uid="uid-1", namespace="team", name="math", revision="", phase="Running", open_runs={"search": 2}
)


def short_of(resource):
    said = f'pods "a" is forbidden: exceeded quota: small, requested: {resource}=1, used: {resource}=2'
    return {"state": "Waiting", "trouble": why_refused("Pod", said)}


@pytest.mark.parametrize(
    ("sandboxes", "agents"),
    [
        ([short_of("pods"), short_of("requests.memory")], 0),
        ([short_of("pods"), {"state": "Running"}], 1),
        ([short_of("requests.nvidia.com/gpu")] * 2, 1),
    ],
)
def test_agents_give_way_only_when_that_lets_a_first_sandbox_in(sandboxes, agents):
    def planned(observed):
        return workloads(campaign(parallelism=2), [AGENT.agent], "Running", PROGRESS, observed, NOW)

    names = [workload.name for workload in planned({}) if workload.pool]
    observed = {name: Observed(name=name, **seen) for name, seen in zip(names, sandboxes, strict=True)}
    assert sum(workload.agent is not None for workload in planned(observed)) == agents
