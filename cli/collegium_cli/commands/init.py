from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from collegium_cli import options, table_options

_PUBLIC_SHARE = 0.5
_Metric = Literal["auc", "accuracy", "f1", "mae", "rmse"]


def command(
    folder: Annotated[Path, typer.Argument(help="Where to write. No file is overwritten.")] = Path("task"),
    csv: Annotated[
        Path | None, typer.Option(help="A table: CSV, TSV, Excel, Parquet or JSON, compressed or not.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(help="The column to predict. It has no default: --csv needs it.")
    ] = None,
    metric: Annotated[
        _Metric | None,
        typer.Option(help="How predictions are scored. --csv needs it.", case_sensitive=False),
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(help="A column whose rows stay together, such as the patient."),
    ] = None,
    positive: Annotated[str | None, typer.Option(help="For auc: the class to predict.")] = None,
    description: Annotated[str | None, typer.Option(help="What agents are told about it.")] = None,
    encoding: table_options.Encoding = None,
    separator: table_options.Separator = None,
    sheet: table_options.Sheet = None,
    decimal: table_options.Decimal = None,
    missing: table_options.Missing = None,
    text: Annotated[
        list[str] | None, typer.Option(help="A column to keep as written, such as codes. May be repeated.")
    ] = None,
    withhold: Annotated[
        list[str] | None,
        typer.Option(help="A column that the solution must not get, such as a leak. May be repeated."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(help="A column to give the solution though it looks like an id. May be repeated."),
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from", exists=True, file_okay=False, help="A repository or a CORAL task. It may be FOLDER."
        ),
    ] = None,
    run: Annotated[str | None, typer.Option("--command", help="For a repository: what runs it.")] = None,
    score: Annotated[str | None, typer.Option(help="The name under which that prints its score.")] = None,
    direction: Annotated[
        Literal["maximize", "minimize"] | None, typer.Option(help="If the score's name does not say.")
    ] = None,
    solution: Annotated[
        list[str] | None,
        typer.Option(help="What agents may change, if not the command's script. May be repeated."),
    ] = None,
    builtin: Annotated[str | None, typer.Option(help="A built-in task to copy.")] = None,
    items: Annotated[Path | None, typer.Option(help="A local file in place of its items.")] = None,
    topic: Annotated[str | None, typer.Option(help="A question from which --model drafts the task.")] = None,
    model: Annotated[
        str | None, typer.Option(help="The agents' model, as provider/name. Without it, the lab is Mutate.")
    ] = None,
    workflow: Annotated[
        Literal["Iterate", "Investigate"] | None,
        typer.Option(help="With --model. Investigate gives it a shell and trial runs.", case_sensitive=False),
    ] = None,
    providers: options.ProvidersFile = None,
    unconfined: options.Unconfined = False,
    as_json: options.Json = False,
) -> None:
    """Starts a task and its manifests.

    The task is a small example, a table of yours (--csv), a repository (--command, --from), a copy of a
    built-in one (--builtin), or a model's draft (--topic).
    """
    from collegium.api.base import EXAMPLE_MODEL, CollegiumError
    from collegium.tasks import builtin_files, load
    from collegium.tasks.local_items import read_file, with_items
    from collegium.tasks.read_options import ReadOptions
    from collegium.tasks.rows import read_table
    from collegium.tasks.table import Table, table_files
    from collegium_cli.scaffold.folder import announce, check_model, starter_files, write_task

    source = source or (folder if any((run, score, direction, solution)) else None)
    if source and any((csv, builtin, topic)):
        raise CollegiumError("a repository's options go with none of --csv, --builtin and --topic")
    if csv is None and any(
        (target, metric, group, positive, description and not source, decimal, missing, text, withhold, keep)
    ):
        raise CollegiumError(
            "--target, --metric, --group, --positive, --description, --decimal, --missing, --text, "
            "--withhold and --keep need a table; add --csv"
        )
    reading = ReadOptions(encoding, separator, sheet, prefix="--")
    if reading.given() and not (csv or items):
        raise CollegiumError("--encoding, --separator and --sheet need a file to read; add --csv or --items")
    if (csv and builtin) or (items and not builtin):
        raise CollegiumError("give either --csv FILE, or --builtin NAME with or without --items FILE")
    if topic is not None and (csv or builtin or not model):
        raise CollegiumError(
            f"--topic needs --model, such as {EXAMPLE_MODEL}, and neither --csv nor --builtin"
        )
    if workflow and not model:
        raise CollegiumError(f"--workflow needs --model, such as {EXAMPLE_MODEL}")
    check_model(model)
    notices: list[str] = []
    if topic is not None and model:
        from collegium_cli.scaffold.drafting import for_folder

        files = for_folder(folder, topic, model, providers, unconfined, notices)
    elif csv:
        rows = read_table(str(csv), read_file(csv), notices, reading)
        if not target or not metric:
            choices = {"--target": () if target else rows[0], "--metric": () if metric else get_args(_Metric)}
            needs = [f"{flag} with one of: {', '.join(names)}" for flag, names in choices.items() if names]
            raise CollegiumError(f"--csv needs {'; and '.join(needs)}")
        table = Table(
            str(csv), rows, target, metric, group, positive, decimal, description, text or (), missing or ()
        )
        table = replace(table, withheld=withhold or (), kept=keep or ())
        files = table_files(table, _PUBLIC_SHARE, notices)
        notices.append(
            "train.csv is public: agents read it, so its rows may reach your model's provider. "
            "Remove what must stay private, or use a model that you host."
        )
    elif source:
        from collegium_cli.scaffold.adopting import adopted
        from collegium_cli.scaffold.repository import RepositoryOptions

        files = adopted(
            source, folder, RepositoryOptions(run, score, direction, solution or (), description), notices
        )
    elif builtin:
        files = with_items(builtin_files(builtin), items, reading) if items else builtin_files(builtin)
    else:
        files = starter_files()
    if csv or items:
        # Loading finds the hidden part's twins again.
        told = [notice.partition(" ")[2] for notice in notices]
        notices += [notice for notice in load(files).notices if notice.partition(" ")[2] not in told]
    names = write_task(folder, files, model, goal=topic, workflow=workflow or "Iterate")
    announce(folder, files, names, notices, as_json)
