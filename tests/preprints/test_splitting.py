"""How a paper's text becomes passages."""

from hypothesis import given
from hypothesis import strategies as st

from collegium_archive.stores.search.splitting import LONGEST, SHORTEST, split


def test_a_passage_is_a_sentence_however_its_lines_break():
    text = (
        "Accuracy rose to 0.93, as Wang et al. (2022)\nfound in Fig. 2 of theirs. "
        "Did the second\nrun agree with the first?"
    )
    assert split(text) == [
        "Accuracy rose to 0.93, as Wang et al. (2022) found in Fig. 2 of theirs.",
        "Did the second run agree with the first?",
    ]


def test_a_heading_joins_its_first_sentence_and_a_running_head_comes_once():
    head = "Proceedings of the Society for Bees"
    text = f"{head}\n\nResults\n\nThe hive doubled during the summer.\n\n{head}"
    assert split(text) == [head, "Results The hive doubled during the summer."]


@given(st.lists(st.sampled_from([" ", ". ", "\n", "\n\n", "? "]), max_size=400))
def test_no_word_is_lost_and_no_passage_is_too_long_to_embed(gaps):
    text = "".join(f"W{number}{gap}" for number, gap in enumerate(gaps))
    passages = split(text)
    assert " ".join(passages).split() == text.split()
    assert all(len(passage) <= LONGEST + SHORTEST for passage in passages)


def test_a_table_with_no_full_stop_is_cut_into_pieces():
    row = " ".join(map(str, range(1000)))
    passages = split(row)
    assert " ".join(passages) == row
    assert max(map(len, passages)) <= LONGEST
