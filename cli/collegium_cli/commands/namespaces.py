from collegium_cli import options


def command(
    state: options.State = None, namespace: options.Installation = None, as_json: options.Json = False
) -> None:
    """Lists what each namespace stores, with the records that deleted namespaces have left."""
    from pydantic import ByteSize

    from collegium_cli.output import columns, show, show_json
    from collegium_cli.place import Place

    with Place.of(state, namespace).administer() as archive:
        uses = archive.namespaces()
    if as_json:
        show_json([use.to_json() for use in uses])
        return
    rows: list[tuple[object, ...]] = [("NAMESPACE", "CAMPAIGNS", "PAPERS", "STORED")]
    for use in uses:
        sizes = [
            ByteSize(size).human_readable(separator=" ")
            for size in (use.stored_bytes, use.quota_bytes)
            if size is not None
        ]
        rows.append((use.name, use.campaigns, use.papers, " of ".join(sizes)))
    show(columns(rows))
