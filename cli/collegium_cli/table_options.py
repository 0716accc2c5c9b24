"""Options of the commands that read a table."""

from typing import Annotated, Literal

import typer

Encoding = Annotated[
    str | None,
    typer.Option(help="The text's encoding, such as windows-1252 or utf-16. The default is UTF-8."),
]
Separator = Annotated[
    str | None,
    typer.Option(help="What is between values: a sign, tab or space. Not needed for , ; | or tabs."),
]
Sheet = Annotated[str | None, typer.Option(help="The sheet's name, if a workbook has several.")]
Decimal = Annotated[
    Literal["point", "comma"] | None, typer.Option(help="The decimal sign, where the file leaves doubt.")
]
Missing = Annotated[
    list[str] | None, typer.Option(help="A value that stands for none, such as -999. May be repeated.")
]
