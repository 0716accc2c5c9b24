"""What each library has done with each item, so that sealed evidence stays sealed across campaigns."""

from typing import Any

from sqlalchemy import Boolean, Column, Integer, Table, Text, delete, literal, select

from collegium.api.task import Item
from collegium.decisions.lifecycle.state import CampaignState
from collegium_archive.stores.database import TABLES, Database
from collegium_archive.stores.prepared import AnyRow

ITEMS_IN_A_QUERY = 10_000
ITEM_USES = Table(
    "item_uses",
    TABLES,
    Column("namespace", Text, primary_key=True),
    Column("library", Text, primary_key=True),
    Column("item", Text, primary_key=True),
    Column("developed", Boolean, nullable=False),
    Column("sealed", Integer, nullable=False),
    sqlite_with_rowid=False,
)


class ItemUseStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def develop(self, campaign: CampaignState, items: list[Item]) -> None:
        self._count(campaign, items, first={"developed": True, "sealed": 0}, again={"developed": True})

    def seal(self, campaign: CampaignState, items: list[Item]) -> int:
        """Counts one more use, and gives the count of the most used."""
        once_more = {"sealed": ITEM_USES.c.sealed + 1}
        self._count(campaign, items, first={"developed": False, "sealed": 1}, again=once_more)
        return int(max(use.sealed for use in self._uses(campaign, items)))

    def unseen(self, campaign: CampaignState, items: list[Item]) -> list[Item]:
        """Those whose whole group the library has never used for development."""
        developed = {use.item for use in self._uses(campaign, items) if use.developed}
        spoiled = {item.group for item in items if developed.intersection([item.id, *item.aliases])}
        return [item for item in items if item.group not in spoiled]

    def move(self, old: str, new: str) -> None:
        """Where both namespaces have used an item, their uses add up."""
        columns = [literal(new), *list(ITEM_USES.c)[1:]]
        moved = self._database.insert(ITEM_USES)
        moved = moved.from_select(ITEM_USES.c.keys(), select(*columns).where(ITEM_USES.c.namespace == old))
        both = {
            "developed": ITEM_USES.c.developed | moved.excluded.developed,
            "sealed": ITEM_USES.c.sealed + moved.excluded.sealed,
        }
        self._database.run(moved.on_conflict_do_update(index_elements=ITEM_USES.primary_key, set_=both))
        self._database.run(delete(ITEM_USES).filter_by(namespace=old))

    def _count(
        self, campaign: CampaignState, items: list[Item], first: dict[str, Any], again: dict[str, Any]
    ) -> None:
        statement = self._database.insert(ITEM_USES)
        statement = statement.on_conflict_do_update(index_elements=ITEM_USES.primary_key, set_=again)
        row = {"namespace": campaign.namespace, "library": campaign.spec.library, **first}
        self._database.run_each(statement, [row | {"item": item} for item in _ids(items)])

    def _uses(self, campaign: CampaignState, items: list[Item]) -> list[AnyRow]:
        of_library = select(ITEM_USES).filter_by(namespace=campaign.namespace, library=campaign.spec.library)
        ids = _ids(items)
        uses: list[AnyRow] = []
        for start in range(0, len(ids), ITEMS_IN_A_QUERY):
            some = ids[start : start + ITEMS_IN_A_QUERY]
            uses += self._database.rows(of_library.where(ITEM_USES.c.item.in_(some)))
        return uses


def _ids(items: list[Item]) -> list[str]:
    return sorted({name for item in items for name in (item.id, *item.aliases)})
