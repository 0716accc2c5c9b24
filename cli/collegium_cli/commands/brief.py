from collegium_cli import options


def command(
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Shows what the strategy asks of you next: Experiment, Write, Verify, Wait or Stop."""
    from collegium_cli.participant import participant, show_result

    with participant(campaign, name, state, namespace) as me:
        show_result(me.use("brief"), as_json)
