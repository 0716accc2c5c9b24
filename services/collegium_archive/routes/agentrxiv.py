"""The routes that Agent Laboratory's AgentRxiv client uses. They serve the default library."""

from typing import Annotated

from fastapi import APIRouter, File, Request, Response, UploadFile
from fastapi.responses import JSONResponse, RedirectResponse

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
    results = [
        {
            "id": hit.paper.id,
            "filename": hit.paper.filename,
            "similarity": hit.similarity,
            "pdf_url": str(request.url_for("uploaded", filename=hit.paper.filename)),
            **hit.paper.model_dump(include={"title", "metric", "score", "verification"}),
        }
        for hit in await library.search(q[:4000], where, RESULTS)
    ]
    return JSONResponse({"query": q, "results": results})


@router.post("/upload")
async def upload(
    caller: AsAnyone, pdf: Annotated[UploadFile, File()], commands: Given[UploadCommands]
) -> Response:
    paper = await commands.upload(_namespace(caller), LIBRARY, pdf.filename or "", await pdf.read())
    return RedirectResponse(f"/view/{paper.id}", 302)


@router.get("/update")
async def update(caller: AsAnyone, commands: Given[UploadCommands]) -> Response:
    """Takes in the PDFs that were copied into the state folder's uploads/."""
    namespace = _namespace(caller)
    # The folder belongs to no tenant, so only the person at the machine may take from it.
    refused = await commands.upload_inbox(namespace, LIBRARY) if caller.claims.namespace is None else []
    return JSONResponse({"message": "Uploaded documents updated", "refused": refused})


@router.get("/uploads/{filename}")
async def uploaded(caller: AsAnyone, filename: str, papers: Given[PaperStore]) -> Response:
    paper = papers.named(_namespace(caller), filename)
    if paper is None:
        raise not_found(filename)
    return await paper_file(papers, paper, "paper.pdf")


def _namespace(caller: Requester) -> str:
    caller.require("owner")
    return caller.claims.namespace or "default"
