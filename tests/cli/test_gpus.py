"""What can be tried of GPUs on a machine that has none."""

import pytest

from collegium.api.campaign import Sandbox
from collegium_cli.local.gpus import GpuPool
from tests.support import dial

ONE_GPU = {"resources": {"limits": {"nvidia.com/gpu": 1}}}


def lent(pool, borrower, **sandbox):
    variables = pool.lend(borrower, Sandbox.model_validate(sandbox))
    return variables and variables["CUDA_VISIBLE_DEVICES"]


def test_a_sandbox_waits_for_a_gpu_of_its_own():
    pool = GpuPool(["4", "7"])
    assert [lent(pool, name, **ONE_GPU) for name in "abc"] == ["4", "7", None]
    pool.take_back("a")
    assert lent(pool, "c", **ONE_GPU) == "4"


def test_sandboxes_that_ask_for_none_share_evenly_if_there_are_enough():
    pool = GpuPool(["0", "1", "2", "3"])
    assert [lent(pool, "alone"), lent(pool, "crowded", parallelism=5)] == [{}, {}]
    assert [lent(pool, name, parallelism=2) for name in "ab"] == ["0,1", "2,3"]


def test_a_baseline_that_cannot_see_its_gpu_stops_the_campaign(workspace):
    workspace.environment["CUDA_VISIBLE_DEVICES"] = ""
    workspace.describe(sandbox=ONE_GPU)
    status = workspace.run(status=1)
    assert (status.phase, status.spent.experiments) == ("Failed", 0)
    assert "the sandbox was given 1 GPU, but" in status.holds("Stalled").message


def test_parallel_sandboxes_see_separate_gpus_and_may_use_the_sockets_that_nccl_does(workspace):
    workspace.environment["CUDA_VISIBLE_DEVICES"] = "2,5"
    looking = (
        "import os, socket, time\nname = chr(False) + str(os.getpid())\n"
        "one, other = (socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) for _ in 'ab')\n"
        "one.bind(name)\nother.sendto(os.environ['CUDA_VISIBLE_DEVICES'].encode(), name)\n"
        "print(one.recv(socket.SOMAXCONN).decode())\ntime.sleep(True)\n"
    )
    sandbox = ONE_GPU | {"parallelism": 2, "checkGpus": False, "network": "Loopback"}
    task = dial.FILES | {"solution.py": looking + dial.SOLUTION}
    workspace.describe(
        {"workflow": "Mutate", "replicas": 2}, task, sandbox=sandbox, budget={"experiments": 8}
    )
    workspace.run()
    assert {one.output for one in workspace.contributions() if one.outcome} == {"2\n", "5\n"}


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)", "scored"),
        ("torch.nn.functional.scaled_dot_product_attention(q, k, v)", "invalid"),
        ("v * float('nan')", "invalid"),
    ],
)
def test_the_kernel_task_times_only_what_is_right(workspace, body, outcome):
    workspace.write({"fused.py": f"import torch\n\ndef attention(q, k, v):\n    return {body}\n"})
    result = workspace.json("eval", "kernel", "--solution", "fused.py", status=int(outcome != "scored"))
    assert result["outcome"] == outcome
    assert ("is off by" in result["detail"]) == (outcome == "invalid")
