from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A checkout that you have edited.")
    ] = Path(),
    message: Annotated[str, typer.Option("--message", "-m", help="What you changed.")] = "",
    parent: Annotated[list[str] | None, typer.Option(help="Another contribution that it builds on.")] = None,
    predict: Annotated[float | None, typer.Option(help="The score that you expect.")] = None,
    verify: Annotated[
        str | None, typer.Option(metavar="COMMIT", help="Run another's result again instead.")
    ] = None,
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Has a solution scored, and waits for the result. The exit status is 0 only if it was scored."""
    from collegium import tasks
    from collegium.api.base import CollegiumError
    from collegium.api.record import Submission
    from collegium.tasks.text import decode
    from collegium_cli.output import figure, show, show_json, tell
    from collegium_cli.participant import MARKER, Checkout, participant

    with participant(campaign, name, state, namespace) as me:
        if verify:
            receipt = me.archive.verify(me.uid, me.commit(verify))
        else:
            checkout = Checkout.of(folder) or Checkout(parents=[], tags=[])
            parents = checkout.parents + [me.commit(prefix) for prefix in parent or []]
            if not parents:
                raise CollegiumError(
                    f"{folder} is not from `collegium checkout`. Say what it builds on with --parent."
                )
            if not message.strip():
                raise CollegiumError("Say what you changed with -m.")
            assignment = me.archive.assignment(me.uid)
            present = tasks.read_folder(folder)
            files = {
                path: decode(path, content)
                for path, content in present.items()
                if tasks.is_editable(assignment.rules, path) and path not in assignment.public
            }
            written = {
                "parents": parents,
                "description": message,
                "files": files,
                "tags": checkout.tags,
                "predicted": predict,
            }
            if left_out := sorted(present.keys() - files.keys() - assignment.public.keys()):
                tell(f"Note: not part of the solution, so left out: {', '.join(left_out[:10])}")
            receipt = me.archive.submit(me.uid, Submission.parse(written, "The submission"))
            if receipt.contribution and checkout.parents:
                next_time = Checkout(parents=[receipt.contribution.commit], tags=[])
                (folder / MARKER).write_text(next_time.model_dump_json())
    result = receipt.contribution
    if as_json:
        show_json(receipt.to_json())
    elif result:
        shared = " (a duplicate, which cost nothing)" * receipt.duplicate
        said = f"{result.commit[:8]} {result.judgement or result.outcome} {figure(result.score)}{shared}"
        show("\n".join(filter(None, [said, result.detail, result.feedback])))
    else:
        show("The search ended before it was run.")
    raise typer.Exit(result is None or result.score is None)
