"""The routes that Agent Laboratory's AgentRxiv client uses. They serve the default library."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, File, Request, Response, UploadFile
from fastapi.responses import JSONResponse, RedirectResponse

from collegium_archive.errors import Refusal
from collegium_archive.preprints import pdf_text, uploads
from collegium_archive.preprints.papers import not_found
from collegium_archive.routes.access import AsAnyone, Caller
from collegium_archive.routes.papers import paper_file

router = APIRouter()
LIBRARY = "default"
RESULTS = 20


@router.get("/api/search")
async def search(caller: AsAnyone, request: Request, q: str = "") -> Response:
    library = caller.library(_namespace(caller), LIBRARY)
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
        for hit in await library.search(q[:4000], RESULTS)
    ]
    return JSONResponse({"query": q, "results": results})


@router.post("/upload")
async def upload(caller: AsAnyone, pdf: Annotated[UploadFile, File()]) -> Response:
    paper = await uploads.upload(
        caller.archive, _namespace(caller), LIBRARY, pdf.filename or "", await pdf.read()
    )
    return RedirectResponse(f"/view/{paper.id}", 302)


@router.get("/update")
async def update(caller: AsAnyone) -> Response:
    """Takes in the PDFs that were copied into the state folder's uploads/."""
    namespace, refused = _namespace(caller), []
    # The folder belongs to no tenant, so only the person at the machine may take from it.
    found = sorted((caller.archive.folder / "uploads").glob("*")) if caller.claims.namespace is None else []
    for path in found:
        if path.suffix.lower() == ".pdf" and path.is_file():
            with path.open("rb") as file:
                pdf = await asyncio.to_thread(file.read, pdf_text.MAX_BYTES + 1)
            try:
                await uploads.upload(caller.archive, namespace, LIBRARY, path.name, pdf)
            except Refusal as refusal:
                refused.append(str(refusal))
    return JSONResponse({"message": "Uploaded documents updated", "refused": refused})


@router.get("/uploads/{filename}")
async def uploaded(caller: AsAnyone, filename: str) -> Response:
    paper = caller.archive.papers.named(_namespace(caller), filename)
    if paper is None:
        raise not_found(filename)
    return await paper_file(caller.archive, paper, "paper.pdf")


def _namespace(caller: Caller) -> str:
    caller.require("owner")
    return caller.claims.namespace or "default"
