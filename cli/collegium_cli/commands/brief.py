from collegium_cli import options


def command(
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Shows what the strategy asks of you next: Experiment, Write, Verify, Wait or Stop."""
    from collegium_cli.output import figure, show, show_json
    from collegium_cli.participant import next_command, participant

    with participant(campaign, name, state, namespace) as me:
        brief = me.archive.brief(me.uid, wait=5)
        rules = me.archive.assignment(me.uid).rules if brief.base and not as_json else None
    if as_json:
        show_json(brief.to_json())
        return
    show(f"{brief.action}{f' ({brief.write})' if brief.write else ''}. ")
    facts = {
        "Goal": brief.goal,
        "Task": rules and f"{rules.description} ({rules.direction} {rules.metric})",
        "Base": brief.base and f"{brief.base.commit[:8]}, which scores {figure(brief.base.score)}",
        "Why": brief.reason,
        "Also answers": " ".join(parent[:8] for parent in brief.parents),
        "Direction": brief.direction,
        "Dead ends": ", ".join(brief.dead_ends),
        "To do it": next_command(brief),
    }
    for label, fact in facts.items():
        if fact:
            show(f"{label}: {fact}")
    for past in brief.history:
        measured = figure(past.score) if past.score is not None else past.outcome or past.kind
        show(f"  {past.commit[:8]} {past.author} {measured}: {' '.join(past.description.split())[:120]}")
    for other in brief.others:
        show(f"  right now, {other.author}: {other.description[:120] or 'a verification'}")
