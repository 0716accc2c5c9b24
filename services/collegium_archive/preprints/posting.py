"""Puts a campaign's document in its library and its record."""

from datetime import UTC, datetime

from collegium.api.papers import Document, Paper
from collegium.api.record import PLATFORM, Contribution
from collegium.decisions import budget
from collegium_archive.archive import Archive
from collegium_archive.campaigns.store import Campaign
from collegium_archive.preprints.formats.markdown import markdown


def byline(archive: Archive, campaign: Campaign, author: str) -> str:
    today = datetime.fromtimestamp(archive.clock(), UTC)
    return f"{author} · campaign {campaign.desired.name} · {today:%Y-%m-%d}"


def post(
    archive: Archive,
    campaign: Campaign,
    author: str,
    document: Document,
    result: Contribution,
    builds_on: list[str],
    attachments: dict[str, bytes],
) -> Paper:
    """Call it inside a transaction."""
    rules, text = archive.tasks.rules(campaign), markdown(document)
    trust = "Measured" if rules.shape == "native" else "SelfReported"
    listing = Paper(
        kind="report" if author == PLATFORM else "paper",
        namespace=campaign.namespace,
        library=campaign.spec.library,
        title=document.title,
        abstract=document.abstract,
        author=author,
        created=datetime.fromtimestamp(archive.clock(), UTC),
        campaign=campaign.uid,
        task=campaign.state.task,
        commit=result.commit,
        metric=rules.metric,
        score=result.score,
        baseline=campaign.state.baseline and campaign.state.baseline.score,
        verification="Unmeasured" if result.score is None else trust,
        cites=[int(s.key.removeprefix("paper:")) for s in document.references if s.key.startswith("paper:")],
    )
    source = document.model_dump_json(exclude_defaults=True, indent=1).encode()
    paper = archive.papers.add(listing, text, archive.blobs.put(source))
    contribution = archive.record.add(
        campaign.uid,
        "report",
        author,
        [result.commit, *builds_on],
        document.title,
        attachments=attachments | {"paper.md": text.encode(), "paper.json": source},
        paper=paper.id,
        usd=budget.to_usd(archive.calls.unattributed(campaign.uid, author, None)),
    )
    archive.calls.attribute(campaign.uid, author, None, contribution.commit)
    return paper
