"""The steps of docs/tutorial.md that need a cluster. tests/cli/test_tutorial.py has the rest."""

import os

from tests.support import tutorial
from tests.support.tutorial import CLUSTER, DESCRIBE, PUSH, REPOSITORY


def test_a_reader_gets_the_same_finding_on_a_cluster(tenant, tmp_path):
    page = tutorial.PAGE.replace("kubectl create namespace tutorial\n", "")
    page = page.replace("--namespace tutorial", f"--namespace {tenant.namespace}")
    reader = tutorial.Reader(tmp_path, os.environ, page)

    reader.follow(REPOSITORY, DESCRIBE, CLUSTER)
    reader.run("git apply --check ../from-the-cluster.patch")

    # A second whole search would show nothing new, so this one is followed only as far as its baseline.
    reader.follow(PUSH)
    pushed = tenant.wait("digits-pushed", lambda status: status.baseline)
    assert pushed.baseline.score == tenant.campaign("digits").status.baseline.score
