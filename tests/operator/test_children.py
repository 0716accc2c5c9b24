import json
import os
import re
import subprocess
import sys

import pytest

from collegium.api.kubernetes import Resources
from collegium.api.lab import LabSpec
from collegium.api.plan import Agent, Workload
from collegium.tokens import Claims, verify
from collegium_operator import naming
from collegium_operator.children.cell import LAUNCHER
from collegium_operator.children.job import job
from collegium_operator.children.network_policy import network_policy
from collegium_operator.children.resources import complete
from collegium_operator.children.token_secret import token_secret
from collegium_operator.install_runtime import install
from collegium_operator.naming import QUEUE
from tests.operator.examples import AGENT, KEY, SANDBOX, SETTINGS, campaign


def pod(workload=SANDBOX, **sandbox):
    return job(campaign(**sandbox), workload, "the-token", SETTINGS)["spec"]["template"]["spec"]


def containers(spec):
    return {one["name"]: one for one in spec.get("initContainers", []) + spec["containers"]}


def variables(container):
    return {variable["name"]: variable.get("value") for variable in container["env"]}


def having(spec, text):
    return {name for name, container in containers(spec).items() if text in json.dumps(container)}


def test_only_the_cell_gets_gpus():
    spec = pod(resources={"limits": {"nvidia.com/gpu": 1}})
    assert having(spec, "nvidia.com/gpu") == {"cell"}
    assert variables(containers(spec)["referee"])["NVIDIA_VISIBLE_DEVICES"] == "void"
    assert "NVIDIA_VISIBLE_DEVICES" not in variables(containers(spec)["cell"])
    assert having(pod(AGENT, resources={"limits": {"nvidia.com/gpu": 1}}), "nvidia.com/gpu") == set()


def test_a_variable_cannot_take_gpus_that_were_not_asked_for():
    spec = pod(env=[{"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"}])
    assert variables(containers(spec)["cell"])["NVIDIA_VISIBLE_DEVICES"] == "void"


def test_only_the_referee_gets_the_token_and_the_private_data():
    spec = pod(data={"public": "images", "private": "labels"})
    assert having(spec, "the-token") == having(spec, "private-data") == {"referee"}
    assert having(spec, '"/data"') == {"referee", "cell"}
    claims = [
        volume["persistentVolumeClaim"] for volume in spec["volumes"] if "persistentVolumeClaim" in volume
    ]
    assert claims == [{"claimName": "images", "readOnly": True}, {"claimName": "labels", "readOnly": True}]


def test_the_cell_and_the_referee_can_both_write_only_to_the_socket_folder():
    referee, cell = (
        {mount["name"] for mount in container["volumeMounts"] if not mount["readOnly"]}
        for container in pod()["containers"]
    )
    assert referee & cell == {"socket"}


def test_a_variable_goes_to_the_cell_as_text():
    spec = pod(env=[{"name": "PRICE", "value": "$(HOME) $$5"}])
    assert variables(containers(spec)["cell"])["PRICE"] == "$$(HOME) $$$$5"
    assert having(spec, "PRICE") == {"cell"}


def test_another_image_runs_the_referee_and_the_cell_but_not_the_installer():
    images = {name: container["image"] for name, container in containers(pod(image="mine:2")).items()}
    assert images == {"install": "collegium:1", "referee": "mine:2", "cell": "mine:2"}


def test_collegiums_own_image_needs_no_init_container():
    assert set(containers(pod())) == {"referee", "cell"}


def test_a_labs_own_program_runs_as_written_and_calls_models_through_the_gateway():
    spec = LabSpec.parse(
        {"model": "a/b", "agent": {"image": "mine:3", "command": ["sh", "-c", "$(pwd)"]}}, "lab"
    )
    (container,) = pod(Workload(name="own", agent=Agent(name="own-0", lab="own", spec=spec)))["containers"]
    assert (container["image"], container["command"]) == ("mine:3", ["sh", "-c", "$$(pwd)"])
    assert variables(container)["OPENAI_BASE_URL"] == "http://gateway.platform.svc:8080/v1"
    assert variables(container)["COLLEGIUM_MODEL"] == "a/b"
    from_secret = {variable["name"] for variable in container["env"] if "valueFrom" in variable}
    assert from_secret == {"COLLEGIUM_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"}


def test_scheduling_adds_to_the_installations_and_leaves_agents_alone():
    scheduling = {
        "nodeSelector": {"gpu": "h100"},
        "tolerations": [{"key": "gpu", "operator": "Exists"}],
        "runtimeClassName": "gvisor",
        "imagePullSecrets": [{"name": "registry"}],
    }
    spec = pod(**scheduling)
    assert {key: spec[key] for key in scheduling} == scheduling | {
        "nodeSelector": {"pool": "general", "gpu": "h100"}
    }
    assert pod(AGENT, **scheduling) == pod(AGENT)


def test_a_queue_name_hands_sandboxes_to_kueue():
    queued, agent = (job(campaign(queueName="gpus"), one, "token", SETTINGS) for one in (SANDBOX, AGENT))
    assert (queued["metadata"]["labels"][QUEUE], queued["spec"]["suspend"]) == ("gpus", True)
    assert QUEUE not in agent["metadata"]["labels"]
    assert "suspend" not in agent["spec"]


@pytest.mark.parametrize(
    ("asked", "requests", "limits"),
    [
        ({}, {"cpu": "100m", "memory": "256Mi"}, {"memory": "2Gi"}),
        ({"limits": {"memory": "128Mi"}}, {"cpu": "100m"}, {"memory": "128Mi"}),
        ({"requests": {"memory": "16Gi"}}, {"cpu": "100m", "memory": "16Gi"}, {"memory": "16Gi"}),
        ({"requests": {"memory": "1Gi", "cpu": 4}}, {"cpu": "4", "memory": "1Gi"}, {"memory": "2Gi"}),
        (
            {"requests": {"amd.com/gpu": 1}},
            {"cpu": "100m", "memory": "256Mi", "amd.com/gpu": "1"},
            {"memory": "2Gi", "amd.com/gpu": "1"},
        ),
    ],
)
def test_defaults_never_contradict_what_was_asked(asked, requests, limits):
    completed = complete(Resources.parse(asked, "test"), SETTINGS.workloads.cell)
    assert (completed.requests, completed.limits) == (requests, limits)


@pytest.mark.parametrize("name", ["a", "a" * 253, "a" * 23 + ".b", "a" * 62 + "-b"])
def test_any_campaign_name_gives_valid_names_and_labels(name):
    metadata = job(campaign(name), AGENT, "token", SETTINGS)["metadata"]
    assert re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,55}[a-z0-9])?", metadata["name"])
    assert re.fullmatch(r"[a-z0-9]([-.a-z0-9]{0,61}[a-z0-9])?", metadata["labels"][naming.CAMPAIGN])
    assert metadata["annotations"][naming.CAMPAIGN] == name


def test_a_new_campaign_with_an_old_name_shares_no_child_with_the_old_one():
    old, new = (job(campaign(uid=uid), AGENT, "token", SETTINGS)["metadata"]["name"] for uid in ("1", "2"))
    assert old != new


def test_a_token_is_scoped_to_its_workload_and_renamed_with_the_key():
    secret = token_secret(campaign(), SANDBOX, KEY)
    claims = Claims(role="referee", namespace="team", campaign="uid-1", pool="search")
    assert verify(secret["stringData"]["token"], KEY) == claims
    assert token_secret(campaign(), SANDBOX, "n" * 32)["metadata"]["name"] != secret["metadata"]["name"]


@pytest.mark.parametrize("workload", [AGENT, SANDBOX])
def test_the_network_policy_selects_every_pod(workload):
    selector = network_policy(campaign(), SETTINGS)["spec"]["podSelector"]["matchLabels"]
    labels = job(campaign(), workload, "token", SETTINGS)["spec"]["template"]["metadata"]["labels"]
    assert selector
    assert selector.items() <= labels.items()


@pytest.mark.slow
def test_the_launcher_finds_the_installed_copy_and_keeps_the_images_own_path(tmp_path):
    library, own = tmp_path / "library", tmp_path / "own"
    install(library)
    own.mkdir()
    (own / "probe.py").write_text("import collegium_cell, sys; print(collegium_cell.__file__, *sys.argv[1:])")
    command = [sys.executable, "-c", LAUNCHER, library, "probe", "--flag"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(own)}, text=True)
    assert printed.split() == [str(library / "collegium_cell/__init__.py"), "--flag"]


def test_a_workspace_has_the_sandboxs_image_and_data_and_neither_token_nor_gpu():
    def agent_pod(**lab):
        agent = Agent(name="lab-0", lab="lab", spec=LabSpec(model="a/b", **lab))
        resources = {"limits": {"nvidia.com/gpu": 1, "memory": "8Gi"}}
        data = {"public": "images", "private": "labels"}
        workload = Workload(name="lab-0", agent=agent)
        return pod(workload, image="science", resources=resources, data=data, runtimeClassName="gvisor")

    spec = agent_pod(workflow="Investigate")
    assert having(spec, "the-token") == {"agent"}
    assert having(spec, "science") == having(spec, '"/data"') == having(spec, "8Gi") == {"workspace"}
    assert not re.search("nvidia.com/gpu|labels", json.dumps(spec))
    assert (spec["runtimeClassName"], having(spec, "--loopback")) == ("gvisor", set())
    with_harness = agent_pod(agent={"harness": "Codex", "image": "with-codex"})
    assert having(with_harness, "with-codex") == having(with_harness, "--loopback") == {"workspace"}
    assert set(containers(agent_pod())) == {"agent"}
