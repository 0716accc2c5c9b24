"""What crosses between evaluator and candidate."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from collegium_cell.values import Unsendable, decode, encode
from collegium_cell.wire import Malformed

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
PLAIN = st.recursive(
    SCALARS | st.complex_numbers(allow_nan=False),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text() | st.binary(), inner),
    max_leaves=10,
)
TAGS = st.sampled_from(["dict", "bytes", "complex", "array", "objects", "set", "tuple", "pickle"])
TREES = st.recursive(
    st.none() | st.integers(-2, 9) | st.floats() | st.sampled_from(["<f8", "|O", "|V4", "<U0", "|S1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TAGS, inner, max_size=2),
    max_leaves=10,
)


def across(value):
    tree, body = encode(value)
    return decode(json.loads(json.dumps(tree)), bytearray(body))


@given(PLAIN)
def test_a_plain_value_arrives_with_its_types(value):
    assert repr(across(value)) == repr(value)


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_an_array_arrives_whole_and_writable(array):
    arrived = across(array.T)
    assert (arrived.dtype, arrived.shape, arrived.tobytes()) == (
        array.dtype,
        array.T.shape,
        array.T.tobytes(),
    )
    assert arrived.flags.writeable


def test_numpy_scalars_sets_and_arrays_of_objects_arrive():
    scalars = [np.int8(1), np.float32(0.5), np.bool_(True), np.str_("a"), np.longdouble(2)]
    assert repr(across(scalars)) == "[1, 0.5, True, 'a', 2.0]"
    assert across({(1, 2): {3, frozenset({4})}}) == {(1, 2): {3, frozenset({4})}}
    assert across(np.array([["a", None], [1, [2]]], dtype=object)).tolist() == [["a", None], [1, [2]]]
    assert across(np.array(["ab", "é"])).tolist() == ["ab", "é"]


def test_what_is_not_data_or_is_too_large_is_refused():
    loop = []
    loop.append(loop)
    for value in (object(), len, np.array([object()]), loop):
        with pytest.raises(Unsendable):
            encode(value)
    for value in ("x" * 2000, [b"x" * 100] * 20, np.broadcast_to(0.0, (10**6, 10**6))):
        with pytest.raises(Unsendable, match="return less"):
            encode(value, limit=1000)


@pytest.mark.parametrize(
    "tree",
    [
        {"array": [[1], "|O"]},
        {"array": [[10**12], "<f8"]},
        {"array": [[10**12], "<U0"]},
        {"array": [[-1, -1], "<f8"]},
        {"array": [[10**12, 0], "<f8"]},
        {"objects": [[10**12, 0], []]},
        [{"bytes": 8}, {"bytes": 8}],
        {"pickle": "cos\nsystem"},
    ],
    ids=str,
)
def test_a_forged_value_holds_no_pointers_and_unfolds_into_no_more_than_was_sent(tree):
    with pytest.raises(Malformed):
        decode(tree, bytearray(8))


@given(TREES, st.binary(max_size=32))
def test_any_message_is_plain_data_or_malformed(tree, body):
    with suppress(Malformed):
        value = decode(tree, bytearray(body))
        assert type(value).__module__ in ("builtins", "numpy")
