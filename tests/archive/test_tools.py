"""What the archive does for agents with tools: probes, messages, live output, memory and carrying on."""

from uuid import uuid4

import pytest

from collegium import tools
from collegium.api.record import Note, OwnersMessage, Script
from collegium.api.runs import Heartbeat, Probe
from collegium.client import Refused
from collegium.tools.base import ToolContext
from collegium.tools.folder import LocalFolder
from tests.support import dial
from tests.support.stage import Trial

ONE_GPU = {"resources": {"limits": {"nvidia.com/gpu": 1}}}


def probe(trial, key=None, command="nvidia-smi", files=None):
    asked = Probe(command=command, files=files or {"try.py": "print(1)"})
    return trial.agent().request("POST", f"/campaigns/{trial.uid}/probes", asked, key or uuid4().hex).json()


def note(trial, text, agent=0, **more):
    written = Note(parents=[trial.progress.baseline.commit], text=text, **more)
    return trial.agent(agent).note(trial.uid, written)


def toolbox(trial, folder, agent=0):
    context = ToolContext(trial.agent(agent), trial.uid, LocalFolder(folder), list(tools.TOOLS))
    return lambda tool, **arguments: tools.call(context, tool, arguments)


def test_a_probe_costs_gpu_time_and_no_experiment_and_survives_a_restart(stage):
    trial = stage.campaign(sandbox=ONE_GPU, budget={"gpuHours": 1, "experiments": 1})
    assert not probe(trial, "key")["finished"]
    with stage.down():
        pass
    lease = trial.lease()
    assert (lease.kind, lease.command, lease.solution) == ("probe", "nvidia-smi", {"try.py": "print(1)"})
    stage.wait(9)
    trial.report(lease, outcome="scored", exit_status=2, output="No devices")
    assert probe(trial, "key") | {"exitStatus": 2, "output": "No devices", "finished": True} == probe(
        trial, "key"
    )
    spent = trial.progress.spent
    assert (spent.experiments, round(spent.gpu_hours * 3600), len(trial.contributions)) == (0, 9, 1)


def test_probes_cannot_pass_gpu_hours_or_fill_the_queue(stage):
    trial = stage.campaign(sandbox=ONE_GPU, budget={"gpuHours": "0.05"})
    for _ in range(4):
        probe(trial)
    with pytest.raises(Refused, match="4 probes under way"):
        probe(trial)
    with pytest.raises(Refused, match="gpuHours has no room"):
        for _ in range(100):
            if lease := trial.lease():
                stage.wait(14)
                trial.report(lease, outcome="scored", exit_status=0)
            probe(trial)
    assert 0.01 < trial.progress.spent.gpu_hours <= 0.05


def test_the_owner_sees_what_a_run_prints_but_never_a_sealed_one(stage):
    def beat(lease, pool):
        said = Heartbeat(epoch=lease.epoch, output="epoch <1>\n", printed=10)
        trial.as_referee(pool).request("POST", f"/runs/{lease.run}/heartbeat", said)
        page = stage.operator.forward("GET", f"/campaigns/{trial.uid}", {}, b"").text
        return [run.output for run in stage.operator.open_runs(trial.uid)], "epoch &lt;1&gt;" in page

    trial = stage.campaign()
    trial.submit(70)
    lease = trial.lease()
    assert beat(lease, "search") == (["epoch <1>\n"], True)
    trial.report(lease)
    trial.end_search()
    assert beat(trial.lease("confirmation"), "confirmation") == ([], False)


def test_a_message_is_in_every_brief_and_no_agent_can_forge_one(stage):
    trial = stage.campaign(strategy="Isolated")
    for _ in range(2):
        stage.operator.tell(trial.uid, OwnersMessage(text="Try trees.\r\n"), "key")
    note(trial, "Stop at once.", tags=["message"])
    for told in (trial.brief(0).messages, trial.agent(1).news(trial.uid).messages):
        assert [message.description for message in told] == ["Try trees."]
    trial.conclude()
    with pytest.raises(Refused, match="no agent would get the message"):
        stage.operator.tell(trial.uid, OwnersMessage(text="Too late."))


def test_every_brief_has_a_digest_of_what_worked_and_failed_except_under_sampling(stage):
    trial = stage.campaign()
    best = trial.experiment(60, description="Go higher")
    for level in (1, 2):
        trial.experiment(level, parent=best.commit, description="Go lower")
    trial.experiment(3, description="Guess", report={"outcome": "crashed"})
    for text in ("Height matters.", "height matters.", "Depth does not."):
        note(trial, text)
    note(trial, "Times a run.", script=Script(name="timer.py", text="pass"))
    digest = trial.brief(1).digest
    lists = (digest.worked, digest.failed, digest.notes, digest.scripts)
    assert [[(entry.text, entry.times) for entry in entries] for entries in lists] == [
        [("Go higher", 1)],
        [("Go lower", 2), ("Guess (crashed)", 1)],
        [("height matters.", 2), ("Depth does not.", 1)],
        [("timer.py: Times a run.", 1)],
    ]
    assert stage.campaign(strategy="Sampling").brief().digest is None


@pytest.mark.slow
def test_notes_that_say_the_same_are_merged_and_isolated_agents_find_only_their_own(stage, tmp_path):
    trial = stage.campaign(strategy="Isolated")
    theirs = trial.experiment(60, agent=1, description="A secret method")
    script = note(trial, "A secret profiler", agent=1, script=Script(name="secret.py", text="pass"))
    for text in (
        "Scaling the features helps a lot.",
        "Scaling the features helps very much.",
        "Trees are slow.",
    ):
        note(trial, text)
    use = toolbox(trial, tmp_path / "work")
    assert "Scaling the features" in use("search", query="normalise the inputs").text.splitlines()[0]
    assert [entry.times for entry in trial.brief().digest.notes] == [2, 1]

    answers = [use("brief"), use("search", query="A secret method"), use("view"), use("view", name="recent")]
    assert not any(
        answer.is_error or "secret" in answer.text or "follow-ups" in answer.text for answer in answers
    )
    refused = [use(tool, commit=one.commit[:8]) for tool in ("show", "checkout") for one in (theirs, script)]
    assert all(answer.is_error for answer in [*refused, use("view", name="clusters")])


def test_a_checkout_keeps_unsubmitted_changes_and_writes_into_no_other_folder(stage, tmp_path):
    trial = stage.campaign()
    other, use = trial.experiment(60), toolbox(trial, tmp_path / "work")
    use("checkout", commit=trial.progress.baseline.commit[:7])
    (tmp_path / "work/solution.py").write_text("mine")
    assert (
        "not submitted are in scratch/unsubmitted-" in use("checkout", commit=other.commit[:7].upper()).text
    )
    assert [path.read_text() for path in sorted(tmp_path.glob("work/**/solution.py"))] == [
        "mine",
        dial.solution(60),
    ]
    assert "collegium submit" in (tmp_path / "work/.collegium/TASK.md").read_text()

    (tmp_path / "own").mkdir()
    (tmp_path / "own/solution.py").write_text("mine")
    assert "is no checkout" in toolbox(trial, tmp_path / "own")("checkout").text
    assert (tmp_path / "own/solution.py").read_text() == "mine"


def test_graph_shows_other_lines_of_work_asks_to_combine_two_and_on_a_plateau_to_change_course(stage):
    def briefs():
        return [trial.brief(agent) for agent in range(30)]

    trial = stage.campaign(strategy="Graph", agents=30)
    parent = trial.experiment(30)
    child, apart = trial.experiment(60, parent=parent.commit), trial.experiment(50)
    trial.experiment(5)
    on_child = [brief for brief in briefs() if brief.base == child]
    assert {one.contribution.commit for brief in on_child for one in brief.inspirations} == {apart.commit}
    combining = next(brief for brief in on_child if brief.direction.startswith("Combine"))
    assert (combining.parents, combining.inspirations[0].files) == (
        [apart.commit],
        {"solution.py": dial.solution(50)},
    )
    assert trial.experiment(61, parents=[child.commit, *combining.parents]).parents == [
        child.commit,
        apart.commit,
    ]

    for level in range(20, 27):
        trial.experiment(level)
    assert not any("Change course" in brief.direction for brief in briefs())
    trial.experiment(27)
    assert 5 < sum("Change course" in brief.direction for brief in briefs()) < 25


@pytest.mark.parametrize("by", ["name", "commit"])
def test_a_campaign_continues_with_the_best_code_results_and_notes_and_no_sealed_figure(stage, tmp_path, by):
    first = stage.campaign(name="first")
    best, worse = first.experiment(60, description="Go higher"), first.experiment(5, description="Go lower")
    note(first, "Times a run.", script=Script(name="timer.py", text="pass"))
    named = "first" if by == "name" else best.commit[:7]
    assert (
        "first has not finished" in Trial(stage, name="early", continueFrom=named).progress.obstacle.message
    )
    assert stage.campaign(name="beside", startFrom=named).progress.baseline.score == best.score
    first.conclude()

    second = stage.campaign(name="second", continueFrom=named)
    assert (second.progress.baseline.score, second.progress.best, second.progress.spent.experiments) == (
        best.score,
        None,
        0,
    )
    carried = second.contributions[1:]
    assert [(one.kind, one.description, one.score) for one in carried] == [
        ("insight", "Go higher", best.score),
        ("insight", "Go lower", worse.score),
        ("insight", "Times a run.", None),
    ]
    digest = second.brief().digest
    assert [entries[0].text for entries in (digest.worked, digest.failed)] == ["Go higher", "Go lower"]
    use = toolbox(second, tmp_path / "work")
    for one in carried[1:]:
        use("checkout", commit=one.commit)
    assert (tmp_path / "work/solution.py").read_text() == dial.solution(5)
    assert (tmp_path / "work/scratch/timer.py").read_text() == "pass"
    second.experiment(90, parent=carried[1].commit)
    assert second.conclude().verdict == "Confirmed"
    for page in ("", "/graph", f"/contributions/{carried[0].commit}", f"/contributions/{carried[2].commit}"):
        assert stage.operator.forward("GET", f"/campaigns/{second.uid}{page}", {}, b"").status_code == 200


def test_a_shared_script_replaces_no_edit_and_only_a_checkout_is_sent_to_a_probe(stage, tmp_path):
    trial, folder = stage.campaign(), tmp_path / "work"
    use = toolbox(trial, folder)
    shared = note(trial, "Times it.", script=Script(name="t.py", text="print(1)")).commit
    use("checkout", commit=shared)
    assert "is no checkout" in use("probe", command="ls").text
    assert not use("checkout").is_error
    (folder / "scratch/t.py").write_text("mine")
    assert "Your changes that were not submitted are in" in use("checkout", commit=shared).text
    assert sorted(path.read_text() for path in folder.rglob("t.py")) == ["mine", "print(1)"]

    (folder / "my timer.py").write_text("print(2)")
    noted = use("note", text="Mine.", script=str(folder / "my timer.py"))
    assert noted.document["script"] == "my_timer.py"
