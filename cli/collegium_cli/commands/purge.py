from typing import Annotated

import typer

from collegium_cli import options


def command(
    name: Annotated[str, typer.Argument(help="A campaign's name, or else a library's or a namespace's.")],
    library: Annotated[
        bool, typer.Option("--library", help="NAME is a library: its campaigns and uploads.")
    ] = False,
    whole_namespace: Annotated[
        bool,
        typer.Option(
            "--whole-namespace",
            help="NAME is a namespace. This is for an administrator: --namespace is then the chart's.",
        ),
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Do it. Without this, it only says what would go.")
    ] = False,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Removes a campaign for good, with its code, papers, transcripts and logs."""
    from collegium.api.base import CollegiumError
    from collegium.api.tenancy import Purge
    from collegium_cli.output import show, show_json
    from collegium_cli.place import Place

    if library and whole_namespace:
        raise CollegiumError("Give --library or --whole-namespace, not both.")
    place = Place.of(state, namespace)
    if whole_namespace:
        with place.administer() as archive:
            owner, purged = name, archive.purge(name, Purge(whole_namespace=True, dry_run=not yes))
    else:
        asked = Purge.parse({"library" if library else "campaign": name, "dryRun": not yes}, "Not purged")
        with place.archive() as (archive, owner):
            purged = archive.purge(owner, asked)
    if yes and not place.folder:
        from collegium_cli import cluster

        cluster.delete_campaigns(owner, purged.campaigns)
    names = ", ".join(purged.campaigns.values()) or "none"
    what = f"in namespace {owner}. Campaigns: {names}. Papers: {purged.papers}."
    if as_json:
        show_json(purged.to_json() | {"dryRun": not yes})
    elif yes:
        show(f"Purged, {what} Backups that were made before still hold them.")
    else:
        show(f"Nothing was removed. With --yes, these go for good, {what}")
    raise typer.Exit(0 if yes else 1)
