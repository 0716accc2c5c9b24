"""Has a local archive take in the PDFs of its watched folder, and says what became of each."""

import httpx2

from collegium_cli.output import tell


class FolderWatch:
    def __init__(self, archive_url: str) -> None:
        self._http = httpx2.Client(base_url=archive_url, trust_env=False, timeout=None)
        self._told: list[str] = []

    def look(self) -> None:
        """A trouble is told once, for as long as it lasts."""
        try:
            answer = self._http.get("/update")
        except httpx2.TransportError:
            # The archive is being started again.
            return
        if answer.is_success:
            intake = answer.json()
            for paper in intake["added"]:
                tell(f"Added paper {paper['id']}: {paper['title']} ({paper['filename']})")
            troubles = [f"Not added: {reason}" for reason in intake["refused"]]
        else:
            troubles = [f"The watched folder could not be taken in, and will be tried again: {answer.text}"]
        for trouble in troubles:
            if trouble not in self._told:
                tell(trouble)
        self._told = troubles

    def close(self) -> None:
        self._http.close()
