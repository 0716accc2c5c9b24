"""A state folder: the archive's stores, and beside them what the cluster would keep."""

import json
import time
from pathlib import Path

from collegium.api.base import CollegiumError
from collegium.api.campaign import Campaign
from collegium.local import filename, results_folder
from collegium_archive.system.files import replace


class StateFolder:
    def __init__(self, path: Path) -> None:
        self.given = path
        self.path = path.absolute()
        self.access = self.path / "access.json"

    def require(self) -> None:
        if not (self.path / "state.db").is_file():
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
