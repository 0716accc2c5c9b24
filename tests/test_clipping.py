from hypothesis import given
from hypothesis import strategies as st

from collegium.clipping import beginning, clip

texts = st.lists(
    st.lists(st.sampled_from(["alpha", "be", "gamma_7"]), min_size=1).map(" ".join), min_size=1
).map("\n".join)


@given(texts, st.integers(100, 400))
def test_a_clipped_text_fits_keeps_both_ends_and_has_only_whole_words(text, room):
    clipped = clip(text, room)
    head, _, rest = clipped.partition("[…")
    tail = rest.partition("…]")[2]
    assert len(clipped) <= room
    assert text.startswith(head.rstrip()) and text.endswith(tail.lstrip())
    assert {*head.split(), *tail.split(), *beginning(text, room).split()} <= set(text.split())
    assert (clipped == text) == (len(text) <= room)


def test_lines_stay_whole_and_the_gap_is_counted():
    text = "\n".join(f"line number {n:03}" for n in range(100))
    assert (
        clip(text, 90) == "line number 000\nline number 001\n[… 1,553 characters left out …]\nline number 099"
    )
