"""Running sums of model calls, so that no check grows with their number. Money is in nanodollars."""

from dataclasses import dataclass, fields

from sqlalchemy import BigInteger, Column, Double, Index, Table, Text, bindparam, case, func, select, update

from collegium_archive.stores.calls import CallEntry
from collegium_archive.stores.database import TABLES, Database, total

_KEY = ("campaign", "month", "model", "lab", "stage")
_CHARGES = ("cost", "estimated", "unpriced", "input_tokens", "output_tokens")
TOTALS = Table(
    "totals",
    TABLES,
    *(Column(name, Text, primary_key=True) for name in _KEY),
    Column("namespace", Text, nullable=False),
    Column("provider", Text, nullable=False),
    *(Column(name, BigInteger, nullable=False) for name in _CHARGES),
    Column("shortest_reply", BigInteger),
    Column("longest_reply", BigInteger, nullable=False),
    Column("experiments", BigInteger, nullable=False, default=0),
    Column("improvements", BigInteger, nullable=False, default=0),
    Column("gain", Double, nullable=False, default=0),
    Index("totals_of_month", "namespace", "provider", "month"),
)


@dataclass(frozen=True)
class Totals:
    """Of one lab's calls of one model in one stage. Candidates' calls have an empty lab."""

    lab: str
    model: str
    stage: str
    cost: int
    estimated: int
    """The part of the cost that no provider reported."""
    unpriced: int
    input_tokens: int
    output_tokens: int
    experiments: int
    improvements: int
    gain: float


_sum = TOTALS.c
_GROUP = (_sum.lab, _sum.model, _sum.stage)
_OF_CAMPAIGN = (
    select(*_GROUP, *(total(_sum[field.name]) for field in fields(Totals)[3:-1]), func.sum(_sum.gain))
    .where(_sum.campaign == bindparam("uid"))
    .group_by(*_GROUP)
)
_OF_MONTH = select(total(_sum.cost)).where(
    *(_sum[name] == bindparam(name) for name in ("namespace", "provider", "month"))
)
_REPLY_SIZES = select(func.min(_sum.shortest_reply), func.max(_sum.longest_reply)).filter_by(
    campaign=bindparam("uid"), model=bindparam("model"), lab=bindparam("lab")
)
_CREDIT = (
    update(TOTALS)
    .where(*(_sum[name] == bindparam(f"of_{name}") for name in _KEY))
    .values(
        experiments=_sum.experiments + 1,
        improvements=_sum.improvements + bindparam("improved"),
        gain=_sum.gain + bindparam("gained"),
    )
)


class TotalStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        first = database.insert(TOTALS)
        new = first.excluded
        is_shortest = _sum.shortest_reply.is_(None) | (new.shortest_reply < _sum.shortest_reply)
        is_longest = new.longest_reply > _sum.longest_reply
        self._add = first.on_conflict_do_update(
            index_elements=_KEY,
            set_={
                **{name: _sum[name] + new[name] for name in _CHARGES},
                "shortest_reply": case((is_shortest, new.shortest_reply), else_=_sum.shortest_reply),
                "longest_reply": case((is_longest, new.longest_reply), else_=_sum.longest_reply),
            },
        )

    def add(self, before: CallEntry, after: CallEntry) -> None:
        """Counts a call that has been closed. `before` is open, or an estimate that `after` replaces."""
        was_served = after.state == "estimated" or after.input_tokens > 0
        self._database.run(
            self._add,
            **{name: getattr(after, name) for name in (*_KEY, "namespace", "provider")},
            cost=after.cost - before.cost,
            estimated=(after.cost if after.state == "estimated" else 0) - before.cost,
            unpriced=int(was_served and not after.priced and before.state == "open"),
            input_tokens=after.input_tokens,
            output_tokens=after.output_tokens,
            shortest_reply=after.output_tokens or None,
            longest_reply=after.output_tokens,
        )

    def credit(self, call: CallEntry, gain: float) -> None:
        """Counts an experiment for the model of the call that wrote it."""
        key = {f"of_{name}": getattr(call, name) for name in _KEY}
        self._database.run(_CREDIT, **key, improved=int(gain > 0), gained=gain)

    def keep_spending(self, uid: str) -> None:
        """Before a campaign is purged. What it spent stays in its months' sums, under no campaign's name."""
        months = (_sum.namespace, _sum.provider, _sum.month)
        spending = select(*months, total(_sum.cost)).filter_by(campaign=uid).group_by(*months)
        for namespace, provider, month, cost in self._database.rows(spending):
            key = {
                "campaign": f"purged:{namespace}",
                "month": month,
                "model": provider,
                "lab": "",
                "stage": "",
            }
            charges = dict.fromkeys(_CHARGES, 0) | {"cost": cost, "shortest_reply": None, "longest_reply": 0}
            self._database.run(self._add, **key, namespace=namespace, provider=provider, **charges)

    def of_campaign(self, uid: str) -> list[Totals]:
        return [Totals(*row) for row in self._database.rows(_OF_CAMPAIGN, uid=uid)]

    def of_month(self, namespace: str, provider: str, month: str) -> int:
        return int(self._database.value(_OF_MONTH, namespace=namespace, provider=provider, month=month))

    def reply_sizes(self, uid: str, model: str, lab: str) -> tuple[int, int]:
        """The tokens of the shortest reply and of the longest. Both are 0 before the first."""
        shortest, longest = self._database.rows(_REPLY_SIZES, uid=uid, model=model, lab=lab)[0]
        return shortest or 0, longest or 0
