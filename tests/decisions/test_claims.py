import pytest

from collegium.api.papers import Source
from collegium.decisions.citations import Citations
from collegium.decisions.claims import Evidence, is_supported, sift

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
    assert (kept, removed) == ("It works. It has 12% accuracy.", ["It reaches 99.9%."])


def test_citations_resolve_only_to_what_was_read():
    read = {key: Source(key=key, title=key, authors=[], year=2030) for key in ("paper:7", "arxiv:2503.18102")}
    citations = Citations(read)
    text = "A [arXiv:2503.18102], B [paper:7, paper:8], C [3] (Smith et al., 2021) and x[1] [paper:7]."
    assert citations.number(citations.vet(text)) == "A [1], B [2], C and x[1] [2]."
    assert [source.key for source in citations.references] == ["arxiv:2503.18102", "paper:7"]
    assert citations.unresolved == ["paper:8", "[3]", "(Smith et al., 2021)"]
