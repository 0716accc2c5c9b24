import json

import pytest

from collegium.client import Refused
from tests.e2e import knob
from tests.e2e.commands import ROOT, eventually
from tests.e2e.installation import CHART, RELEASE
from tests.e2e.tenant import IMAGE, with_token

FIRST_CHART = ROOT / ".venv/first-release/charts/collegium"


def test_helm_upgrades_the_first_release_during_a_campaign(tenant, spoilable):
    # That release cannot open today's volume.
    spoilable.helm("uninstall", RELEASE, "--wait")
    spoilable.claim(tenant.namespace, {}, shared=False)
    values = {
        "image": {"name": f"{IMAGE}-first"},
        "archive": {"storage": {"existingClaim": tenant.namespace}},
    }
    spoilable.helm("install", RELEASE, str(FIRST_CHART), "--values=-", stdin=json.dumps(values))
    spoilable.wait_until_ready()
    tenant.lab()
    knob.start(tenant)
    knob.advance(tenant)
    first_token, uid = tenant.token(), tenant.campaign("knob").metadata.uid
    as_before = with_token(tenant.archive(), first_token)
    record = as_before.contributions(uid)

    upgrade = ("upgrade", RELEASE, str(CHART), "--reuse-values")
    spoilable.helm(*upgrade, f"--set=image.name={IMAGE}")
    spoilable.wait_until_ready()
    knob.advance(tenant)
    knob.finish(tenant)
    assert tenant.campaign("knob").status.finding.verdict == "Confirmed"
    assert as_before.contributions(uid)[: len(record)] == record
    eventually(lambda: tenant.token() != first_token, "a token that expires")

    spoilable.helm(*upgrade, "--set=access.acceptTokensWithoutExpiry=false")
    spoilable.wait_until_ready()
    assert tenant.archive().progress(uid).phase == "Completed"
    with pytest.raises(Refused, match="no longer takes"):
        as_before.progress(uid)
    spoilable.kubectl("delete", "persistentvolumeclaim", tenant.namespace, "--wait=false")
