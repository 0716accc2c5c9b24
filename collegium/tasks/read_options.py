"""What a person may say about a file of rows, where the file does not say it itself."""

from dataclasses import dataclass
from typing import Literal

from collegium.tasks.errors import TaskError

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    separator: str | None = None
    """One character, or its name."""
    sheet: str | None = None
    prefix: Literal["--", "items."] = "items."
    """Whether these came from the command line or from task.yaml, so that a message names the right one."""
    keeps_row_names: bool = False
    """Keeps an unnamed first column, under the name ""."""

    def given(self) -> dict[str, str]:
        settings = {"encoding": self.encoding, "separator": self.separator, "sheet": self.sheet}
        return {name: value for name, value in settings.items() if value is not None}

    def delimiter(self) -> str | None:
        if self.separator is None:
            return None
        character = _SEPARATORS.get(self.separator.lower(), self.separator)
        if len(character) != 1 or character in '"\r\n\0' or character.isalnum():
            raise TaskError(
                f"{self.prefix}separator: {self.separator!r} cannot separate values; "
                "give one sign, or one of comma, semicolon, tab, pipe and space"
            )
        return character
