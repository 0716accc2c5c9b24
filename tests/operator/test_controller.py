"""What the controller reconciles, and when it tries again. The tests run its threads by hand."""

from contextlib import suppress
from types import SimpleNamespace

import pytest
from prometheus_client import REGISTRY

from collegium.client import Unreachable
from collegium_operator import controller
from collegium_operator.controller import MAX_RETRY_SECONDS, SPACING_SECONDS, WORKERS, Controller
from collegium_operator.work_queue import WorkQueue
from tests.operator.examples import KEY, SETTINGS

AWAY = Unreachable("The archive does not answer.")


class Idle(BaseException):
    """Ends a worker's loop where it would wait for a key."""


class NonBlockingQueue(WorkQueue):
    def take(self):
        if (key := self.poll()) is None:
            raise Idle
        return key


class Operator:
    """A started Controller, with a clock that the test moves and reconcilers that answer from a script."""

    def __init__(self, monkeypatch):
        self.now = 0.0
        self.outcomes = {}
        """What each next reconcile of a name returns or raises. After those it returns None."""
        self.threads = []
        self.exits = []
        self._reconciled = []
        replacements = {
            "WorkQueue": lambda spacing: NonBlockingQueue(spacing, lambda: self.now),
            "CampaignReconciler": lambda *_: self,
            "LabReconciler": lambda *_: self,
            "threading": SimpleNamespace(Thread=self._thread),
            "os": SimpleNamespace(_exit=self.exits.append),
        }
        for name, replacement in replacements.items():
            monkeypatch.setattr(controller, name, replacement)
        self.archive = SimpleNamespace()
        settings = SETTINGS.model_copy(update={"namespaces": ["team"]})
        self.controller = Controller(None, self.archive, self.archive, settings, KEY)
        self.controller.start()

    def reconcile(self, namespace, name="labs"):
        self._reconciled.append(f"{namespace}/{name}")
        script = self.outcomes.get(name)
        outcome = script.pop(0) if script else None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def work(self, after=0):
        """Lets time pass, and returns what one worker then reconciles."""
        self.now += after
        self._reconciled = []
        with suppress(Idle):
            self.threads[-1]()
        return self._reconciled

    def follow_feed(self):
        self.threads[0]()

    def seconds_to_next_reconcile(self):
        return next(seconds for seconds in range(1, 1000) if self.work(after=1))

    def _thread(self, target, args, daemon):
        return SimpleNamespace(start=lambda: self.threads.append(lambda: target(*args)))


@pytest.fixture
def operator(monkeypatch):
    return Operator(monkeypatch)


def sample(name, **labels):
    return REGISTRY.get_sample_value(f"collegium_operator_{name}", labels)


def test_one_thread_follows_the_feed_and_the_rest_are_workers(operator):
    assert len(operator.threads) == 1 + WORKERS


def test_each_campaign_and_each_namespaces_labs_are_reconciled_once_however_often_woken(operator):
    for _ in range(3):
        operator.controller.wake_campaign("team", "math")
        operator.controller.wake_labs("team")
    assert sample("backlog") == 2
    assert operator.work() == ["team/math", "team/labs"]
    assert operator.work(after=3600) == []


def test_a_campaign_of_a_namespace_that_is_not_served_is_ignored(operator):
    operator.controller.wake_campaign("other", "math")
    assert operator.work() == []


def test_a_change_in_the_archive_wakes_its_campaign(operator):
    def changes(cursor, wait):
        if cursor:
            raise Idle
        running = SimpleNamespace(uid="uid-1", namespace="team", name="math", deleted=False)
        return SimpleNamespace(cursor="1", campaigns=[running])

    operator.archive.changes = changes
    with suppress(Idle):
        operator.follow_feed()
    assert operator.work() == ["team/math"]


def test_a_campaign_is_reconciled_again_when_its_reconciler_asks(operator):
    operator.outcomes["math"] = [30]
    operator.controller.wake_campaign("team", "math")
    operator.work()
    assert operator.seconds_to_next_reconcile() == 30


def test_a_campaign_that_asks_to_go_again_at_once_rests_first(operator):
    operator.outcomes["math"] = [0]
    operator.controller.wake_campaign("team", "math")
    assert operator.work() == ["team/math"]
    assert operator.work(after=SPACING_SECONDS) == ["team/math"]


@pytest.mark.parametrize(("error", "has_traceback"), [(AWAY, False), (KeyError("spec"), True)])
def test_a_failure_stops_no_other_campaign_and_only_a_bug_is_logged_with_a_traceback(
    operator, caplog, error, has_traceback
):
    operator.outcomes["math"] = [error]
    operator.controller.wake_campaign("team", "math")
    operator.controller.wake_campaign("team", "art")
    assert operator.work() == ["team/math", "team/art"]
    assert operator.exits == []
    assert "team/math failed" in caplog.text
    assert ("Traceback" in caplog.text) == has_traceback


def test_retries_slow_down_as_far_as_a_limit(operator):
    operator.outcomes["math"] = [AWAY] * 100
    operator.controller.wake_campaign("team", "math")
    operator.work()
    waits = [operator.seconds_to_next_reconcile() for _ in range(MAX_RETRY_SECONDS + 2)]
    assert waits[:3] == [1, 2, 3]
    assert waits[-3:] == [MAX_RETRY_SECONDS] * 3


def test_a_success_makes_the_next_retry_quick_again(operator):
    operator.outcomes["math"] = [AWAY, AWAY, 30, AWAY]
    operator.controller.wake_campaign("team", "math")
    operator.work()
    assert [operator.seconds_to_next_reconcile() for _ in range(4)] == [1, 2, 30, 1]


def test_reconciles_are_counted_by_kind_and_result(operator):
    series = [("campaign", "error"), ("campaign", "success"), ("labs", "error"), ("labs", "success")]

    def counts():
        return [sample("reconciles_total", kind=kind, result=result) for kind, result in series]

    before = counts()
    operator.outcomes["math"] = [AWAY]
    operator.controller.wake_campaign("team", "math")
    operator.controller.wake_labs("team")
    operator.work()
    assert [new - old for new, old in zip(counts(), before, strict=True)] == [1, 0, 0, 1]


def test_a_thread_that_dies_ends_the_process_so_that_kubernetes_restarts_it(operator, caplog):
    def changes(cursor, wait):
        raise KeyError("cursor")

    operator.archive.changes = changes
    operator.follow_feed()
    assert operator.exits == [1]
    assert "KeyError" in caplog.text
