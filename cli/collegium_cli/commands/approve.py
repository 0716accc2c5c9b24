from typing import Annotated

import typer

from collegium_cli import options


def command(
    name: options.CampaignName = None,
    agent: Annotated[str | None, typer.Option(help="Whose stage. Not needed if only one waits.")] = None,
    reject: Annotated[
        str | None, typer.Option(metavar="NOTES", help="Send it back with these notes.")
    ] = None,
    notes: Annotated[str, typer.Option(help="Advice for the agent, to go with an approval.")] = "",
    show_only: Annotated[bool, typer.Option("--show", help="Print what waits, and decide nothing.")] = False,
    history: Annotated[
        bool, typer.Option("--history", help="Print who decided what, and decide nothing.")
    ] = False,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Approves a stage that waits for a person, or sends it back."""
    from collegium.api.approvals import Decision
    from collegium.api.base import CollegiumError
    from collegium_cli.output import show, show_json
    from collegium_cli.place import Place

    if notes and reject is not None:
        raise CollegiumError("--notes go with an approval. To send a stage back, give the notes to --reject.")
    flag = "--notes" if reject is None else "--reject"
    decision = Decision.parse({"approved": reject is None, "notes": reject or notes}, flag)
    with Place.of(state, namespace).visit(name, at_work=True) as (archive, progress):
        every = archive.approvals(progress.uid, decided=history)
        waiting = [approval for approval in every if agent in (None, approval.agent)]
        if not (show_only or history):
            if not waiting:
                others = f" These do: {', '.join(approval.agent for approval in every)}." * bool(every)
                raise CollegiumError(f"No stage of {agent or progress.name} waits for approval.{others}")
            if len(waiting) > 1:
                raise CollegiumError(
                    f"Choose with --agent: {', '.join(approval.agent for approval in waiting)}."
                )
            archive.decide(progress.uid, waiting[0].id, decision)
            waiting = [waiting[0].model_copy(update={"decision": decision})]
    if as_json:
        show_json([approval.to_json() for approval in waiting])
    elif history:
        show("\n".join(one.as_history() for one in waiting) or "Nothing has been decided.")
    elif show_only:
        show("\n\n".join(f"== {one.agent}: {one.stage}\n{one.work}" for one in waiting) or "Nothing waits.")
    else:
        done = "Approved" if decision.approved else "Sent back"
        show(f"{done}: the {waiting[0].stage} of {waiting[0].agent}.")
