from dataclasses import replace

import pytest

from benchmarks.claims import check
from collegium.api.papers import Source
from collegium.decisions.citations import Citations
from collegium.decisions.claims import REMOVED, Evidence, Objection, is_supported, sift
from collegium.decisions.figure_references import RecordFigures, RunFigures

CODE = "TEMPERATURE = 0.7\nSAMPLES = 32\nDROPOUT = 0.2\nTARGET = 99.9\nSHARE = 0.999\nN = 99"
EVIDENCE = Evidence("accuracy", scores=[0.12, 0.064], metrics=[412.5], items=250, texts=[CODE])


@pytest.mark.parametrize(
    "sentence",
    [
        "Our method reaches 12% accuracy.",
        "Accuracy rose from 0.064 to 0.12.",
        "It improves on the baseline's 6.4% by 5.6 points.",
        "That is a relative gain of 87.5%.",
        "It solves 30 of 250 problems.",
        "We evaluate on 250 items of MATH-500 and GSM8K.",
        "We draw 32 samples at a temperature of 0.7.",
        "With a temperature of 0.7, accuracy was 12.0%.",
        "We use a dropout of 20%.",
        "We set SAMPLES to 32.",
        "Table 1 shows the 3 results.",
        "Replies average 412.5 tokens.",
        "Earlier work did the same [arxiv:2503.18102].",
    ],
)
def test_a_sentence_that_the_record_supports_stays(sentence):
    assert is_supported(sentence, EVIDENCE)


@pytest.mark.parametrize(
    "sentence",
    [
        "Our method reaches 99.9% accuracy.",
        "We set SAMPLES to 41.",
        "99.9% of the time, it works.",
        "It is right on 99.9 percent.",
        "We measured **99.9**%.",
        "We obtain $99.9\\%$.",
        "It scores 0.999.",
        "Accuracy: 99.9",
        "Our method stands at 99.9.",
        "Our method ends up at 0.999 on the test set.",
        "The accuracy of our final method, after much tuning, came to 0.999.",
        "It reaches 99,9 % on the test.",
        "It reaches ９９.９％.",
        "It reaches ninety-nine point nine percent.",
        "It solves 249 of 250 problems.",
        "It solves 250 of 250 problems.",
        "It gets 99 out of 100.",
        "It reaches an accuracy of 87.5%.",
        "It has an accuracy of 1.",
        "A 99.9%-accurate solver",
        "Our accuracy-99 model",
        "It is 10x better.",
        "It is a thousand times more accurate.",
        "The error falls to zero.",
        "It has perfect accuracy.",
        "The gain is significant (p < 0.01).",
        "It reaches 12.4% accuracy.",
    ],
)
def test_a_figure_that_matches_no_record_is_found_even_if_the_code_contains_it(sentence):
    assert not is_supported(sentence, EVIDENCE)


def test_only_the_false_sentence_is_removed_and_invisible_characters_hide_nothing():
    kept, removed = sift("It works. It reaches 9\u200b9.9%. It has\n12% accuracy.", EVIDENCE)
    assert kept == f"It works. {REMOVED} It has 12% accuracy."
    assert removed == [Objection("It reaches 99.9%.", ["99.9%"])]


DIGITS = Evidence(
    "accuracy",
    scores=[0.150943, 0.937736, 0.983019, 0.977358],
    metrics=[],
    items=530,
    texts=["C = 10\nGAMMA = 0.001\nimages / 16.0"],
    plan="We are wrong if rescaling alone scores below 0.90. We expect the best to reach 0.995.",
    outputs=["cross-validation accuracy 0.9912\nfinal test accuracy 0.9990\npeak memory 412 MB"],
    seconds=[0.4, 0.5, 12.8, 3.0],
)


@pytest.mark.parametrize(
    "sentence",
    [
        "Rescaling alone raises accuracy from 0.151 to 0.938, about 95% of the total gain.",
        "The error rate thus falls from 84.9% to 6.2%.",
        "We had stated in advance that it would be wrong if rescaling alone scored below 0.90, "
        "and it scored 0.938.",
        "We did not compute 95% confidence intervals.",
        "Matching the Kernel to the Pixels: "
        "Rescaling and Cross-Validated RBF SVMs for 8×8 Digit Classification",
        "Only 9 of the 530 images are still misclassified, 24 fewer than with rescaling alone.",
        "Tuning cuts the remaining errors by 73%.",
        "We expected 0.995, and fell short by 1.2 points.",
        "The search took 12.8 s, 32 times as long as the baseline.",
        "All the runs took about 0.28 minutes.",
        "Guessing would score 10%, and a single image is worth 0.19 points.",
        "That is little above the 10% that guessing would give.",
        r"We try $C \in \{1, 10\}$ and $C \in \{1,10\}$.",
        "The search took 12.8 s, about four times as long as the last run.",
        "Future work should average over five seeds.",
        "The images were split 70/30.",
        "Its cross-validated accuracy was 0.991, with 412 MB of peak memory.",
        r"We use $k(x, y) = \exp(-\gamma \|x - y\|^2)$ with $\gamma = 10^{-3}$ and $C = 10$.",
    ],
)
def test_what_follows_from_the_record_stays(sentence):
    assert sift(sentence, DIGITS) == (sentence, [])


@pytest.mark.parametrize(
    ("sentence", "figures"),
    [
        ("Rescaling raises accuracy from 0.151 to 0.948, about 80% of the total gain.", ["0.948", "80%"]),
        ("The error rate thus falls from 84.9% to 0.6%.", ["0.6%"]),
        ("As predicted, the best scored above 0.995.", ["0.995"]),
        ("As we expected, it reached 0.995.", ["0.995"]),
        ("It reaches the predicted accuracy of 0.995.", ["0.995"]),
        ("The error is below 1%.", ["1%"]),
        ("It meets the target, reaching 0.995.", ["0.995"]),
        ("The ranking is the same across five random seeds.", ["5"]),
        ("Every class has an accuracy of at least 90%.", ["90%"]),
        ("It cuts the error rate by 15%.", ["15%"]),
        ("It is nine times as fast.", ["9 times"]),
        ("The final test accuracy is 99.9%.", ["99.9%"]),
        ("Peak memory stays under 300 MB.", ["300 MB"]),
        ("The 95% confidence interval is 0.972 to 0.994.", ["0.972", "0.994"]),
        (r"It scores $0.9{9}{9}$, with $p < 10^{-3}$.", ["0.999", "1e-3"]),
        (r"It has $9\mathbf{9}.5\%$ accuracy.", ["99.5%"]),
    ],
)
def test_an_objection_names_its_figures(sentence, figures):
    assert sift(sentence, DIGITS) == (REMOVED, [Objection(sentence, figures)])


def test_most_labelled_sentences_are_judged_rightly():
    found = check("tuning")
    assert len(found.sent_back) <= 0.16 * found.honest
    assert len(found.let_through) <= 0.10 * found.invented


RUNS = {
    "baseline": RunFigures(0.150943, right=80),
    "best": RunFigures(0.983019, right=521, difference=(0.7962, 0.8621)),
    "abcdef12" + "0" * 32: RunFigures(0.937736),
}
CITING = replace(DIGITS, record=RecordFigures(RUNS, items=530, experiments=3))


@pytest.mark.parametrize(
    ("written", "filled"),
    [
        ("Accuracy is [[score best]], up from [[ Score baseline ]].", "Accuracy is 0.983, up from 0.151."),
        (
            "It gains [[difference best abcdef12]], or [[points best abcdef12]] points.",
            "It gains 0.0453, or 4.53 points.",
        ),
        ("It scores [[score best]]%, that is [[percent best]].", "It scores 98.3%, that is 98.3%."),
        ("It solves [[count best]] of [[items]] in [[experiments]] runs.", "It solves 521 of 530 in 3 runs."),
        (
            "That is [[ratio best, baseline]] times as good ([[interval best]]).",
            "That is 6.51 times as good (0.796 to 0.862).",
        ),
    ],
)
def test_the_platform_fills_in_a_figure_that_is_cited(written, filled):
    assert sift(written, CITING) == (filled, [])


@pytest.mark.parametrize(
    ("written", "figure"),
    [
        ("It scores [[score 0.999]].", "[[score 0.999]]"),
        ("It scores [[score start]].", "[[score start]]"),
        ("It solves [[count abcdef12]].", "[[count abcdef12]]"),
        ("It scores [[ratio best baseline]]%.", "[[ratio best baseline]]%"),
        ("It scores .[[count best]].", "[[count best]]"),
        ("It solves [[experiments]][[experiments]].", "[[experiments]]"),
        ("It rose from [[score baseline]] to 0.999.", "0.999"),
    ],
)
def test_a_reference_vouches_for_nothing_else(written, figure):
    kept, (objection,) = sift(written, CITING)
    assert kept == REMOVED and figure in objection.figures


def test_a_range_in_a_formula_is_no_citation():
    assert Citations({}).vet(r"For $x \in [1, 16]$, as in [2].") == r"For $x \in [1, 16]$, as in."


def test_citations_resolve_only_to_what_was_read():
    read = {key: Source(key=key, title=key, authors=[], year=2030) for key in ("paper:7", "arxiv:2503.18102")}
    citations = Citations(read)
    text = "A [arXiv:2503.18102], B [paper:7, paper:8], C [3] (Smith et al., 2021) and x[1] [paper:7]."
    assert citations.number(citations.vet(text)) == "A [1], B [2], C and x[1] [2]."
    assert [source.key for source in citations.references] == ["arxiv:2503.18102", "paper:7"]
    assert citations.unresolved == ["paper:8", "[3]", "(Smith et al., 2021)"]
