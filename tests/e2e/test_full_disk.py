import json

import pytest

from tests.e2e import knob
from tests.e2e.installation import RELEASE

ARCHIVE = f"deployment/{RELEASE}-archive"
FILLER = "/var/lib/collegium/filler"


@pytest.fixture
def small_volume(installation):
    """The archive on 64 MiB of memory, which the test can really fill."""

    def mount(volume):
        patch = [{"op": "replace", "path": "/spec/template/spec/volumes/0", "value": volume}]
        installation.kubectl("patch", ARCHIVE, "--field-manager=helm", "--type=json", "-p", json.dumps(patch))
        installation.wait_until_ready()

    usual = installation.get("deployment", f"{RELEASE}-archive")["spec"]["template"]["spec"]["volumes"][0]
    mount({"name": usual["name"], "emptyDir": {"medium": "Memory", "sizeLimit": "64Mi"}})
    yield installation
    mount(usual)


@pytest.mark.alone
def test_a_full_disk_stalls_a_campaign_which_goes_on_when_there_is_room(small_volume, tenant):
    tenant.lab(replicas=2)
    knob.start(tenant)
    knob.advance(tenant)
    archive, uid = tenant.archive(), tenant.campaign("knob").metadata.uid
    acknowledged = archive.contributions(uid)

    small_volume.kubectl("exec", ARCHIVE, "--", "sh", "-c", f"head -c 70M /dev/zero > {FILLER}; true")
    assert "Make room" in tenant.stalled("knob", "DiskFull")

    small_volume.kubectl("exec", ARCHIVE, "--", "rm", FILLER)
    knob.advance(tenant)
    knob.finish(tenant)
    record = archive.contributions(uid)
    assert record[: len(acknowledged)] == acknowledged
    assert [one.number for one in record] == list(range(len(record)))
    assert {one.outcome for one in record if one.kind == "result"} == {"scored"}
