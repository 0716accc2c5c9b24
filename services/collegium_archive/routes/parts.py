"""How a route names the parts of the archive that it uses: `commands: Given[RunCommands]`."""

from functools import cache
from typing import TYPE_CHECKING, Annotated, TypeVar

from fastapi import Depends, Request

Part = TypeVar("Part")


def part(request: Request, kind: type[Part]) -> Part:
    """The one that `service.py` built."""
    found: Part = request.app.state.parts[kind]
    return found


if TYPE_CHECKING:
    Given = Annotated[Part, "given"]
else:

    class Given:
        @classmethod
        @cache
        def __class_getitem__(cls, kind: type) -> object:
            # A coroutine, so that FastAPI sends it to no thread.
            async def find(request: Request) -> object:
                return part(request, kind)

            return Annotated[kind, Depends(find)]
