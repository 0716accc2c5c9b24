from pathlib import Path

from collegium.manifests import read_manifests


def test_the_published_set_ups_differ_in_sharing_and_share_no_library():
    manifests = read_manifests([Path(__file__).parents[2] / "examples/agentrxiv"])
    labs = {name: manifests.labs[each.spec.labs[0].name].spec for name, each in manifests.campaigns.items()}
    assert {name: (lab.replicas, lab.laboratory.papers_to_read) for name, lab in labs.items()} == {
        "no-sharing": (1, 0),
        "one-lab": (1, 5),
        "three-labs": (3, 5),
    }
    assert len({campaign.spec.library for campaign in manifests.campaigns.values()}) == 3
