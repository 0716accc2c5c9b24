"""Sealed evidence across runs and campaigns: its repeats, its items' identity, and who learns of it."""

import json
from itertools import count, permutations

import pytest
from prometheus_client.parser import text_string_to_metric_families

from collegium.api.papers import Draft
from collegium.client import Refused
from collegium.tasks import split
from tests.support import dial
from tests.support.stage import Trial, run

ROWS = [{"difficulty": n % 100, "question": f"Café number {n}", "weight": n + 0.5} for n in range(200)]


def task(rows):
    return dial.FILES | {"items.jsonl": "".join(json.dumps(row) + "\n" for row in rows)}


def confirming(stage, levels=(60,), **settings):
    trial = stage.campaign(**settings)
    for level in levels:
        trial.experiment(level)
    trial.end_search()
    return trial


def play(trial, shift=lambda: 0, seconds=0):
    """Runs the confirmation to its end, with each run's level moved by `shift`. Gives the leases."""
    leases, items = [], trial.bundle("confirmation").items
    while trial.progress.finding is None:
        while lease := trial.lease("confirmation"):
            level = float(lease.solution["solution.py"].split()[2]) + shift()
            values = [float(item.row["difficulty"] < level) for item in items]
            trial.report(
                lease, outcome="scored", score=sum(values) / len(values), values=values, seconds=seconds
            )
            leases.append(lease)
        run(trial.stage.archive.finding_commands.conclude(trial.uid))
    return leases


def wobble():
    turns = count()
    return lambda: 3 * (next(turns) % 7)


def test_steady_runs_cost_two_more_and_keep_their_test(stage):
    trial = confirming(stage, (40, 50, 60))
    assert len(play(trial)) == 4 + 2
    assert (trial.progress.finding.method, trial.progress.finding.variation) == ("McNemar", "Steady")


def test_runs_that_vary_are_repeated_in_shuffled_turns_each_with_a_fresh_seed(stage):
    trial = confirming(stage, (50, 60, 70), confirmation={"repeats": 12})
    leases = play(trial, wobble())
    finding = trial.progress.finding
    assert (finding.verdict, finding.method, finding.runs) == ("Confirmed", "ItemsAndRuns", 12)
    assert len(leases) == len({lease.seed for lease in leases}) == 4 * 12
    assert sum(lease.keep_outputs for lease in leases) == 3
    codes = [lease.solution["solution.py"] for lease in leases[6:46]]
    turns = {tuple(codes[first : first + 4]) for first in range(0, 40, 4)}
    assert len(turns) > 3 and turns <= set(permutations(set(codes)))
    assert finding.sealed_uses == 1


def test_a_crash_between_rounds_repeats_nothing(stage):
    trial = confirming(stage)
    trial.referee("confirmation")
    run(stage.archive.finding_commands.conclude(trial.uid))
    with stage.down():
        pass
    run(stage.archive.finding_commands.conclude(trial.uid))
    assert len(play(trial)) == 2


def test_a_budget_with_no_time_for_repeats_gets_one_run_each_and_says_so(stage):
    trial = confirming(stage)
    assert len(play(trial, wobble(), seconds=100)) == 4
    finding = trial.progress.finding
    assert (finding.verdict, finding.method, finding.variation) == ("Confirmed", "McNemar", "Uncounted")
    assert "luck in one run" in stage.operator.paper_file(trial.progress.report, "paper.md").decode()


def test_repeats_that_would_pass_the_money_are_not_begun(stage):
    trial = confirming(stage, subjectModel="scripted/small", budget={"usd": "1"})
    while lease := trial.lease("confirmation"):
        for _ in range(10):
            key, _ = trial.reserve(1000, 1000, lease=lease)
            trial.settle(key, 1000, 1000)
        trial.report(lease)
    trial.put("Confirming", budget={"usd": "0.1"})
    assert play(trial) == []
    assert trial.progress.finding.variation == "Unknown"


def test_only_sealed_runs_of_a_task_that_asks_for_it_are_reseeded(stage):
    source = {"configMapRef": {"name": "task"}, "overrides": {"reseed": True}}
    trial = Trial(stage, task=source)
    assert not trial.lease().reseed
    assert all(lease.reseed for lease in play(confirming(stage, task=source)))
    assert not any(lease.reseed for lease in play(confirming(stage)))


def test_the_campaigns_minimum_gain_decides(stage):
    finding = confirming(stage, confirmation={"minimumGain": "0.7"}).conclude()
    assert finding.verdict == "NotConfirmed" and "more than 0.7" in finding.message


def respelt(row):
    question = row["question"].upper().replace("É", "E\u0301").replace(" ", "  ")
    return {"Question": question, "weight": f"{row['weight']:.3f}", "difficulty": float(row["difficulty"])}


CHANGES = {
    "a constant column": lambda n, row: row | {"source": "ward 3"},
    "a new measurement": lambda n, row: row | {"height": n * 37 % 91},
    "a running id": lambda n, row: {"id": 1000 - n} | row,
    "a column less": lambda n, row: {name: row[name] for name in ("difficulty", "question")},
    "a column renamed": lambda n, row: {name.replace("weight", "kg"): value for name, value in row.items()},
    "other spellings": lambda n, row: respelt(row),
}


def sealed_questions(trial):
    rows = [
        {name.lower(): cell for name, cell in item.row.items()} for item in trial.bundle("confirmation").items
    ]
    return sorted(int(row["question"].split()[-1]) for row in rows)


@pytest.mark.parametrize("change", CHANGES)
def test_a_library_knows_its_items_again_and_keeps_them_on_their_sides(stage, change):
    first = confirming(stage, files=task(ROWS))
    first.conclude()
    second = confirming(stage, files=task(CHANGES[change](n, row) for n, row in enumerate(ROWS)))
    finding = second.conclude()
    assert sealed_questions(second) == sealed_questions(first)
    assert finding.sealed_uses == 2
    assert finding.caveats[0].startswith("One earlier finding used these sealed items.")


def test_tasks_that_share_only_an_id_and_a_label_share_no_items(stage):
    for subject in ("cats", "dogs"):
        rows = [{"id": n, "difficulty": n % 100, subject: f"{subject} {n}"} for n in range(200)]
        assert confirming(stage, files=task(rows)).conclude().sealed_uses == 1


def test_tasks_that_share_only_their_answers_share_no_items(stage):
    for column in ("question", "problem"):
        rows = [{column: f"What is {column} number {n}?", "difficulty": n / 2} for n in range(200)]
        assert confirming(stage, files=task(rows)).conclude().sealed_uses == 1


def test_what_was_stored_under_each_rows_plain_hash_still_counts(stage, monkeypatch):
    wider = [row | {"source": "ward 3"} for row in ROWS]
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(split, "contents", list)
        earlier_release.setattr(split, "earlier_ids", lambda rows, earlier: [[] for _ in rows])
        first = confirming(stage, files=task(ROWS))
        first.conclude()
        under_way = stage.campaign(files=task(wider))
        developed = {item.row["question"] for item in under_way.bundle().items}
    with stage.down():
        pass
    assert {item.row["question"] for item in under_way.bundle().items} == developed

    later = confirming(stage, files=task(ROWS))
    assert later.conclude().sealed_uses == 2
    never_shown = [n for n in sealed_questions(first) if f"Café number {n}" not in developed]
    assert sealed_questions(later) == never_shown != []


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["Papers", "Graph"])
def test_no_sealed_figure_and_no_verdict_reaches_a_later_agent(stage, strategy):
    first = stage.campaign(name="first")
    best = first.experiment(60)
    draft = Draft(title="Turning the dial", abstract="Solve more by turning it.", experiments=[best.commit])
    paper = first.agent().request("POST", f"/campaigns/{first.uid}/papers", draft, "key").json()["id"]
    finding, report = first.conclude(), first.progress.report
    second = stage.campaign(name="second", strategy=strategy, continueFrom="first")

    owner = stage.client(role="owner", namespace="team")
    seen = {hit.paper.id: hit.paper.verification for hit in owner.search("team", "Solve more")}
    assert seen == {paper: "Confirmed", report: "Confirmed"}
    for reader in (second.agent(), owner.as_guest("visitor")):
        hits = reader.search("team", "Solve more, on sealed items")
        assert [(hit.paper.id, hit.paper.verification) for hit in hits] == [(paper, "Measured")]
        for path in (f"/papers/{report}", f"/papers/{report}/files/paper.md"):
            with pytest.raises(Refused, match="no paper"):
                reader.request("GET", path)
    with pytest.raises(Refused, match="no paper"):
        second.agent().request("PUT", f"/campaigns/{second.uid}/readings/{report}")
    with pytest.raises(Refused):
        second.agent().contributions(first.uid)
    told = [second.brief(), second.agent().assignment(second.uid), *second.contributions]
    text = "".join(one.model_dump_json() for one in told)
    assert str(best.score) in text
    assert str(finding.score) not in text and "Confirmed" not in text


def test_the_metrics_leave_sealed_scores_out_while_a_labs_own_program_could_read_them(stage):
    def kinds():
        families = text_string_to_metric_families(stage.http.get("/metrics").text)
        scores = next(family for family in families if family.name == "collegium_score")
        return {sample.labels["kind"] for sample in scores.samples if sample.labels["campaign"] == "first"}

    confirming(stage, name="first").conclude()
    assert {"sealed", "sealed_baseline"} < kinds()
    second = stage.campaign(name="second", lab={"agent": {"command": ["mine"]}})
    assert kinds() == {"baseline", "best"}
    second.conclude()
    assert "sealed" in kinds()


def test_a_suspected_leak_is_told_before_the_baseline_and_weakens_the_finding(stage):
    words = [" ".join(f"w{n * 7 + k * 1009}" for k in range(20)) for n in range(100)]
    rows = [{"difficulty": n % 100, "question": f"{words[n % 100]} {'?!'[n // 100]}"} for n in range(200)]
    *_, notice = Trial(stage, files=task(rows)).progress.notices
    assert notice.startswith("Suspected leak")
    trial = confirming(stage, files=task(rows))
    finding = trial.conclude()
    assert (finding.verdict, finding.caveats) == ("Confirmed", [notice])
    (report,) = stage.client(role="owner", namespace="team").papers(trial.uid)
    assert "A leak is suspected" in finding.message and "A leak is suspected" in report.abstract
