import sys
from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options, table_options


def command(
    table: Annotated[Path, typer.Argument(help="The new rows, in any format that `init --csv` reads.")],
    campaign: Annotated[
        str | None, typer.Option("--campaign", "-c", help="The campaign. Not needed if there is only one.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new CSV file. The default is standard output.")
    ] = None,
    column: Annotated[str, typer.Option(help="The name of the column that is added.")] = "prediction",
    baseline: Annotated[bool, typer.Option("--baseline", help="Use the baseline, not the winner.")] = False,
    encoding: table_options.Encoding = None,
    separator: table_options.Separator = None,
    sheet: table_options.Sheet = None,
    decimal: table_options.Decimal = None,
    missing: table_options.Missing = None,
    timeout: Annotated[str, typer.Option(help="How long the solution may take, training included.")] = "1h",
    data: options.Data = None,
    allow_source: options.AllowSource = False,
    unconfined: options.Unconfined = False,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Applies a table task's winning solution to new rows.

    It runs on this machine, confined as in `eval`. The rows are written as they were given, each with its
    prediction.
    """
    from collegium.api.base import CollegiumError
    from collegium.tasks.delimited import as_csv
    from collegium.tasks.local_items import read_file
    from collegium.tasks.prediction import as_in_training, unseen_categories
    from collegium.tasks.read_options import ReadOptions
    from collegium.tasks.rows import read_table
    from collegium_cli import exporting, predicting
    from collegium_cli.local.machine import Machine
    from collegium_cli.output import printable, show_json, tell
    from collegium_cli.place import Place

    predicting.check_timeout(timeout)
    if output:
        predicting.check_output(output)
    notices: list[str] = []
    reading = ReadOptions(encoding, separator, sheet, prefix="--", keeps_row_names=True)
    rows = read_table(str(table), read_file(table), notices, reading)
    for notice in notices:
        tell(f"Note: {notice}")
    if column in rows[0]:
        raise CollegiumError(f"{table} already has a column {column!r}. Give --column another name.")
    place = Place.of(state, namespace)
    with place.visit(campaign) as (archive, progress):
        solution = predicting.fetch_solution(archive, progress, baseline)
    respelt = as_in_training(str(table), rows, solution.schema, decimal, missing or ())
    for notice in unseen_categories(str(table), respelt, solution.schema, solution.files):
        tell(f"Note: {notice}")

    machine = Machine(data, unconfined=unconfined, allow_source=allow_source)
    machine = machine.hiding(table, place.folder.path if place.folder else None)
    predictions = predicting.predict(solution, respelt, machine, timeout)
    answered = [
        row | {column: printable(value) if isinstance(value, str) else value}
        for row, value in zip(rows, predictions, strict=True)
    ]

    verdict = None if baseline or not progress.finding else progress.finding.verdict
    for doubt in () if baseline else exporting.doubts(progress):
        tell(f"Note: {doubt}")
    schema = solution.schema
    if schema.metric == "auc":
        tell(f"Note: {column} is higher where {schema.target} is more likely {schema.positive!r}.")
    if output:
        output.write_bytes(as_csv(answered))
        tell(f"Wrote {len(answered):,} rows to {output}.")
    if as_json:
        show_json({"commit": solution.commit, "verdict": verdict, "column": column, "rows": answered})
    elif not output:
        sys.stdout.buffer.write(as_csv(answered))
