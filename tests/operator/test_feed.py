"""Which campaigns the archive's change feed wakes, and what the operator does while the archive is away."""

import pytest
from prometheus_client import REGISTRY

from collegium.api.plan import Changes, Progress
from collegium.client import LONG_POLL, Refused, Unreachable
from collegium_operator import feed
from collegium_operator.feed import Feed

AWAY = Unreachable("The archive does not answer.")


class EndOfScript(BaseException):
    """Ends `Feed.follow`, which otherwise never returns."""


class Follower:
    """A Feed, with an archive that answers from a script and a clock that only sleeping moves."""

    def __init__(self):
        self.now = 0.0
        self.requests = []
        self.woken = []
        self.feed = Feed(self, lambda namespace, name: self.woken.append(f"{namespace}/{name}"))
        self._script = []

    def hear(self, *answers):
        self._script = list(answers)
        with pytest.raises(EndOfScript):
            self.feed.follow()

    def changes(self, cursor, wait):
        if not self._script:
            raise EndOfScript
        self.requests.append((cursor, wait))
        answer = self._script.pop(0)
        if isinstance(answer, Exception):
            raise answer
        return Changes(cursor=f"after-{len(self.requests)}", campaigns=answer)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def follower(monkeypatch):
    follower = Follower()
    monkeypatch.setattr(feed, "time", follower)
    return follower


def progress(phase="Running", uid="uid-1", namespace="team", name="math"):
    return Progress(uid=uid, namespace=namespace, name=name, revision="", phase=phase)


def reachable():
    return REGISTRY.get_sample_value("collegium_operator_archive_reachable")


def test_every_change_to_an_unfinished_campaign_wakes_it(follower):
    follower.hear([progress(), progress(uid="uid-2", name="art")], [], [progress()])
    assert follower.woken == ["team/math", "team/art", "team/math"]


def test_the_first_request_does_not_wait_and_later_ones_wait_from_the_last_cursor(follower):
    follower.hear([], [], [])
    assert follower.requests == [(None, 0), ("after-1", LONG_POLL), ("after-2", LONG_POLL)]


@pytest.mark.parametrize("end", ["Completed", "Failed"])
def test_a_finished_campaign_is_followed_until_its_resource_is_deleted(follower, end):
    follower.hear([progress()], [progress(end)])
    assert follower.feed.undeleted("team", "math") == {"uid-1"}
    follower.hear([progress(end).model_copy(update={"deleted": True})])
    assert follower.woken == ["team/math", "team/math"]
    assert follower.feed.undeleted("team", "math") == set()


def test_campaigns_that_share_a_name_are_told_apart_by_namespace_and_uid(follower):
    follower.hear(
        [
            progress(uid="deleted"),
            progress(uid="recreated"),
            progress(uid="theirs", namespace="other"),
            progress(uid="sibling", name="art"),
        ]
    )
    assert follower.feed.undeleted("team", "math") == {"deleted", "recreated"}


@pytest.mark.parametrize("error", [AWAY, Refused(401, "Unauthenticated", "The key has changed.")])
def test_after_an_outage_the_feed_starts_again_and_keeps_nothing_from_before(follower, error):
    follower.hear([progress(uid="old")], error, [progress(uid="new")])
    assert follower.requests[-1] == (None, 0)
    assert follower.feed.undeleted("team", "math") == {"new"}


def test_an_outage_is_measured_from_its_first_failure_until_the_next_answer(follower):
    follower.hear([])
    assert (follower.feed.seconds_lost(), reachable()) == (0, 1)
    began = follower.now
    follower.hear(AWAY, AWAY, AWAY)
    assert (follower.feed.seconds_lost(), reachable()) == (follower.now - began, 0)
    follower.hear([])
    assert (follower.feed.seconds_lost(), reachable()) == (0, 1)


def test_each_outage_is_logged_once(follower, caplog):
    follower.hear(AWAY, AWAY, [], AWAY, AWAY)
    assert caplog.text.count("Waiting for the archive") == 2


@pytest.mark.parametrize("answer", [[], AWAY])
def test_the_feed_pauses_between_requests(follower, answer):
    follower.hear(answer)
    assert follower.now > 0


def test_a_bug_is_not_mistaken_for_an_outage(follower):
    with pytest.raises(KeyError):
        follower.hear(KeyError("cursor"))
