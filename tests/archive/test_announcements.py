"""What `notify` sends, through Apprise, to a webhook on loopback."""

import pytest

from collegium.api.approvals import ApprovalRequest
from collegium_archive.system.settings import ArchiveSettings
from tests.support.stage import Stage, run
from tests.support.webhook import webhook


@pytest.fixture
def hook(monkeypatch):
    with webhook() as server:
        monkeypatch.setenv("CHAT", server.url + "\n")
        yield server


@pytest.fixture
def notifying(tmp_path, hook):
    chat = {"urlEnv": "CHAT", "namespaces": ["team"]}
    stage = Stage(tmp_path, settings=ArchiveSettings.parse({"notifications": {"chat": chat}}, "settings"))
    yield stage
    stage.archive.close()


def titles(stage, hook, after=0):
    """Of the messages that are new."""
    stage.now += after
    known = len(hook.messages)
    run(stage.archive.housekeeping.announce())
    return [message["title"] for message in hook.messages[known:]]


def test_a_finding_is_sent_once_also_across_a_restart(notifying, hook):
    trial = notifying.campaign(notify=["chat"])
    trial.experiment(60)
    assert titles(notifying, hook) == []
    finding = trial.conclude()
    assert titles(notifying, hook) == ["team/trial: Confirmed"]
    assert hook.messages[0]["message"] == finding.message
    with notifying.down():
        pass
    assert titles(notifying, hook) == []


def test_a_stall_is_sent_once_it_has_lasted(notifying, hook):
    trial = notifying.campaign(notify=["chat"])
    trial.fail_call("needsPerson")
    assert titles(notifying, hook) == []
    trial.fail_call("needsPerson")
    notifying.now += 40
    trial.fail_call("needsPerson")
    assert titles(notifying, hook, after=20) == ["team/trial is stalled: ProviderOutOfCredit"]
    assert titles(notifying, hook, after=5) == []


def test_an_agents_words_mention_nobody_and_link_nothing(notifying, hook):
    trial = notifying.campaign(notify=["chat"])
    work = "@everyone <!channel> <@U123> [here](https://example.org) <b>bold</b>\n" + "More. " * 1000
    trial.agent().request(
        "POST", f"/campaigns/{trial.uid}/approvals", ApprovalRequest(stage="plan", work=work), "k"
    )
    assert titles(notifying, hook) == ["team/trial: lab-0 waits for approval of its plan"]
    text = hook.messages[0]["message"]
    assert not any(markup in text for markup in ("@everyone", "<!", "<@", "](", "<b>"))
    assert work.partition("\n")[0] in text.replace("\N{ZERO WIDTH SPACE}", "")
    assert len(text) < 2000


def test_a_message_that_was_not_delivered_is_sent_again(notifying, hook):
    notifying.campaign(notify=["chat"]).conclude()
    hook.status = 500
    assert titles(notifying, hook) == []
    hook.status = 200
    assert titles(notifying, hook, after=60) == ["team/trial: NoCandidate"]


@pytest.mark.parametrize(("namespace", "name"), [("other", "chat"), ("team", "caht")])
def test_a_name_that_is_not_open_to_a_campaign_gets_a_notice_and_no_message(notifying, hook, namespace, name):
    trial = notifying.campaign(namespace=namespace, notify=[name])
    trial.conclude()
    assert titles(notifying, hook) == []
    assert any(f"Nothing is sent to {name}" in notice for notice in trial.progress.notices)
