"""What each library has done with each item, so that sealed evidence stays sealed across campaigns."""

import json

from collegium.api.task import Item
from collegium_archive.campaigns.store import Campaign
from collegium_archive.database import Database

_OF_ITEMS = "namespace = ? AND library = ? AND item IN (SELECT value FROM json_each(?))"


def _key(campaign: Campaign, items: list[Item]) -> tuple[str, str, str]:
    return campaign.namespace, campaign.spec.library, json.dumps(sorted({item.id for item in items}))


class ItemUses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def develop(self, campaign: Campaign, items: list[Item]) -> None:
        self._database.run(
            "INSERT INTO item_uses SELECT ?, ?, value, 1, 0 FROM json_each(?) WHERE true"
            " ON CONFLICT DO UPDATE SET developed = 1",
            *_key(campaign, items),
        )

    def unseen(self, campaign: Campaign, items: list[Item]) -> list[Item]:
        """Those whose whole group the library has never used for development."""
        sql = f"SELECT item FROM item_uses WHERE developed AND {_OF_ITEMS}"
        developed = set(self._database.column(sql, *_key(campaign, items)))
        spoiled = {item.group for item in items if item.id in developed}
        return [item for item in items if item.group not in spoiled]

    def seal(self, campaign: Campaign, items: list[Item]) -> int:
        """Counts one more use, and gives the count of the most used."""
        key = _key(campaign, items)
        self._database.run(
            "INSERT INTO item_uses SELECT ?, ?, value, 0, 1 FROM json_each(?) WHERE true"
            " ON CONFLICT DO UPDATE SET sealed = sealed + 1",
            *key,
        )
        return int(self._database.value(f"SELECT max(sealed) FROM item_uses WHERE {_OF_ITEMS}", *key))
