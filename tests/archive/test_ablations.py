import pytest

from collegium.api.ablation import AblatedPart, Ablation, SmallestPatch
from collegium.client import Refused
from collegium.tokens import Claims, sign
from tests.support import dial
from tests.support.stage import KEY, Trial

MARKUP = "<script>canary</script>"


def ablation_of(trial, commit, **changes):
    part = AblatedPart(number=1, path=MARKUP, change=MARKUP, effect="Helps", share=1, remark=MARKUP)
    smallest = SmallestPatch(parts=[1], score=1, share=1, message=MARKUP, label=MARKUP, text=MARKUP)
    fields = {"commit": commit, "baseline_commit": trial.progress.baseline.commit, "message": MARKUP}
    fields |= {"metric": "accuracy", "direction": "maximize", "shows_gain": True, "keep": 0.95}
    fields |= {"parts": [part], "smallest": smallest, "complete": True, "experiments": 4, "budget": 9}
    return Ablation(notes=[MARKUP], **fields | changes)


@pytest.fixture
def owner(stage):
    return stage.client(role="owner", namespace="team")


def test_an_owner_gets_the_campaigns_own_development_items_and_no_sealed_one(stage, owner):
    overrides = {"items": {"sealed": "0.8"}, "timeout": "7s"}
    trial = stage.campaign(task={"configMapRef": {"name": "task"}, "overrides": overrides}, seed=5)
    searched = trial.bundle()
    trial.experiment(60)
    trial.conclude()
    development = owner.development(trial.uid)
    assert (development.task.development, development.task.rules) == (searched.items, searched.rules)
    assert (development.spec.seed, development.task.solution) == (5, {"solution.py": dial.SOLUTION})
    sent = owner.request("GET", f"/campaigns/{trial.uid}/development").text
    sealed = trial.bundle("confirmation").items
    assert len(sealed) > 100
    assert not any(item.id in sent or f'"n":{item.row["n"]}}}' in sent for item in sealed)
    assert list(development.task.hidden | development.task.public) == ["evaluator.py"]


def test_no_agent_referee_or_other_owner_may_use_the_routes(stage, owner):
    trial = stage.campaign()
    ablation, task = ablation_of(trial, trial.experiment(60).commit), owner.development(trial.uid).task
    strangers = [trial.agent(), trial.as_referee(), stage.client(role="owner", namespace="other")]
    calls = [(owner.put_loaded_task, task)]
    for one in strangers:
        calls += [(one.development,), (one.ablations,), (one.keep_ablation, ablation)]
    for method, *arguments in calls:
        with pytest.raises(Refused) as refusal:
            method(trial.uid, *arguments)
        assert refusal.value.status == 403


def test_it_is_kept_once_and_leaves_the_search_and_later_campaigns_as_they_were(stage, owner):
    trial = stage.campaign()
    ablation = ablation_of(trial, trial.experiment(60).commit)
    before = (trial.progress, trial.contributions)
    kept = owner.keep_ablation(trial.uid, ablation, "key")
    assert (trial.progress, trial.contributions) == before
    stage.wait(1)
    assert owner.keep_ablation(trial.uid, ablation, "key") == kept
    trial.conclude()
    trial.put("Completed")
    later = owner.keep_ablation(trial.uid, ablation_of(trial, ablation.commit, budget=20))
    with stage.down():
        pass
    assert stage.operator.ablations(trial.uid) == [kept, later]
    following = stage.campaign(name="next", continueFrom="trial")
    assert len(following.contributions) > 1
    assert "canary" not in str(following.contributions)
    assert stage.operator.ablations(following.uid) == []


def test_one_of_another_campaigns_commits_is_refused(stage, owner):
    trial = stage.campaign()
    commit = trial.experiment(60).commit
    with pytest.raises(Refused, match="no contribution"):
        owner.keep_ablation(trial.uid, ablation_of(trial, "a" * 40))
    with pytest.raises(Refused, match="not this campaign's baseline"):
        owner.keep_ablation(trial.uid, ablation_of(trial, commit, baseline_commit=commit))


def test_a_campaign_that_has_loaded_its_task_keeps_it(stage, owner):
    trial = Trial(stage)
    task = owner.development(trial.uid).task
    stage.operator.put_loaded_task(trial.uid, task.model_copy(update={"development": []}))
    assert owner.development(trial.uid).task == task


def test_the_page_shows_the_winners_ablation_as_text(stage, owner):
    trial = stage.campaign()
    lesser, best = trial.experiment(40), trial.experiment(60)
    headers = {"Authorization": f"Bearer {sign(Claims(role='owner', namespace='team'), KEY)}"}
    assert "What carried the gain" not in stage.http.get(f"/campaigns/{trial.uid}", headers=headers).text
    owner.keep_ablation(trial.uid, ablation_of(trial, best.commit))
    stage.wait(1)
    owner.keep_ablation(trial.uid, ablation_of(trial, lesser.commit, message="Of a lesser change."))
    page = stage.http.get(f"/campaigns/{trial.uid}", headers=headers).text
    assert "What carried the gain" in page
    assert "Of a lesser change." not in page
    assert MARKUP not in page
    assert page.count("&lt;script&gt;canary") == 8
