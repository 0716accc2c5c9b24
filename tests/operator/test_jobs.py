"""Which Jobs the operator creates, keeps and deletes to match a plan's workloads."""

from collections import defaultdict
from copy import deepcopy
from datetime import timedelta
from itertools import count

import pytest

from collegium_operator.api_server import EVENTS, JOBS, NETWORK_POLICIES, PODS, SECRETS, ApiError
from collegium_operator.jobs import Jobs
from tests.operator.examples import AGENT, KEY, NOW, SANDBOX, SETTINGS, campaign

UPGRADED = SETTINGS.model_copy(update={"image": "collegium:2"})
QUOTA = 'pods "a" is forbidden: exceeded quota: small, requested: pods=1'
RUNNING = {"running": {}}


def ago(seconds):
    return (NOW - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def exited(code):
    return {"terminated": {"exitCode": code, "startedAt": ago(20), "finishedAt": ago(10)}}


class Cluster:
    """An API server in memory. It records every write, and runs no controller of its own."""

    def __init__(self):
        self.objects = defaultdict(list)
        self.errors = {}
        self.listed = []
        self.created = []
        self.deleted = []
        self._uids = count()

    def list(self, kind, namespace, *, labels="", fields=""):
        self.listed.append(kind)
        found = [item for item in self.objects[kind] if item["metadata"]["namespace"] == namespace]
        if labels:
            label, value = labels.split("=")
            found = [item for item in found if item["metadata"]["labels"].get(label) == value]
        for term in filter(None, fields.split(",")):
            field, value = term.split("=")
            found = [item for item in found if item[field] == value]
        return deepcopy(found)

    def create(self, kind, body):
        if kind in self.errors:
            raise self.errors[kind]
        stored = deepcopy(body)
        stored["metadata"] |= {"uid": f"object-{next(self._uids)}", "creationTimestamp": ago(60)}
        self.objects[kind].append(stored)
        self.created.append(kind)
        return True

    apply = create

    def delete(self, kind, read, *, at_once=False):
        self.deleted.append((read["metadata"]["name"], "at once" if at_once else "after its pods"))

    def add_pod(self, job, phase="Running", age=30, **states):
        metadata = {
            "name": "a-pod",
            "namespace": "team",
            "labels": job["spec"]["template"]["metadata"]["labels"],
            "ownerReferences": [{"uid": job["metadata"]["uid"]}],
            "creationTimestamp": ago(age),
        }
        statuses = [{"name": name, "state": state} for name, state in states.items()]
        status = {"phase": phase, "containerStatuses": statuses}
        self.objects[PODS].append({"metadata": metadata, "status": status})

    def add_event(self, job, message, age=5, reason="FailedCreate"):
        selectable = {"involvedObject.uid": job["metadata"]["uid"], "reason": reason}
        event = {"metadata": {"namespace": "team"}, "message": message, "lastTimestamp": ago(age)}
        self.objects[EVENTS].append(event | selectable)


@pytest.fixture
def cluster():
    return Cluster()


def match(cluster, *workloads, settings=SETTINGS, uid="uid-1"):
    """One reconcile. The cluster's record of writes then holds only those that it made."""
    cluster.created, cluster.deleted = [], []
    jobs = Jobs(cluster, campaign(uid=uid), NOW)
    jobs.match(workloads, settings, KEY)
    return jobs


def existing(cluster, workload):
    match(cluster, workload)
    return cluster.objects[JOBS][-1]


def states(jobs):
    return {seen.name: (seen.state, seen.trouble and seen.trouble.reason) for seen in jobs.observed}


def test_a_new_workload_gets_its_network_policy_and_its_token_before_its_job(cluster):
    match(cluster, AGENT)
    assert cluster.created == [NETWORK_POLICIES, SECRETS, JOBS]
    assert cluster.objects[SECRETS][0]["metadata"]["name"] in str(cluster.objects[JOBS][0]["spec"])


def test_nothing_is_written_when_the_jobs_match_already(cluster):
    match(cluster, AGENT, SANDBOX)
    match(cluster, AGENT, SANDBOX)
    assert (cluster.created, cluster.deleted) == ([], [])


def test_only_the_job_that_the_plan_no_longer_lists_is_deleted(cluster):
    match(cluster, AGENT, SANDBOX)
    agent, _ = cluster.objects[JOBS]
    match(cluster, SANDBOX)
    assert cluster.deleted == [(agent["metadata"]["name"], "after its pods")]


def test_each_job_is_judged_by_its_own_pods(cluster):
    match(cluster, AGENT, SANDBOX)
    cluster.add_pod(cluster.objects[JOBS][0], agent=RUNNING)
    jobs = match(cluster, AGENT, SANDBOX)
    assert states(jobs) == {AGENT.name: ("Running", None), SANDBOX.name: ("Waiting", None)}


def test_a_job_that_only_copies_the_campaigns_labels_is_left_alone(cluster):
    del existing(cluster, AGENT)["metadata"]["ownerReferences"]
    assert match(cluster).observed == []
    assert cluster.deleted == []


def test_a_campaign_does_not_adopt_the_jobs_of_an_earlier_one_of_its_name(cluster):
    existing(cluster, AGENT)
    match(cluster, AGENT, uid="uid-2")
    assert (cluster.created.count(JOBS), cluster.deleted) == (1, [])


@pytest.mark.parametrize("workloads", [[], [AGENT]])
def test_a_job_that_is_being_deleted_is_neither_deleted_again_nor_replaced_yet(cluster, workloads):
    existing(cluster, AGENT)["metadata"]["deletionTimestamp"] = ago(1)
    assert match(cluster, *workloads, settings=UPGRADED).observed == []
    assert (cluster.created, cluster.deleted) == ([], [])


@pytest.mark.parametrize(("cell", "successors"), [(exited(0), 1), (RUNNING, 0)])
def test_one_reconcile_replaces_a_sandbox_whose_containers_have_both_exited(cluster, cell, successors):
    cluster.add_pod(existing(cluster, SANDBOX), referee=exited(0), cell=cell)
    cluster.created = []
    jobs = Jobs(cluster, campaign(uid="uid-1"), NOW)
    jobs.remove_ended_sandboxes()
    jobs.match([SANDBOX], SETTINGS, KEY)
    assert len(cluster.deleted) == cluster.created.count(JOBS) == successors


@pytest.mark.parametrize(("cell", "how"), [(exited(0), "at once"), (RUNNING, "after its pods")])
def test_a_finished_sandbox_frees_its_name_at_once_only_if_its_cell_has_exited_too(cluster, cell, how):
    job = existing(cluster, SANDBOX)
    cluster.add_pod(job, referee=exited(0), cell=cell)
    match(cluster)
    assert cluster.deleted == [(job["metadata"]["name"], how)]


@pytest.mark.parametrize(
    ("phase", "referee", "is_replaced"),
    [("Pending", {}, True), ("Failed", exited(1), True), ("Running", RUNNING, False)],
)
def test_an_upgrade_replaces_a_job_that_waits_or_failed_but_not_one_that_runs(
    cluster, phase, referee, is_replaced
):
    cluster.add_pod(existing(cluster, SANDBOX), phase, referee=referee)
    match(cluster, SANDBOX, settings=UPGRADED)
    assert (len(cluster.deleted), cluster.created) == (is_replaced, [])


def test_a_refused_job_is_reported_as_waiting_and_the_others_are_still_tried(cluster):
    cluster.errors[JOBS] = ApiError(403, "denied by the policy no-jobs")
    jobs = match(cluster, AGENT, SANDBOX)
    assert states(jobs) == dict.fromkeys([AGENT.name, SANDBOX.name], ("Waiting", "JobRefused"))
    assert "no-jobs" in jobs.observed[0].trouble.message


def test_no_job_starts_when_its_network_policy_is_refused(cluster):
    cluster.errors[NETWORK_POLICIES] = ApiError(403, "denied")
    match(cluster, SANDBOX)
    assert cluster.objects[JOBS] == []


@pytest.mark.parametrize("status", [0, 429, 500])
def test_a_passing_failure_of_the_api_server_is_raised_and_not_blamed_on_the_campaign(cluster, status):
    cluster.errors[JOBS] = ApiError(status, "try later")
    with pytest.raises(ApiError):
        match(cluster, AGENT)


def test_a_job_without_a_pod_is_explained_by_its_latest_refusal(cluster):
    job = existing(cluster, AGENT)
    cluster.add_event(job, "denied by a policy", age=20)
    cluster.add_event(job, QUOTA, age=10)
    cluster.add_event(job, "denied by a policy", age=30)
    cluster.add_event(job, "resumed", age=1, reason="Resumed")
    assert states(match(cluster, AGENT)) == {AGENT.name: ("Waiting", "QuotaExceeded")}


def test_a_refusal_from_before_the_last_pod_was_made_is_not_reported(cluster):
    job = existing(cluster, AGENT)
    cluster.add_event(job, QUOTA, age=40)
    cluster.add_pod(job, "Failed", age=30, agent=exited(1))
    assert states(match(cluster, AGENT)) == {AGENT.name: ("Waiting", "CrashLoop")}


def test_events_are_not_read_for_a_job_whose_pod_is_starting(cluster):
    cluster.add_pod(existing(cluster, AGENT), "Pending")
    match(cluster, AGENT)
    assert EVENTS not in cluster.listed


def test_a_job_that_was_just_made_is_given_time_to_get_its_pod(cluster):
    job = existing(cluster, AGENT)
    job["metadata"]["creationTimestamp"] = ago(1)
    cluster.add_event(job, QUOTA, age=0)
    assert states(match(cluster, AGENT)) == {AGENT.name: ("Waiting", None)}
