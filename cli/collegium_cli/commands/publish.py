from pathlib import Path
from typing import Annotated, Literal

import typer

from collegium_cli import options

_Kind = Literal["insight", "hypothesis", "critique", "wip", "endorsement", "paper"]


def command(
    text: Annotated[str, typer.Argument(help="The words. For a paper, the name of a Markdown file.")],
    kind: _Kind = "insight",
    parent: Annotated[
        list[str] | None, typer.Option(help="What it is about. For a paper, its results.")
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(help="Under Teams, a wip with the first tag `proposal` is one.")
    ] = None,
    reject: Annotated[
        bool, typer.Option("--reject", help="A critique accepts, unless this is given.")
    ] = False,
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Adds an insight, a hypothesis, a critique, work in progress, an endorsement or a paper."""
    from collegium.api.record import Note
    from collegium_cli.drafts import read_draft
    from collegium_cli.output import show, show_json, tell
    from collegium_cli.participant import participant

    if not parent and kind in ("critique", "endorsement", "paper"):
        raise typer.BadParameter(f"name what the {kind} is about", param_hint="--parent")
    with participant(campaign, name, state, namespace) as me:
        parents = [me.commit(prefix) for prefix in parent or []] or [
            me.archive.contributions(me.uid, limit=1)[0].commit
        ]
        if kind == "paper":
            draft = read_draft(Path(text), parents)
            objections = me.archive.check(me.uid, draft)
            for removed in objections.claims + objections.citations:
                tell(f"Removed, as the record does not support it: {removed}")
            paper = me.archive.publish(me.uid, draft)
            published, said = paper.to_json(), f"Paper {paper.id}: {paper.title}"
        else:
            judgement = ("Reject" if reject else "Accept") if kind == "critique" else None
            written = {
                "kind": kind,
                "parents": parents,
                "text": text,
                "tags": tag or [],
                "judgement": judgement,
            }
            note = me.archive.note(me.uid, Note.parse(written, f"The {kind}"))
            published, said = note.to_json(), note.commit
    if as_json:
        show_json(published)
    else:
        show(said)
