from collegium.api.base import Reason
from collegium.api.status import CampaignStatus
from collegium.decisions.conditions import conditions
from collegium_operator.events import between
from tests.operator.examples import NOW, campaign


def status(phase, reason=None, message="Mend it."):
    stalled = reason and Reason(reason=reason, message=message)
    return CampaignStatus(phase=phase, conditions=conditions(campaign(), phase, None, stalled, NOW))


def told(old, new):
    return [(event.reason, event.warning) for event in between(old, new)]


def test_a_stall_is_told_once_and_so_is_its_end():
    waiting = status("Pending", "LabNotFound")
    assert told(status("Pending"), waiting) == [("LabNotFound", True)]
    assert told(waiting, status("Pending", "LabNotFound", "In other words.")) == []
    assert told(waiting, status("Baselining")) == [("Unstalled", False), ("Baselining", False)]
