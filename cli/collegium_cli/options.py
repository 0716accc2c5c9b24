"""Options that several commands have."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_STATE = Path(".collegium")

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document on standard output.")]
CampaignName = Annotated[str | None, typer.Argument(help="Its name. Not needed if there is only one.")]
LocalState = Annotated[Path, typer.Option("--state", help="The folder that keeps the record.")]
State = Annotated[
    Path | None,
    typer.Option("--state", help="A local state folder. The default is .collegium, or else the cluster."),
]
Namespace = Annotated[
    str | None, typer.Option("--namespace", "-n", help="Use this namespace of the cluster.")
]
Installation = Annotated[
    str | None,
    typer.Option("--namespace", "-n", help="Where the chart is installed: collegium-system by default."),
]
ProvidersFile = Annotated[
    Path | None,
    typer.Option("--providers", help="A YAML file of model providers. OPENAI_API_KEY alone gives `openai`."),
]
Data = Annotated[
    Path | None, typer.Option(exists=True, file_okay=False, help="A folder that candidates read at $DATA.")
]
PrivateData = Annotated[
    Path | None,
    typer.Option(
        exists=True, file_okay=False, help="A folder that only the evaluator reads, at $PRIVATE_DATA."
    ),
]
Unconfined = Annotated[
    bool,
    typer.Option("--unconfined", help="Run candidates with your own rights, where they cannot be confined."),
]
AllowSource = Annotated[
    bool,
    typer.Option(
        "--allow-source", help="Build requirements that have no wheel. That runs their code unconfined."
    ),
]
Campaign = Annotated[
    str | None, typer.Option("--campaign", "-c", help="Not needed if there is only one, or inside an agent.")
]
Guest = Annotated[
    str | None, typer.Option("--as", help="A person's name in the record. The default is your login.")
]
