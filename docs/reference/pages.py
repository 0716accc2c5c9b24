"""The list of generated pages."""

from pathlib import Path

from docs.reference import commands, fields, helm_values

FOLDER = Path(__file__).parent


def pages() -> dict[Path, str]:
    """Each page's file, with the text that it should hold."""
    return {
        FOLDER / "fields.md": fields.page(),
        FOLDER / "commands.md": commands.page(),
        FOLDER / "helm-values.md": helm_values.page(),
    }
