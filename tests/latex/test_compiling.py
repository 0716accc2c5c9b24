"""The LaTeX download compiles as it comes. These need xelatex and bibtex."""

import subprocess
from io import BytesIO
from zipfile import ZipFile

from collegium_archive.papers.formats.bundles import latex_zip
from tests.preprints.test_papers import hostile, publish
from tests.support import pdfs
from tests.support.formulas import SLY, UNFIT, USUAL, paper_with, scrambled


def compiled(packed, folder):
    """The PDF's text, and the log."""
    ZipFile(BytesIO(packed)).extractall(folder)
    xelatex = ["xelatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper"]
    more = [["bibtex", "paper"], xelatex, xelatex] if (folder / "references.bib").exists() else []
    for command in [xelatex, *more]:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    return pdfs.text_of((folder / "paper.pdf").read_bytes()), (folder / "paper.log").read_text(
        errors="replace"
    )


def test_a_paper_compiles_with_its_mathematics_references_plot_and_verdict(stage, tmp_path):
    trial = stage.campaign()
    earlier, _ = publish(trial, [trial.experiment(40)], title="Small turns & 5% more")
    trial.agent().read(trial.uid, earlier.id)
    method = rf"As before [paper:{earlier.id}], with γ ≥ 0 and $f(x) = \sum_i \frac{{x_i}}{{n}}$."
    paper, _ = publish(trial, [trial.experiment(60)], sections={"Method": method})
    trial.conclude()
    text, log = compiled(stage.operator.paper_file(paper.id, "latex.zip"), tmp_path)
    assert "As before [1]" in text and "∑" in text and "Confirmed" in text
    assert "undefined" not in log and "Missing character" not in log and "plot.png" in log
    report, _ = compiled(stage.operator.paper_file(trial.progress.report, "latex.zip"), tmp_path / "report")
    assert "The gain held" in report


def test_usual_formulas_lose_no_character(tmp_path):
    _, log = compiled(latex_zip(paper_with(USUAL)), tmp_path)
    assert "Missing character" not in log


def test_whatever_an_author_writes_compiles_and_reads_no_file(tmp_path):
    (tmp_path / "canary.tex").write_text("CANARY")
    reading = [r"\input{canary} $\input{canary}$ $\text{\input{canary}}$ $^^5cinput{canary}$"]
    text, _ = compiled(latex_zip(paper_with(reading + SLY + UNFIT[:7] + scrambled(1000))), tmp_path)
    assert "CANARY" not in text and r"\input{canary}" in text
    text, _ = compiled(latex_zip(hostile()), tmp_path / "hostile")
    assert r"\end{document}" in text
