"""The `collegium` command."""

import io
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from collegium_cli.servers import with_servers

COMMANDS = (
    "run",
    "eval",
    "serve",
    "init",
    "import",
    "status",
    "logs",
    "ui",
    "tell",
    "approve",
    "search",
    "upload",
    "rename",
    "withdraw",
    "export",
    "predict",
    "transfer",
    "ablate",
    "clone",
    "view",
    "show",
    "mcp",
    "brief",
    "checkout",
    "probe",
    "submit",
    "publish",
    "compare",
    "purge",
    "namespaces",
    "handover",
    "backup",
    "restore",
    "reindex",
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"collegium {version('collegium')}")
        raise typer.Exit


def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def create_app() -> typer.Typer:
    app = typer.Typer(
        help="Laboratories of AI agents, with hard budgets and results that can be believed.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_global_options)
    for name in COMMANDS:
        app.command(name)(with_servers(import_module(f"collegium_cli.commands.{name}").command))
    task = typer.Typer(help="Stores tasks in the archive.", no_args_is_help=True, rich_markup_mode=None)
    task.command("push")(with_servers(import_module("collegium_cli.commands.push").command))
    app.add_typer(task, name="task")
    return app


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        create_app()(prog_name="collegium")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
    except Exception as error:
        from collegium.api.base import CollegiumError
        from collegium_cli.output import printable

        if not isinstance(error, CollegiumError):
            raise
        sys.exit(f"Error: {printable(str(error))}")
