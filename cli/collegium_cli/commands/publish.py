from pathlib import Path
from typing import Annotated, Literal

import typer

from collegium_cli import options

_Kind = Literal["insight", "hypothesis", "critique", "wip", "endorsement", "paper"]


def command(
    text: Annotated[str, typer.Argument(help="The words. For a paper, the name of a Markdown file.")],
    kind: Annotated[_Kind, typer.Option(help="What it is. `wip` stands for work in progress.")] = "insight",
    parent: Annotated[
        list[str] | None,
        typer.Option(help="A commit that it is about, or a paper's result. May be repeated."),
    ] = None,
    tag: Annotated[
        list[str] | None,
        typer.Option(help="May be repeated. Under Teams, a wip whose first tag is `proposal` is a proposal."),
    ] = None,
    reject: Annotated[
        bool, typer.Option("--reject", help="Make a critique reject its parent. By default it accepts.")
    ] = False,
    script: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A script that others may reuse.")
    ] = None,
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Adds an insight, a hypothesis, a critique, work in progress, an endorsement or a paper."""
    from collegium_cli.drafts import read_draft
    from collegium_cli.output import show, show_json, tell
    from collegium_cli.participant import participant

    if not parent and kind in ("critique", "endorsement", "paper"):
        raise typer.BadParameter(f"name what the {kind} is about", param_hint="--parent")
    with participant(campaign, name, state, namespace) as me:
        if kind == "paper":
            draft = read_draft(
                Path(text), [me.archive.contribution(me.uid, one).commit for one in parent or []]
            )
            objections = me.archive.check(me.uid, draft)
            for claim, figures in zip(objections.claims, objections.figures, strict=False):
                tell(f"Removed, as the record does not support {' or '.join(figures)}: {claim}")
            for citation in objections.citations:
                tell(f"Removed, as you have not read it here: {citation}")
            paper = me.archive.publish(me.uid, draft)
            published, said = paper.to_json(), f"Paper {paper.id}: {paper.title}"
        else:
            about = parent or [me.archive.contributions(me.uid, limit=1)[0].commit]
            note = {"text": text, "about": about, "kind": kind, "tags": tag or [], "reject": reject}
            folder, file = (script.parent, script.name) if script else (Path(), None)
            published = me.use("note", folder, script=file, **note).document
            said = published["commit"]
    if as_json:
        show_json(published)
    else:
        show(said)
