from collegium_cli import options


def command(state: options.State = None, namespace: options.Namespace = None) -> None:
    """Rebuilds the views and the search index from the record."""
    from collegium_cli.output import show
    from collegium_cli.place import Place

    with Place.of(state, namespace).archive() as (archive, namespace):
        rebuilt = archive.request("POST", "/reindex").json()
    show(f"Indexed {rebuilt['contributions']:,} contributions and {rebuilt['papers']:,} papers.")
