"""One page of a long list. The macro `pager` draws its links."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

ROWS = 50
Start = Annotated[int, Query(ge=0, lt=2**31)]


@dataclass(frozen=True)
class Paging:
    start: int
    known: int
    """How many rows the list has. If it is not counted: those up to the first row of the next page."""
    is_counted: bool = True

    @property
    def end(self) -> int:
        return min(self.start + ROWS, self.known)

    @property
    def rows(self) -> slice:
        return slice(self.start, self.end)

    @property
    def previous(self) -> int | None:
        return max(0, min(self.start, self.known) - ROWS) if self.start else None

    @property
    def following(self) -> int | None:
        return self.end if self.end < self.known else None
