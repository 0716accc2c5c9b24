"""One file for each command, with a function `command` that Typer turns into its arguments and help.

`collegium_cli.main` lists them and imports them all at start. So a command may import any package, but
imports what is heavy only when it runs, which keeps --help quick. Start with `run.py`.
"""
