"""Writes a campaign's winning code, its outputs and the papers to a folder."""

from collections.abc import Mapping
from pathlib import Path

from collegium.api.base import CollegiumError
from collegium.api.plan import Progress
from collegium.api.scalars import check_path
from collegium.client import Archive, Refused

PAPER_FILES = ("paper.md", "paper.pdf", "paper.tex", "references.bib", "plot.png")


def winner(progress: Progress) -> str | None:
    """The finding's finalist, or before there is a finding the best so far."""
    if progress.finding:
        return progress.finding.commit
    return progress.best.commit if progress.best else None


def code_and_outputs(archive: Archive, uid: str, commit: str) -> dict[str, bytes]:
    files = {f"solution/{path}": text.encode() for path, text in archive.solution(uid, commit).items()}
    return files | {
        f"outputs/{path}": archive.output(uid, commit, path) for path in archive.outputs(uid, commit)
    }


def papers(archive: Archive, uid: str) -> dict[str, bytes]:
    files = {}
    for paper in archive.papers(uid):
        folder = "report" if paper.kind == "report" else f"papers/{paper.id}"
        for name in PAPER_FILES:
            try:
                files[f"{folder}/{name}"] = archive.paper_file(paper.id, name)
            except Refused as refusal:
                if refusal.reason != "FileNotFound":
                    raise
    return {path: content for path, content in files.items() if content}


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        target = folder / check_path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CollegiumError(f"{folder} exists and is not an empty folder. Name another.")
