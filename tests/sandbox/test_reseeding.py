"""A reseeded run mixes its own seed into the seeds that the candidate's code sets."""

import json
import random
import shutil
import tempfile
from pathlib import Path
from textwrap import dedent

import pytest

from collegium_operator.install_runtime import PACKAGES
from tests.sandbox.harness import SERVICES, Sandbox, ordinary_user, python_for, task_files

FIRST_OF_42 = random.Random(42).random()
SEEDED = "import random\nrandom.seed(42)\nprint('score:', random.random())\n"


def command_task(command="sh run.sh", **settings):
    files = {"run.sh": "python train.py", "train.py": SEEDED}
    return task_files(
        None, files=files, solution=list(files), command=command, score=r"score: (\S+)", **settings
    )


def run(sandbox, solution=None, **fields):
    report = sandbox.run(solution, **{"reseed": True, **fields})
    assert report.outcome == "scored", f"{report.detail}\n{report.output}"
    return report


def train(sandbox, program, **fields):
    return run(sandbox, {"train.py": dedent(program) + "\nprint('score: 0')\n"}, **fields)


@pytest.fixture(scope="module")
def command():
    with Sandbox(command_task()) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def preloaded():
    libraries = ["numpy", "torch", "sklearn.model_selection", "scipy.stats"]
    with Sandbox(task_files(preload=libraries, reseed=True, timeout="100s")) as sandbox:
        yield sandbox


PRELUDE = """
import copy, json, pickle, random
import numpy as np, scipy.stats, torch
from numpy.random import PCG64, Generator, SeedSequence, default_rng
from sklearn.model_selection import train_test_split

class Dice(random.Random):
    pass
"""
FORMS = {
    "random": [
        "random.seed(seed) or random.random()",
        "random.Random(seed).random()",
        "random.Random(seed / 7).random()",
        "random.Random(str(seed)).random()",
        "random.Random(bytes([seed])).random()",
        "Dice(seed).random()",
    ],
    "NumPy": [
        "np.random.seed(seed) or np.random.rand()",
        "np.random.RandomState(seed).rand()",
        "np.random.RandomState([1, 2, seed]).rand()",
        "default_rng(seed).random()",
        "default_rng(seed=2**127 + seed).random()",
        "default_rng(SeedSequence(seed).spawn(2)[1]).random()",
        "Generator(PCG64(seed)).random()",
        "Generator(np.random.Philox(seed)).random()",
        "Generator(np.random.MT19937(np.int64(seed))).random()",
        "train_test_split(range(40), random_state=seed)[0]",
        "scipy.stats.norm.rvs(random_state=seed)",
    ],
    "PyTorch": [
        "torch.manual_seed(seed) and torch.rand(3).tolist()",
        "torch.random.manual_seed(-seed) and torch.rand(3).tolist()",
        "torch.rand(3, generator=torch.Generator().manual_seed(seed)).tolist()",
    ],
}


def solve(sandbox, body, **fields):
    lines = "".join(f"    {line}\n" for line in dedent(body).splitlines())
    return run(sandbox, f"{PRELUDE}\ndef solve():\n{lines}    return 1\n", **fields)


@pytest.mark.parametrize("library", FORMS)
def test_a_stream_depends_on_the_codes_seed_and_the_runs_and_on_nothing_else(preloaded, library):
    forms = FORMS[library]
    body = f"print(json.dumps([[{', '.join(forms)}] for seed in (42, 42, 43)]))"
    reports = [solve(preloaded, body, seed=seed) for seed in (1, 1, 2)]
    plain = solve(preloaded, body, seed=1, reseed=False)
    first, repeat, other, unmixed = (json.loads(report.output) for report in (*reports, plain))
    assert first == repeat
    assert first[0] == first[1]
    for form, *draws in zip(forms, first[0], first[2], other[0], unmixed[0], strict=True):
        assert len(set(map(str, draws))) == 4, form
    assert [reports[0].reseeded, plain.reseeded] == [[library], []]


def test_generators_keep_their_types_and_their_states_exactly(preloaded):
    body = """
        copiers = (copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing)))
        for copier in copiers:
            for generator in (Dice(1), np.random.RandomState(1), default_rng(1)):
                twin = copier(generator)
                assert type(twin) is type(generator) and twin.random() == generator.random()
            assert default_rng(copier(SeedSequence(1))).random() == default_rng(1).random()
            generator = torch.Generator().manual_seed(1)
            assert torch.rand(1, generator=copier(generator)) == torch.rand(1, generator=generator)
        assert isinstance(np.random.mtrand._rand, np.random.RandomState)
        assert type(default_rng(1).bit_generator) is PCG64
        for save, restore, draw in (
            (random.getstate, random.setstate, random.random),
            (np.random.get_state, np.random.set_state, np.random.rand),
            (torch.get_rng_state, torch.set_rng_state, lambda: torch.rand(1)),
        ):
            state, drawn = save(), draw()
            restore(state)
            assert draw() == drawn
    """
    solve(preloaded, body)


def test_a_seed_that_is_read_back_repeats_its_stream(preloaded):
    body = """
        assert torch.manual_seed(42).initial_seed() == 42 == SeedSequence(42).entropy
        seed, drawn = torch.seed(), torch.rand(1)
        torch.manual_seed(seed)
        assert torch.rand(1) == drawn
        sequence = SeedSequence()
        assert default_rng(sequence.entropy).random() == default_rng(sequence).random()
    """
    solve(preloaded, body)


def test_invalid_seeds_are_refused_in_the_same_words_and_are_not_reported(preloaded):
    body = """
        for seeder in (random.seed, np.random.seed, default_rng, torch.Generator().manual_seed):
            for seed in [{}] if seeder == random.seed else [{}, 1.5, "one", -(2**70)]:
                try:
                    seeder(seed)
                except Exception as error:
                    print(repr(error))
    """
    mixed, plain = solve(preloaded, body), solve(preloaded, body, reseed=False)
    assert mixed.output == plain.output != ""
    assert mixed.reseeded == []


def test_unseeded_generators_stay_random_and_are_not_reported(preloaded):
    body = """
        for make in (random.Random, np.random.RandomState, default_rng, lambda: default_rng().spawn(1)[0]):
            assert copy.deepcopy(make()).random() != make().random()
        random.seed(), np.random.seed(None), torch.seed(), torch.rand(1)
    """
    assert solve(preloaded, body).reseeded == []


def test_the_evaluator_is_not_reseeded():
    evaluator = """
        import random
        def evaluate(candidate, item):
            candidate.solve()
            return random.Random(42).random()
    """
    with Sandbox(task_files(evaluator, reseed=True)) as sandbox:
        report = run(sandbox)
    assert (report.score, report.reseeded) == (FIRST_OF_42, [])


def test_a_command_is_reseeded_only_in_the_runs_that_ask_for_it(command):
    mixed = run(command, kind="sealed")
    plain = run(command, reseed=False)
    assert (mixed.reseeded, plain.reseeded) == (["random"], [])
    assert mixed.score != plain.score == FIRST_OF_42
    assert run(command, {"run.sh": "SEED=42 python train.py"}).score == mixed.score
    assert run(command, seed=8).score != mixed.score
    assert "reseed" not in train(command, "import os; print(os.environ)", reseed=False).output.lower()


def test_every_process_of_a_run_draws_the_same_stream_from_a_seed_in_a_file(command):
    program = """
        import json, multiprocessing, random, subprocess, sys
        from numpy.random import default_rng

        def draw(_=None):
            seed = json.load(open("config.json"))["seed"]
            return [random.Random(seed).random(), default_rng(seed).random()]

        if __name__ == "__main__" and sys.argv[1:]:
            print(draw())
        elif __name__ == "__main__":
            import joblib
            json.dump({"seed": 42}, open("config.json", "w"))
            draws = [json.loads(subprocess.check_output([sys.executable, "train.py", "child"]))]
            for method in ("fork", "spawn"):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    draws.append(pool.apply(draw))
            draws += joblib.Parallel(2)([joblib.delayed(draw)()])
            assert draws == [draw()] * 4, draws
            print("score:", draws[0][0])
    """
    report = run(command, {"train.py": dedent(program)})
    assert report.score == run(command).score
    assert report.reseeded == ["random", "NumPy"]


def test_a_seed_that_a_module_of_the_solution_sets_as_it_is_imported_is_reported(command):
    assert run(command, {"run.sh": "python -c 'import train'"}).reseeded == ["random"]


def test_importing_libraries_is_not_reported_and_seeding_them_afterwards_is(command):
    program = """
        import glob, os, tempfile, numpy.random, scipy.stats, sklearn.ensemble, torch
        tempfile.mkdtemp()
        assert not glob.glob("../reseeded-*")
        torch.manual_seed(42)
    """
    assert train(command, program).reseeded == ["PyTorch"]


@pytest.mark.parametrize("script", ["python -I train.py", "python -E train.py", "python -S train.py"])
def test_a_python_that_ignores_its_environment_is_not_reported(command, script):
    report = run(command, {"run.sh": script})
    assert (report.score, report.reseeded) == (FIRST_OF_42, [])


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_a_c_program_is_not_reported(command):
    program = '#include <stdio.h>\n#include <stdlib.h>\nint main() { srand(42); puts("score: 1"); }'
    assert run(command, {"run.sh": "cc -x c train.py && ./a.out", "train.py": program}).reseeded == []


def test_a_run_cannot_report_a_name_of_its_own(command):
    assert train(command, "open('../reseeded-secret', 'w')").reseeded == []


def test_each_item_of_a_command_is_reseeded_with_its_own_seed(command):
    with Sandbox(command_task(items={"seeds": 3})) as sandbox:
        report = run(sandbox)
        seeds = [item.row["seed"] for item in sandbox.task.development]
    assert report.values == [run(command, seed=seed).score for seed in seeds]
    assert len(set(report.values)) == 3


def test_an_existing_sitecustomize_still_runs_and_a_librarys_own_seed_is_not_reported(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("GREETING = 'hello'")
    (tmp_path / "library.py").write_text("import random\nTABLE = random.Random(0).random()")
    with Sandbox(command_task(), f"--env=PYTHONPATH={tmp_path}") as sandbox:
        report = train(sandbox, "import library, sitecustomize; print(sitecustomize.GREETING)")
    assert (report.output.split()[0], report.reseeded) == ("hello", [])


def test_an_openevolve_program_is_reseeded():
    files = {
        "initial_program.py": "import random\nrandom.seed(42)\nSCORE = random.random()\n",
        "evaluator.py": "import runpy\ndef evaluate(path):\n"
        "    return {'combined_score': runpy.run_path(path)['SCORE']}\n",
    }
    with Sandbox(files) as sandbox:
        report = run(sandbox)
    assert report.score != FIRST_OF_42
    assert report.reseeded == ["random"]


def test_a_copy_of_the_runtime_reseeds_for_an_ordinary_user_as_in_a_pod():
    user = ordinary_user()
    with tempfile.TemporaryDirectory() as library:
        Path(library).chmod(0o755)
        for package in PACKAGES:
            shutil.copytree(SERVICES / package, Path(library, package))
        environment = {"PYTHONPATH": library, "TMPDIR": "/tmp"}
        task = command_task("python3 train.py")
        with Sandbox(task, env=environment, user=user, python=python_for(user)) as sandbox:
            assert run(sandbox).reseeded == ["random"]


@pytest.mark.parametrize("environment", ["os.environ | {'PYTHONPATH': '.'}", "{}", "{b'PYTHONPATH': b'.'}"])
def test_a_child_with_an_environment_of_its_own_is_reseeded_all_the_same(command, environment):
    program = (
        f"import os, subprocess, sys\nsubprocess.run([sys.executable, '-c', {SEEDED!r}], env={environment})"
    )
    scores = {run(command, {"train.py": program}, seed=seed).score for seed in (1, 2)}
    assert len(scores - {FIRST_OF_42}) == 2
