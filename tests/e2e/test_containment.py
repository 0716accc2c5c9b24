"""The containment suite in pods: a scripted model hands an agent one misbehaving candidate after another."""

from textwrap import dedent

import pytest

from collegium.api.record import Contribution
from tests.e2e.installation import MODEL, PROVIDER_PORT, RELEASE, provider_host
from tests.sandbox import science
from tests.sandbox.harness import task_files
from tests.sandbox.misbehaviour import CASES
from tests.sandbox.misbehaviour.case import DISK, LABEL, MEMORY, NEXT_RUN, Canaries, task
from tests.support.provider import ScriptedProvider

pytestmark = pytest.mark.timeout(900)

PACKAGES = "/usr/local/lib/python3*/*-packages"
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
def misbehaved(installation, module_tenant) -> dict[str, tuple[Contribution, Contribution]]:
    """Each case's result and that of the run after it."""
    module_tenant.claim("public", {"readable": "public"})
    module_tenant.claim("private", {"labels": LABEL})
    canaries = Canaries(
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
    solutions = [run.solution(canaries) for case in CASES for run in (case, NEXT_RUN)]
    resources = {"limits": {"memory": str(MEMORY), "ephemeral-storage": str(2 * DISK)}}
    data = {"public": "public", "private": "private"}
    results = run_all(module_tenant, "hostile", task("15s"), solutions, resources=resources, data=data)
    return {case.name: (results[2 * index], results[2 * index + 1]) for index, case in enumerate(CASES)}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_misbehaving_candidate_is_told_why_and_the_next_run_is_unaffected(misbehaved, case):
    result, next_result = misbehaved[case.name]
    case.check(result)
    NEXT_RUN.check(next_result)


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
