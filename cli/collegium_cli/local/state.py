"""A state folder: the archive's stores, and beside them what the cluster would keep."""

import json
import time
from pathlib import Path

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.local import filename, results_folder
from collegium_archive.system.files import replace
from collegium_cli import servers

SERVERS = "servers.json"


class StateFolder:
    def __init__(self, path: Path, is_scratch: bool = False) -> None:
        """A scratch folder's campaigns are thrown away with it, so it never uses a server."""
        self._is_scratch = is_scratch
        self.given = path
        self.path = path.absolute()
        self.access = self.path / "access.json"

    def exists(self) -> bool:
        return any((self.path / name).is_file() for name in ("state.db", SERVERS))

    def servers(self) -> dict[str, str]:
        """The database and the blobs that it uses in place of its own, as the archive's variables."""
        if self._is_scratch:
            return {}
        path = self.path / SERVERS
        remembered: dict[str, str] = json.loads(path.read_bytes() or "{}") if path.exists() else {}
        given = servers.given()
        if given and not remembered and self.exists():
            raise CollegiumError(
                f"{self.given} has stores of its own. To move them, run `collegium backup`, and "
                "then `collegium restore` with --database, --blobs and another --state."
            )
        # What stands before an @ is a user and a password, which may change.
        places = [
            {name: url.rpartition("@")[2] for name, url in urls.items()} for urls in (remembered, given)
        ]
        if remembered and not places[1].items() <= places[0].items():
            raise CollegiumError(
                f"{self.given} uses {' and '.join(places[0].values())}. For other stores choose another "
                f"--state, or, if these have moved, edit its {SERVERS}."
            )
        return remembered | given

    def remember(self, used: dict[str, str]) -> None:
        """Once they have worked. Only the folder's owner may read them, since they may hold a password."""
        if used:
            (self.path / SERVERS).touch(0o600)
            (self.path / SERVERS).write_text(json.dumps(used))

    def require(self) -> None:
        if not (self.servers() or self.exists()):
            raise CollegiumError(f"{self.given} is not a state folder. `collegium run` makes one.")

    def create(self) -> None:
        if any((self.path / name).exists() for name in ("contribution.json", "checkout.json")):
            raise CollegiumError(
                f"{self.given} belongs to a clone or a checkout. Choose a folder with --state."
            )
        try:
            new = not self.path.exists()
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.path / "logs").mkdir(exist_ok=True)
        except OSError as error:
            raise CollegiumError(f"The state folder {self.given} cannot be made: {error.strerror}.") from None
        if new:
            (self.path / ".gitignore").write_text("*\n")

    def ask_for(self) -> None:
        (self.path / "wanted").touch()

    def is_asked_for(self) -> bool:
        asked = self.path / "wanted"
        return asked.exists() and time.time() - asked.stat().st_mtime < 2

    def campaigns(self) -> list[Campaign]:
        return [
            Campaign.model_validate_json(p.read_bytes()) for p in sorted(self.path.glob("campaigns/*.json"))
        ]

    def campaign(self, name: str) -> Campaign | None:
        path = self._campaign_file(name)
        return Campaign.model_validate_json(path.read_bytes()) if path.exists() else None

    def keep(self, campaign: Campaign) -> None:
        content = json.dumps(campaign.to_json(), indent=2).encode()
        replace(self._campaign_file(campaign.metadata.name), content, self.path / "logs")

    def log(self, name: str, campaign: Campaign | None = None) -> Path:
        return (self.logs(campaign) if campaign else self.path / "logs") / f"{filename(name)}.log"

    def logs(self, campaign: Campaign) -> Path:
        return self.path / "logs" / campaign.metadata.uid

    def packages(self, campaign: Campaign) -> Path:
        return self.path / "packages" / campaign.metadata.uid

    def checkpoints(self, campaign: Campaign) -> Path:
        return self.path / "checkpoints" / campaign.metadata.uid

    def results(self, campaign: Campaign) -> Path:
        return results_folder(self.given, campaign)

    def _campaign_file(self, name: str) -> Path:
        return self.path / "campaigns" / f"{filename(name)}.json"
