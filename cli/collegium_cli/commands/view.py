from typing import Annotated, Literal

import typer

from collegium_cli import options

_View = Literal[
    "leaders",
    "most-built-on",
    "leaves",
    "underexplored",
    "unverified",
    "contested",
    "open-hypotheses",
    "recent",
    "tags",
    "contributors",
    "clusters",
]


def command(
    view: Annotated[_View, typer.Argument()] = "leaders",
    limit: Annotated[int, typer.Option(min=1, max=1000)] = 20,
    campaign: options.Campaign = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Shows one view of a campaign's graph."""
    from collegium.api.record import Node
    from collegium_cli.output import columns, figure, show, show_json
    from collegium_cli.participant import participant

    with participant(campaign, None, state, namespace) as me:
        found = me.archive.view(me.uid, view, limit)
    rows: list[tuple[object, ...]] = []
    for one in found:
        if isinstance(one, Node):
            made = one.contribution
            header: tuple[str, ...] = (
                "COMMIT",
                "AUTHOR",
                "KIND",
                "SCORE",
                "EVIDENCE",
                "FOLLOW-UPS",
                "DESCRIPTION",
            )
            said = " ".join(made.description.split())[:70]
            rows.append(
                (
                    made.commit[:8],
                    made.author,
                    made.kind,
                    figure(made.score),
                    one.evidence,
                    one.follow_ups,
                    said,
                )
            )
        else:
            header = ("COUNT", "BEST", "EVIDENCE", "NAME")
            rows.append((one.count, figure(one.best), one.evidence, " ".join(one.name.split())[:70]))
    if as_json:
        show_json([one.to_json() for one in found])
    else:
        show(columns([header, *rows]) if rows else "Nothing is in this view.")
