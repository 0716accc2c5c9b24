from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    commit: Annotated[
        str | None, typer.Option(help="A contribution. The default is your brief's base.")
    ] = None,
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Writes a contribution's solution and the public files to a folder, to edit and submit."""
    from collegium.api.base import CollegiumError
    from collegium_cli import exporting
    from collegium_cli.output import show, show_json, tell
    from collegium_cli.participant import MARKER, Checkout, participant

    exporting.require_empty(folder)
    with participant(campaign, name, state, namespace) as me:
        if commit:
            checkout = Checkout(parents=[me.commit(commit)], tags=[])
        else:
            brief = me.archive.brief(me.uid, wait=5)
            if brief.base is None:
                raise CollegiumError(f"Your brief is to {brief.action.lower()}. {brief.reason} Try --commit.")
            tell("\n".join(filter(None, [brief.reason, brief.direction, "For another base, give --commit."])))
            checkout = Checkout(parents=[brief.base.commit, *brief.parents], tags=brief.tags)
        files = me.archive.files(me.uid, checkout.parents[0])
    exporting.write(folder, files)
    (folder / MARKER).parent.mkdir()
    (folder / MARKER).write_text(checkout.model_dump_json())
    if as_json:
        show_json(checkout.to_json() | {"files": sorted(files)})
    else:
        show(f"Wrote {checkout.parents[0][:8]} to {folder}. Edit it, then: collegium submit {folder} -m TEXT")
