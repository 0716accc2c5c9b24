from datetime import timedelta

import pytest

from collegium.tasks import TaskError, check_solution, load
from tests.tasks.folders import OPENEVOLVE

PROGRAM = OPENEVOLVE["initial_program.py"]


def task(**changes):
    return load({name: text.encode() for name, text in (OPENEVOLVE | changes).items() if text is not None})


def test_the_timeout_and_system_message_are_taken_and_the_rest_is_listed():
    loaded = task()
    assert loaded.rules.timeout == timedelta(seconds=45)
    assert loaded.rules.description.startswith("Find the top of the hill.")
    assert loaded.notices[1].endswith(
        "max_iterations, llm, prompt.num_top_programs, evaluator.cascade_evaluation"
    )


def test_a_providers_key_in_the_config_reaches_nobody():
    loaded = task()
    assert "sk-" in OPENEVOLVE["config.yaml"]
    assert b"max_iterations" in loaded.public["config.yaml"]
    assert "sk-" not in repr(loaded)


def test_a_folder_needs_no_config_and_no_python():
    loaded = task(**{"config.yaml": None, "initial_program.py": None, "initial_program.rs": "fn main() {}"})
    assert (loaded.rules.entry, loaded.rules.timeout) == ("initial_program.rs", timedelta(seconds=300))
    assert check_solution(loaded.rules, loaded.solution, {"initial_program.rs": "anything"}) is None


@pytest.mark.parametrize(
    ("program", "refusal"),
    [
        (PROGRAM.replace("return 1.0", "x = 2\n    return x"), None),
        (PROGRAM.replace("\n\n", "\n").replace("\n", " \r\n"), None),
        (PROGRAM.replace("return guess()", "return 3"), "outside its EVOLVE-BLOCK, at 'return 3'"),
        (PROGRAM + "import os\n", "outside its EVOLVE-BLOCK"),
        (PROGRAM.replace("# EVOLVE-BLOCK-END\n", "") + "# EVOLVE-BLOCK-END\n", "outside its EVOLVE-BLOCK"),
        (PROGRAM.replace("# EVOLVE-BLOCK-END\n", ""), "must keep its EVOLVE-BLOCK-START and"),
    ],
)
def test_only_the_evolve_block_may_change(program, refusal):
    loaded = task()
    answer = check_solution(loaded.rules, loaded.solution, {"initial_program.py": program})
    assert answer is None if refusal is None else refusal in answer


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"evaluator.py": None}, "has no evaluator.py"),
        ({"config.yaml": "evaluator: {timeout: soon}"}, "give a number of seconds"),
        ({"config.yaml": "prompt: hello"}, "prompt must hold fields"),
    ],
)
def test_a_broken_folder_is_refused_with_the_cause(changes, message):
    with pytest.raises(TaskError, match=message):
        task(**changes)
