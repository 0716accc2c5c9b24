"""Optuna, which tunes a program's numbers with no proposer, as Mutate does."""

from random import Random

import optuna

from benchmarks.search import tasks

optuna.logging.set_verbosity(optuna.logging.ERROR)


def with_optuna(task_name: str, seed: int, experiments: int) -> list[float]:
    """Its default sampler. It is given the start as its first trial, and each number's range."""
    task, measuring = tasks.make(task_name, seed), Random(f"measure/{task_name}/{seed}")
    names = [f"x{place}" for place in range(len(task.start))]
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(dict(zip(names, task.start, strict=True)))
    curve = []
    for _ in range(experiments + 1):
        trial = study.ask()
        study.tell(trial, task.measure([trial.suggest_float(name, 0, 1) for name in names], measuring))
        curve.append(task.true_score([study.best_params[name] for name in names]))
    return curve
