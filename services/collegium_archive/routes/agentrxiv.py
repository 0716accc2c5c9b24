"""The routes that Agent Laboratory's AgentRxiv client uses. They serve the default library."""

from typing import Annotated

from fastapi import APIRouter, File, Request, Response, UploadFile
from fastapi.responses import JSONResponse, RedirectResponse

from collegium_archive.commands.inbox import Inbox, Intake
from collegium_archive.commands.uploads import UploadCommands
from collegium_archive.queries.library import LibraryQuery
from collegium_archive.routes.access import AsAnyone, Requester
from collegium_archive.routes.papers import paper_file
from collegium_archive.routes.parts import Given
from collegium_archive.stores.papers import PaperStore, not_found

router = APIRouter()
LIBRARY = "default"
RESULTS = 20


@router.get("/api/search")
async def search(caller: AsAnyone, request: Request, library: Given[LibraryQuery], q: str = "") -> Response:
    where = caller.papers_in(_namespace(caller), LIBRARY)
    if not q.strip():
        return JSONResponse({"error": "No query provided"}, 400)
    found = await library.search(q[:4000], where, RESULTS)
    results = [
        {
            "id": hit.paper.id,
            "filename": hit.paper.filename,
            "similarity": hit.similarity,
            "passage": hit.passage,
            "is_match": hit.is_match,
            "pdf_url": str(request.url_for("uploaded", filename=hit.paper.filename)),
            **hit.paper.model_dump(include={"title", "metric", "score", "verification"}),
        }
        for hit in found.hits
    ]
    return JSONResponse({"query": q, "results": results, "searched_by": found.searched_by})


@router.post("/upload")
async def upload(
    caller: AsAnyone, pdf: Annotated[UploadFile, File()], commands: Given[UploadCommands]
) -> Response:
    paper = await commands.upload(_namespace(caller), LIBRARY, pdf.filename or "", await pdf.read())
    return RedirectResponse(f"/view/{paper.id}", 302)


@router.get("/update")
async def update(caller: AsAnyone, inbox: Given[Inbox]) -> Response:
    """Takes in the PDFs that were copied into the state folder's uploads/, or into a watched folder."""
    namespace = _namespace(caller)
    # The folders belong to no tenant, so only the person at the machine may take from them.
    intake = await inbox.take(namespace, LIBRARY) if caller.claims.namespace is None else Intake()
    added = [paper.model_dump(include={"id", "title", "filename"}) for paper in intake.added]
    return JSONResponse({"message": "Uploaded documents updated", "added": added, "refused": intake.refused})


@router.get("/uploads/{filename}")
async def uploaded(caller: AsAnyone, filename: str, papers: Given[PaperStore]) -> Response:
    paper = papers.named(_namespace(caller), filename)
    if paper is None:
        raise not_found(filename)
    return await paper_file(papers, paper, "paper.pdf")


def _namespace(caller: Requester) -> str:
    caller.require("owner")
    return caller.claims.namespace or "default"
