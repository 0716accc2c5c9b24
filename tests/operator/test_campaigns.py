"""What a campaign says when it cannot be planned at all. tests/e2e covers the rest on a real API server."""

import socket
from types import SimpleNamespace

import pytest

from collegium.api.status import CampaignStatus
from collegium.client import Archive, Unreachable
from collegium_operator.campaigns import ARCHIVE_GRACE_SECONDS, CampaignReconciler
from tests.operator.examples import KEY, NOW, SETTINGS, campaign

RUNNING = {"phase": "Running", "best": {"score": 0.9}}


class OneCampaign:
    """An API server that holds nothing else."""

    def __init__(self, status, **spec):
        self.stored = campaign().to_json() | {"status": status}
        self.stored["spec"] |= spec
        self.events = []

    def get(self, kind, namespace, name):
        return self.stored

    def list(self, kind, namespace, **selectors):
        return []

    def write_status(self, kind, read, status):
        self.stored = read | {"status": status}
        return True

    def create(self, kind, event):
        self.events.append(event["reason"])

    @property
    def status(self):
        return CampaignStatus.model_validate(self.stored["status"])


def reconcile_without_archive(api, seconds_lost):
    feed = SimpleNamespace(undeleted=lambda namespace, name: set(), seconds_lost=lambda: seconds_lost)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        archive = Archive(f"http://127.0.0.1:{deaf.getsockname()[1]}")
        return CampaignReconciler(api, archive, feed, SETTINGS, KEY, lambda: NOW).reconcile("team", "math")


def test_a_short_absence_of_the_archive_changes_nothing():
    api = OneCampaign(RUNNING)
    with pytest.raises(Unreachable):
        reconcile_without_archive(api, 5)
    assert (api.stored["status"], api.events) == (RUNNING, [])


def test_a_long_absence_stalls_the_campaign_once_and_keeps_its_figures():
    api = OneCampaign(RUNNING)
    for _ in range(2):
        assert reconcile_without_archive(api, ARCHIVE_GRACE_SECONDS) > 0
    assert "kubectl get pods --namespace platform" in api.status.holds("Stalled").message
    assert (api.status.phase, api.status.best.score, api.events) == ("Running", 0.9, ["ArchiveUnavailable"])


def test_a_finished_campaign_is_never_stalled():
    api = OneCampaign({"phase": "Completed"})
    reconcile_without_archive(api, ARCHIVE_GRACE_SECONDS)
    assert api.stored["status"] == {"phase": "Completed"}


def test_a_field_of_another_version_is_named():
    api = OneCampaign({}, novelty=1)
    reconcile_without_archive(api, 0)
    stalled = api.status.holds("Stalled")
    assert (stalled.reason, api.status.observed_generation) == ("InvalidSpec", 1)
    assert "novelty" in stalled.message
