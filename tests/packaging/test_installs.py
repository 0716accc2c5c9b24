"""The demo from an installed copy, outside the checkout, with only its declared dependencies.

`make test-packaging` installs those once, into DECLARED, so that the tests need no package index.
"""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DECLARED = ROOT / ".venv/declared"
PIP = (sys.executable, "-m", "pip")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_the_source_archive(folder):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)


def from_git(folder):
    run(*PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, f"git+file://{ROOT}")


@pytest.mark.parametrize("build", [from_the_source_archive, from_git])
def test_an_installed_copy_runs_the_demo(tmp_path, build):
    environment, work = tmp_path / "venv", tmp_path / "work"
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (declared,) = DECLARED.glob("lib/*/site-packages")
    (packages / "declared.pth").write_text(str(declared))
    python, collegium = environment / "bin/python", environment / "bin/collegium"
    build(tmp_path)
    # With no index, this fails unless what is there meets all that the wheel requires.
    run(*PIP, "--python", python, "install", "--no-index", *tmp_path.glob("*.whl"), cwd=tmp_path)
    work.mkdir()
    where = (
        "from importlib.util import find_spec as f; print(f('collegium_cli').origin, f('pytest'), f('torch'))"
    )
    assert run(python, "-c", where, cwd=work) == f"{packages}/collegium_cli/__init__.py None None\n"

    campaign = json.loads(run(collegium, "run", ROOT / "examples/quickstart.yaml", "--json", cwd=work))
    assert campaign["status"]["finding"]["verdict"] == "Confirmed"
    assert "similarity" in run(collegium, "search", "recognising numerals written by hand", cwd=work)
    run(collegium, "export", cwd=work)
    assert (work / "quickstart-export/report/paper.pdf").read_bytes().startswith(b"%PDF")
