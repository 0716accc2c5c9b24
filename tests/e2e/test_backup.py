from tests.e2e import knob


def everything(tenant, name):
    archive, uid = tenant.archive(), tenant.campaign(name).metadata.uid
    progress = archive.progress(uid)
    return (
        progress,
        archive.contributions(uid),
        archive.solution(uid, progress.best.commit),
        archive.paper_file(progress.report, "paper.md"),
    )


def test_a_backup_of_a_live_archive_fills_an_empty_one_where_work_goes_on(tenant, spoilable, tmp_path):
    tenant.lab()
    knob.start(tenant, "first", pause=0, budget={"experiments": 12})
    best = tenant.finished("first").best
    knob.start(tenant, "second", startFrom=best.commit)
    assert tenant.wait("second", lambda status: status.baseline).baseline.score == best.score
    knob.advance(tenant, "second")
    before, uid = everything(tenant, "first"), tenant.campaign("second").metadata.uid
    under_way = tenant.archive().contributions(uid)
    spoilable.collegium("backup", tmp_path / "backup.tar")

    tenant.patch("campaign", "second", suspend=True)
    tenant.wait("second", lambda status: status.holds("Suspended"))
    spoilable.claim(tenant.namespace, {}, shared=False)
    spoilable.install(operator={"replicas": 0}, archive={"storage": {"existingClaim": tenant.namespace}})
    assert tenant.archive().campaigns(tenant.namespace) == []
    spoilable.collegium("restore", tmp_path / "backup.tar")
    assert everything(tenant, "first") == before

    spoilable.install(archive={"storage": {"existingClaim": tenant.namespace}})
    tenant.patch("campaign", "second", suspend=False)
    knob.advance(tenant, "second")
    knob.finish(tenant, "second")
    assert tenant.archive().contributions(uid)[: len(under_way)] == under_way
    spoilable.kubectl("delete", "persistentvolumeclaim", tenant.namespace, "--wait=false")
