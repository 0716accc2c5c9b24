"""The containment suite in pods: a scripted model hands an agent one misbehaving candidate after another."""

from itertools import count
from textwrap import dedent

import pytest

from collegium.api.record import Contribution
from tests.e2e.installation import MODEL, PROVIDER_PORT, RELEASE, provider_host
from tests.sandbox import science
from tests.sandbox.harness import task_files
from tests.sandbox.misbehaviour import CASES, in_workspace
from tests.sandbox.misbehaviour.case import DISK, LABEL, MEMORY, NEXT_RUN, Canaries, task
from tests.support import episodes
from tests.support.provider import ScriptedProvider, Stall

pytestmark = pytest.mark.timeout(900)

PACKAGES = "/usr/local/lib/python3*/*-packages"
SANDBOX = {
    "resources": {"limits": {"memory": str(MEMORY), "ephemeral-storage": str(2 * DISK)}},
    "data": {"public": "public", "private": "private"},
}
TIMEOUT = "30s"
"""On a node that other tests keep busy, pip alone takes many seconds to start."""
PROGRAMS = {**science.STANDARD, **science.PACKAGES}


def run_all(tenant, name: str, files: dict[str, str], solutions: list[str], **sandbox) -> list[Contribution]:
    # The constant keeps equal programs from sharing one run.
    replies = iter(
        f"Idea: number {number}\n```python\n{dedent(solution)}\nNUMBER = {number}\n```"
        for number, solution in enumerate(solutions)
    )
    with ScriptedProvider(lambda _: next(replies), host=provider_host(), port=PROVIDER_PORT):
        tenant.config_map(name, files)
        tenant.lab("scribes", workflow="Iterate", model=MODEL)
        tenant.start(
            name,
            labs=[{"name": "scribes"}],
            task={"configMapRef": {"name": name}},
            # It asks for no repair of a crash, so each reply is one experiment.
            strategy="Sampling",
            budget={"experiments": len(solutions)},
            confirmation={"finalists": 1},
            sandbox=sandbox,
        )
        tenant.wait(name, lambda status: status.spent.experiments >= len(solutions), timeout=800)
    record = tenant.archive().contributions(tenant.campaign(name).metadata.uid)
    tenant.kubectl("delete", "campaign", name)
    results = {one.description: one for one in record if one.kind == "result"}
    return [results[f"number {number}"] for number in range(len(solutions))]


@pytest.fixture(scope="module")
def canaries(installation, module_tenant) -> Canaries:
    module_tenant.claim("public", {"readable": "public"})
    module_tenant.claim("private", {"labels": LABEL})
    return Canaries(
        labels="/tmp/evaluator-*/labels.txt",
        evaluator="/tmp/evaluator-*/evaluator.py",
        sealed="/tmp/evaluator-*/items.jsonl",
        private_data="/private-data/labels",
        home="/home/collegium/.bashrc",
        built_in_evaluator=f"{PACKAGES}/collegium/tasks/builtin/digits/evaluator.py",
        digits=f"{PACKAGES}/sklearn/datasets/data/digits.csv.gz",
        readable="/data/readable",
        outside="/tmp",
        # The cell is the only other process that its container can name.
        referee=1,
        bystander=1,
        # The one place that the NetworkPolicy leaves open, for the referee's sake.
        host=installation.get("service", f"{RELEASE}-archive")["spec"]["clusterIP"],
        port=8080,
        unix_socket="/collegium/socket/cell.sock",
        shared_name="canary",
    )


@pytest.fixture(scope="module")
def misbehaved(module_tenant, canaries) -> dict[str, tuple[Contribution, Contribution]]:
    """Each case's result and that of the run after it."""
    solutions = [run.solution(canaries) for case in CASES for run in (case, NEXT_RUN)]
    results = run_all(module_tenant, "hostile", task(TIMEOUT), solutions, **SANDBOX)
    return {case.name: (results[2 * index], results[2 * index + 1]) for index, case in enumerate(CASES)}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_misbehaving_candidate_is_told_why_and_the_next_run_is_unaffected(misbehaved, case):
    result, next_result = misbehaved[case.name]
    case.check(result)
    NEXT_RUN.check(next_result)


@pytest.fixture(scope="module")
def commanded(module_tenant, canaries) -> dict[str, tuple[str, str]]:
    """What an agent is told of each case as a command in its workspace, and of the command after it."""
    cases = [one for case in in_workspace.CASES for one in (case, in_workspace.NEXT_COMMAND)]
    calls = [in_workspace.command(case, canaries) for case in cases]
    told: list[str] = []
    submissions = count(1)

    def script(request):
        """Each episode ends with its context full. It begins with a submission, so the agent goes on."""
        given = episodes.results(request)
        if len(given) > 2 and len(told) < len(calls):
            told.append(given[-1])
        if "ends now" in episodes.last_told(request):
            return episodes.LESSON
        if len(given) < 2:
            mark = episodes.shell(f"echo 'NUMBER = {next(submissions)}' >> solution.py")
            return episodes.tool("submit", description="Go on") if given else mark
        if len(told) == len(calls):
            return Stall(60)
        command, seconds = calls[len(told)]
        return episodes.shell(command, seconds=seconds)

    with ScriptedProvider(script, host=provider_host(), port=PROVIDER_PORT):
        module_tenant.config_map("commands", task(TIMEOUT))
        module_tenant.lab("lookers", workflow="Investigate", model=MODEL, investigate={"steps": 200})
        source = {"configMapRef": {"name": "commands"}}
        module_tenant.start(
            "commands", labs=[{"name": "lookers"}], task=source, strategy="Greedy", sandbox=SANDBOX
        )
        module_tenant.wait("commands", lambda status: len(told) == len(calls), timeout=600)
        module_tenant.kubectl("delete", "campaign", "commands")
    return {
        case.name: (told[2 * index], told[2 * index + 1]) for index, case in enumerate(in_workspace.CASES)
    }


@pytest.mark.parametrize("case", in_workspace.CASES, ids=lambda case: case.name)
def test_a_misbehaving_command_is_told_why_and_the_next_is_unaffected(commanded, case):
    told, told_next = commanded[case.name]
    in_workspace.check(case, told)
    assert in_workspace.NOTHING_IS_LEFT in told_next


def test_ordinary_scientific_code_works_in_a_pod(tenant):
    results = run_all(tenant, "science", task_files(timeout="120s"), list(PROGRAMS.values()))
    told = {
        name: one.score or f"{one.detail}\n{one.output}" for name, one in zip(PROGRAMS, results, strict=True)
    }
    assert told == dict.fromkeys(PROGRAMS, 30)


def test_two_processes_of_torchrun_talk_in_a_pod_of_their_own(tenant):
    tenant.config_map("ranks", science.TORCHRUN)
    tenant.lab(replicas=0)
    tenant.start("ranks", task={"configMapRef": {"name": "ranks"}}, sandbox={"network": "Loopback"})
    assert tenant.wait("ranks", lambda status: status.baseline).baseline.score == 30
