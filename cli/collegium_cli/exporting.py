"""Writes a campaign's winning code, its outputs and the papers to a folder."""

import re
import sys
from collections.abc import Collection, Mapping
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from collegium.api.base import CollegiumError
from collegium.api.plan import Progress
from collegium.api.scalars import check_path
from collegium.api.status import GAIN_HELD
from collegium.api.task import Packages
from collegium.client import Archive, Refused

PAPER_FILES = ("paper.md", "paper.pdf", "paper.tex", "references.bib", "plot.png")
CONTENTS = {
    "solution": "the code, with the task's public files. It runs without Collegium.",
    "changes.patch": "what changed from the baseline, for `git apply`.",
    "outputs": "the files that this code's run wrote.",
    "report": "the platform's account of the campaign.",
    "papers": "what the agents wrote. Their scores are from development evidence.",
}
_IMPORT = re.compile(rb"^\s*(?:import|from)\s+(\w+)", re.MULTILINE)


def winner(progress: Progress) -> str | None:
    """The finding's finalist, or before there is a finding the best so far."""
    if progress.finding:
        return progress.finding.commit
    return progress.best.commit if progress.best else None


def doubts(progress: Progress) -> list[str]:
    """What whoever takes the winner's code should know."""
    finding = progress.finding
    if finding is None:
        return [f"sealed evidence has not judged this code, since the campaign is {progress.phase}."]
    if finding.verdict in GAIN_HELD:
        return finding.caveats
    return [f"this code's verdict is {finding.verdict}. {finding.message}"]


def write_campaign(archive: Archive, progress: Progress, folder: Path, patch: bytes = b"") -> list[str]:
    """Returns the paths. `patch` is the winner's, if the caller has it already."""
    files, names = papers(archive, progress.uid), []
    if commit := winner(progress):
        files["changes.patch"] = patch or archive.patch(progress.uid, commit)
        names = write_winner(archive, progress.uid, commit, folder)
    if not files:
        raise CollegiumError(f"{progress.name} has neither a candidate nor a paper to export.")
    names += files
    write(folder, {**files, "README.txt": readme(progress, names)})
    return [*names, "README.txt"]


def write_winner(archive: Archive, uid: str, commit: str, folder: Path) -> list[str]:
    """Returns the paths. `solution/` runs by itself: it has the public files, and the packages' versions."""
    code = archive.files(uid, commit)
    if pins := _pins(archive.packages(uid), code):
        # The task's own file stays as it is, so that the patch applies.
        name = "requirements.lock" if "requirements.txt" in code else "requirements.txt"
        code[name] = pins.encode()
    files = {f"solution/{path}": content for path, content in code.items()}
    outputs = {f"outputs/{path}": path for path in archive.outputs(uid, commit)}
    for target, path in outputs.items():
        (folder / check_path(target)).parent.mkdir(parents=True, exist_ok=True)
        archive.save_output(uid, commit, path, folder / target)
    write(folder, files)
    return [*files, *outputs]


def _pins(packages: Packages, code: Mapping[str, bytes]) -> str:
    """What the task asked for, and whatever else the code imports, at the versions that its runs had."""
    versions = {
        canonicalize_name(line.partition(" ")[0]): line.partition(" ")[2] for line in packages.installed
    }
    wanted = [Requirement(line).name for line in (*packages.requirements, *packages.pins)]
    imported = {
        name.decode() for path in code if path.endswith(".py") for name in _IMPORT.findall(code[path])
    }
    known = packages_distributions()
    for module in imported - {"collegium_cell", *sys.stdlib_module_names}:
        wanted += known.get(module, [module])
    names = sorted(set(map(canonicalize_name, wanted)) & versions.keys())
    # A build's own mark, such as +cpu, is on no public index.
    lines = [f"{name}=={versions[name].partition('+')[0]}\n" for name in names]
    return (
        "".join([f"# Its runs had Python {versions.get(canonicalize_name('python'))}.\n", *lines])
        if lines
        else ""
    )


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


def readme(progress: Progress, paths: Collection[str]) -> bytes:
    """Keeps the verdict with the code, for someone who is handed the folder alone. It is plain text."""
    finding = progress.finding
    lines = [f"Exported from the Collegium campaign {progress.name}.", ""]
    if finding:
        lines.append(f"{finding.verdict}: {finding.message}")
        if finding.caveats:
            lines += ["", "What weakens it:", *(f"- {caveat}" for caveat in finding.caveats)]
    else:
        lines.append(f"The campaign was {progress.phase}, so sealed evidence had not judged any code.")
    lines.append("")
    if commit := winner(progress):
        lines += [f"The code is that of commit {commit}.", ""]
    present = {path.partition("/")[0] for path in paths}
    lines += [f"{name}: {meaning}" for name, meaning in CONTENTS.items() if name in present]
    return "".join(f"{line}\n" for line in lines).encode()


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        target = folder / check_path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CollegiumError(f"{folder} exists and is not an empty folder. Name another.")
