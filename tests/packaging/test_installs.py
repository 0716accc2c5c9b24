"""The quickstart from an installed copy, outside the checkout. Dependencies are borrowed, not downloaded."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", [wheel, lambda folder: f"git+file://{ROOT}"], ids=["wheel", "git"])
def test_an_installed_copy_runs_the_quickstart(tmp_path, source):
    environment, work = tmp_path / "venv", tmp_path / "work"
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    # A path in a .pth file is searched, but its own .pth files, which lead to the checkout, are not read.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = environment / "bin/python"
    run(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        source(tmp_path),
        cwd=tmp_path,
    )
    work.mkdir()
    assert run(python, "-c", "import collegium_cli; print(collegium_cli.__file__)", cwd=work).startswith(
        str(packages)
    )

    collegium = environment / "bin/collegium"
    campaign = json.loads(run(collegium, "run", ROOT / "examples/quickstart.yaml", "--json", cwd=work))
    assert campaign["status"]["finding"]["verdict"] == "Confirmed"
    run(collegium, "export", cwd=work)
    assert (work / "quickstart-export/report/paper.pdf").read_bytes().startswith(b"%PDF")
