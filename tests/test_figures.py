import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collegium.figures import apart


@pytest.mark.parametrize(
    ("one", "other", "shown"),
    [
        (0.937736, 0.150943, ("0.938", "0.151")),
        (0.70449, 0.70451, ("0.70449", "0.70451")),
        (2.635983, 2.635983026, ("2.63598300", "2.63598303")),
        (0.3, 0.2, ("0.300", "0.200")),
        (204.31, 19.94, ("204", "20")),
        (1234567.8, 1234569.1, ("1,234,568", "1,234,569")),
        (-1.5, 0, ("-1.50", "0")),
        (12.0, 0.00034, ("12.0", "0.00034")),
        (0.5, 0.5, ("0.500", "0.500")),
        (3.21e-9, 3.2e-9, ("3.21e-09", "3.2e-09")),
        (0, 0, ("0", "0")),
    ],
)
def test_two_scores_get_the_digits_that_tell_them_apart_and_no_more(one, other, shown):
    assert apart(one, other) == shown


@settings(derandomize=True, max_examples=500)
@given(*[st.floats(allow_nan=False, allow_infinity=False)] * 2, st.integers(1, 15), st.booleans())
def test_different_scores_never_look_alike(one, other, places, is_close):
    other = one * (1 - 10.0**-places) if is_close else other
    first, second = apart(one, other)
    assert (first != second) == (one != other)
