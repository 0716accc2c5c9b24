"""Abstracts from arXiv, where the administrator allows it. Agents reach nothing but the archive."""

import asyncio
import re
from functools import partial

from collegium.api.papers import Reading, Source
from collegium.decisions.claims import plain
from collegium.decisions.refusals import ThirdPartyFailed

API = "https://export.arxiv.org/api/query"
TIMEOUT_SECONDS = 15
MAX_TERMS = 12


class Arxiv:
    def __init__(self, url: str) -> None:
        import arxiv

        # The client spaces its requests three seconds apart, as arXiv asks, provided that they take turns.
        self._client = arxiv.Client(page_size=10, num_retries=0)
        self._client.query_url_format = url + "?{}"
        # It has no setting for a timeout.
        session = self._client._session
        session.get = partial(session.get, timeout=TIMEOUT_SECONDS)
        self._turn = asyncio.Lock()

    async def search(self, query: str, limit: int) -> list[Reading]:
        async with self._turn:
            try:
                return await asyncio.to_thread(self._search, query, limit)
            except Exception as error:
                # Not a 5xx: that would make clients wait for it, and a lab does well without.
                raise ThirdPartyFailed(
                    "ArxivUnreachable", f"arXiv did not answer ({type(error).__name__})."
                ) from error

    def _search(self, query: str, limit: int) -> list[Reading]:
        import arxiv

        terms = re.findall(r"[^\W_]{3,}", query.lower())[:MAX_TERMS]
        if not terms:
            return []
        search = arxiv.Search(" OR ".join(f'all:"{term}"' for term in terms), max_results=limit)
        return [
            Reading(
                source=Source(
                    key="arxiv:" + re.sub(r"v\d+$", "", found.get_short_id()),
                    title=plain(found.title),
                    authors=[plain(author.name) for author in found.authors],
                    year=found.published.year,
                ),
                text=found.summary,
            )
            for found in self._client.results(search)
        ]
