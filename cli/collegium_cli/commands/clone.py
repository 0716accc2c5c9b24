from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    name: options.CampaignName = None,
    folder: Annotated[Path | None, typer.Argument(help="Where to clone. The default is NAME-record.")] = None,
    state: options.State = None,
    namespace: options.Namespace = None,
) -> None:
    """Clones a campaign's record: a commit for each contribution, with the best on main."""
    import subprocess
    from tempfile import NamedTemporaryFile

    from collegium.api.base import CollegiumError
    from collegium_cli import exporting
    from collegium_cli.output import show
    from collegium_cli.place import Place

    with Place.of(state, namespace).visit(name) as (archive, progress), NamedTemporaryFile() as bundle:
        folder = folder or Path(f"{progress.name[:200]}-record")
        exporting.require_empty(folder)
        Path(bundle.name).write_bytes(archive.request("GET", f"/campaigns/{progress.uid}/bundle").content)
        done = subprocess.run(
            ["git", "clone", "--branch=main", "--", bundle.name, folder], capture_output=True, text=True
        )
    if done.returncode:
        raise CollegiumError(f"git clone failed: {done.stderr.strip()}")
    show(f"Cloned to {folder}. See the graph with: git -C {folder} log --graph --oneline --all")
