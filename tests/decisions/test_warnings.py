import pytest

from collegium.api.runs import Report
from collegium.api.task import TaskRules
from collegium.decisions.warnings import after_baseline, as_baseline


def warned(score, detectable=None, report=None, least=0, **rules):
    rules = {"description": "", "metric": "auc", "evidence": "items", "editable": [], "entry": ""} | rules
    report = Report(epoch=1, outcome="scored", score=score, **report or {})
    return " ".join(after_baseline(TaskRules(**rules), report, detectable, least))


@pytest.mark.parametrize(
    ("said", "words"),
    [
        (warned(1), "auc is 1 already"),
        (warned(0, metric="mae", direction="minimize"), "mae is 0 already"),
        (warned(1, metric="solved", report={"values": [1, 1]}), "solved is 1 already"),
        (warned(1, metric="val_accuracy"), "val_accuracy is 1 already"),
        (warned(22.3, metric="absolute error", direction="minimize", least=30.5), "minimumGain is 30.5"),
        (warned(0.95, 0.08), "needs one of about 0.08, and a perfect solution would gain 0.05"),
        (
            warned(0, shape="openevolve", metric="x", report={"feedback": "error: no jax"}),
            "It says: error: no jax",
        ),
        (warned(30.2, metric="x", report={"averaged": ["score", "mistakes"]}), "the mean of score, mistakes"),
    ],
)
def test_a_search_that_cannot_pay_is_warned_of(said, words):
    assert words in said


def test_an_ordinary_baseline_gets_no_warning():
    assert (
        warned(0.8, 0.08, least=0.1) == warned(1, metric="reward") == warned(97, 5, metric="accuracy") == ""
    )


@pytest.mark.parametrize(("module", "is_in_the_extra"), [("torch", True), ("torchaudio", False)])
def test_a_baseline_that_lacks_a_package_is_told_how_to_get_it(module, is_in_the_extra):
    report = Report(epoch=1, outcome="crashed", detail=f"ModuleNotFoundError: No module named '{module}'")
    detail = as_baseline(TaskRules.model_construct(), report).detail
    assert "`requirements`" in detail
    assert ("`torch` extra" in detail) == is_in_the_extra
