"""The eager tensor: its attributes, operators, views and text."""

import copy
import functools
import operator
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import differences
import paddlet as pl
import samples
from checks import assert_computes, assert_same, assert_tensor
from samples import DTYPES

IN_PLACE = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "power",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
}
COMPARISONS = {
    "eq": "equal",
    "ne": "not_equal",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
}
UNARY = {"pos": "positive", "neg": "negative", "abs": "absolute", "invert": "invert"}


def assert_view(tensor, expected):
    """The same elements at the same addresses."""
    assert_tensor(tensor, expected)
    assert np.shares_memory(np.asarray(tensor), expected) == (expected.size > 0)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_attributes_and_conversions(dtype):
    array = np.arange(6).reshape(2, 3).astype(dtype)
    tensor = pl.asarray(array)
    assert (tensor.shape, tensor.ndim, tensor.size, len(tensor)) == ((2, 3), 2, 6, 2)
    assert tensor.dtype == dtype == getattr(pl, dtype.name)
    assert tensor.tolist() == array.tolist() == [row.tolist() for row in tensor]
    for convert in operator.methodcaller("item"), bool, int, float:
        assert repr(convert(tensor[1, 2])) == repr(convert(array[1, 2]))
    assert 1 in tensor
    assert 9 not in tensor


def test_only_one_element_converts_to_a_number():
    for convert in operator.methodcaller("item"), bool, int, float:
        with pytest.raises(ValueError, match=r"shape \(2,\); expected one element"):
            convert(pl.asarray([1, 2]))
    assert "abc"[pl.asarray(1)] == "b"
    assert pl.asarray(2**64 - 1).item() == 2**64 - 1
    for refused in len, iter, operator.index, hash:
        with pytest.raises(TypeError):
            refused(pl.asarray(1.0))


@pytest.mark.parametrize(("symbol", "name"), (IN_PLACE | COMPARISONS).items())
@pytest.mark.parametrize(
    "other", [3, 2.5, True, np.int8(3), np.float64(3), [1, 3, 9], np.array([1, 3, 9], "u1")]
)
def test_binary_operators_and_their_reflections(symbol, name, other):
    function, array = getattr(operator, f"__{symbol}__"), np.array([7, 3, 2], np.int16)
    plain = np.asarray(other) if isinstance(other, list) else other
    assert_computes(name, (array, plain), lambda: function(pl.asarray(array), other))
    # Then the operator is NumPy's, and so is the result's type.
    if isinstance(other, np.generic | np.ndarray) and name == "divide":
        assert_tensor(function(other, pl.asarray(array)), function(other, array), 1)
        return
    assert_computes(name, (plain, array), lambda: function(other, pl.asarray(array)))


@pytest.mark.parametrize(("symbol", "name"), UNARY.items())
def test_unary_operators(symbol, name):
    array = np.array([7, -7])
    assert_computes(name, [array], lambda: getattr(operator, symbol)(pl.asarray(array)))


def test_divmod_and_its_reflection():
    x = pl.asarray([7, -7])
    assert [part.tolist() for part in divmod(x, 4)] == [[1, -2], [3, 1]]
    assert [part.tolist() for part in divmod(9, x)] == [[1, -2], [2, -5]]


@pytest.mark.parametrize("symbol", IN_PLACE)
def test_in_place_operators_write_to_the_same_memory(symbol):
    function = getattr(operator, f"i{symbol}")
    array = np.array([7, -7, 12], float if symbol == "truediv" else int)
    expected = function(array.copy(), 2)
    tensor = pl.asarray(array)
    assert function(tensor, 2) is tensor
    assert_same(array, expected)


def test_a_product_in_place_writes_to_the_same_memory():
    swap = np.array([[0, 1], [1, 0]])
    for multiply in operator.imatmul, pl.jit(operator.imatmul):
        array = np.array([[1, 2], [3, 4]])
        multiply(pl.asarray(array), swap)
        for other, error in (swap[:, :1], ValueError), (swap / 2, TypeError):
            with pytest.raises(error):
                multiply(pl.asarray(array), other)
        assert array.tolist() == [[2, 1], [4, 3]]
    captured = pl.asarray(array)
    pl.jit(lambda other: operator.imatmul(captured, other))(swap)
    assert array.tolist() == [[1, 2], [3, 4]]


def test_in_place_operators_keep_the_type_and_shape():
    x = pl.asarray([1, 2])
    with pytest.raises(TypeError, match="float32, which cannot be stored in int64"):
        x /= 2
    with pytest.raises(ValueError, match=r"int64\[2\]; expected int64\[3, 2\]"):
        x += np.ones((3, 2), int)
    assert x.tolist() == [1, 2]


def test_operators_defer_to_what_is_no_array():
    class Other:
        def __radd__(self, _):
            return "reflected"

    x = pl.asarray([1])
    assert x + Other() == "reflected"
    assert (x == "text") is differences.equal_to_no_array(np.array([1]), "text")
    with pytest.raises(TypeError, match="unsupported operand"):
        pow(x, 2, 5)


def test_results_are_new_arrays():
    array = np.arange(6).reshape(2, 3).T
    x = pl.asarray(array)
    for result in +x, x + 0, x.copy(), copy.copy(x), x.astype(int), pl.floor(x), pl.clip(x):
        assert np.asarray(result).strides == differences.new_array(array).strides
        assert not np.shares_memory(np.asarray(result), array)
    assert x.astype(int, copy=False) is x


@settings(max_examples=300)
@given(st.data(), samples.generators, samples.shapes)
def test_basic_indexing(data, rng, shape):
    array = samples.strided(rng.random(shape), [-2] * len(shape), range(len(shape)))
    key = data.draw(hnp.basic_indices(shape, allow_newaxis=True))
    assert_view(pl.asarray(array)[key], differences.index(array, key))

    expected = array.copy()
    value = rng.integers(9, size=data.draw(samples.broadcastable_to(expected[key].shape)))
    expected[key] = pl.asarray(array)[key] = value
    assert_same(array, expected)


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (3, "index 3 is out of bounds for axis 0 with size 3"),
        (-4, "index -4 is out of bounds"),
        ((0, 0), "2 indices for a tensor of 1 dimensions"),
        ((..., ...), "only one ellipsis"),
        (1.0, "an index is a float"),
    ],
)
def test_a_bad_index(key, message):
    with pytest.raises(IndexError, match=message):
        pl.arange(3)[key]


def test_assignment():
    x = pl.arange(5, dtype=pl.int8)
    x[1:] = x[:-1]
    x[0] = 2.9
    x[3:] = [[8, 9]]
    assert x.tolist() == [2, 0, 1, 8, 9]
    with pytest.raises(OverflowError, match="300"):
        x[0] = 300
    with pytest.raises(ValueError, match=r"the shape \[2\] does not broadcast to \[5\]"):
        x[:] = [1, 2]


@pytest.mark.parametrize("shape", [-1, (12,), (3, 2, 2), (2, -1), (1, 3, 4, 1), (4, 3)])
@pytest.mark.parametrize("layout", ["contiguous", "transposed", "sliced", "reversed"])
@pytest.mark.parametrize("dtype", [samples.BFLOAT16, np.int32], ids=str)
def test_reshape_is_a_view_wherever_it_is_in_numpy(shape, layout, dtype):
    array = samples.LAYOUTS[layout](np.arange(12).reshape(3, 4).astype(dtype))
    expected = array.reshape(shape)
    actual = pl.asarray(array).reshape(shape)
    assert_tensor(actual, expected)
    assert np.shares_memory(np.asarray(actual), array) == np.shares_memory(expected, array)


def test_reshape_with_copy_and_with_a_bad_shape():
    array = np.arange(6).reshape(2, 3)
    assert not np.shares_memory(np.asarray(pl.reshape(array, 6, copy=True)), array)
    with pytest.raises(ValueError, match="has to be copied"):
        pl.reshape(array.T, 6, copy=False)
    for source in array, array.T:
        for shape in 5, (4, -1), (-1, -1), (-2, 3), (-2, -3), (0, -1):
            with pytest.raises(ValueError, match="cannot reshape"):
                pl.reshape(source, shape)


def test_transpose():
    array = np.arange(24).reshape(2, 3, 4)
    x = pl.asarray(array)
    for reversed_axes in x.T, x.transpose(), x.transpose(None), pl.transpose(array):
        assert_view(reversed_axes, array.T)
    for rotated in x.transpose(1, -1, 0), x.transpose((1, 2, 0)), pl.permute_dims(x, [1, 2, 0]):
        assert_view(rotated, array.transpose(1, 2, 0))
    with pytest.raises(ValueError, match="not a permutation"):
        x.transpose(0, 0, 1)


@pytest.mark.parametrize(
    "write",
    [
        lambda x: operator.iadd(x, 1),
        lambda x: operator.setitem(x, 0, 1),
        lambda x: operator.iadd(x.T[::-1].reshape(-1, 1), 1),
        lambda x: operator.setitem(np.asarray(x), 0, 1),
        lambda x: operator.setitem(np.from_dlpack(x), 0, 1),
        lambda x: pl.add(1, 1, out=x),
        lambda x: pl.add(1, 1, out=np.asarray(x)),
        lambda x: pl.ones(3, out=x),
        lambda x: pl.jit(lambda a: a + 1)(x, out=x),
    ],
)
def test_writing_to_a_read_only_array_raises(write):
    frozen = np.frombuffer(bytes(24))
    for x in pl.asarray(frozen), pl.from_dlpack(frozen), pl.broadcast_to(0.0, 3):
        with pytest.raises(ValueError, match="read-only"):
            write(x)
        assert x.tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("array", "text"),
    [
        (np.int8(-3), "Tensor(-3, dtype=int8)"),
        (np.array([True, False]), "Tensor([ True, False], dtype=bool)"),
        (np.array([0.1, -np.inf], "f2"), "Tensor([ 0.1, -inf], dtype=float16)"),
        (np.eye(2, dtype="u1"), "Tensor([[1, 0],\n        [0, 1]], dtype=uint8)"),
        (np.zeros((0, 3)), "Tensor([], shape=(0, 3), dtype=float64)"),
        (np.ones(2000, int), "Tensor([1, 1, 1, ..., 1, 1, 1], shape=(2000,), dtype=int64)"),
    ],
)
def test_repr(array, text):
    tensor = pl.asarray(array)
    assert repr(tensor) == str(tensor) == f"{tensor}" == text


def test_a_format_applies_to_a_single_element():
    assert f"{pl.asarray(2.5):.2f}" == "2.50"


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("shape", [(), (0, 2), (3, 4)])
def test_pickling_gives_a_writable_copy(dtype, shape):
    array = np.broadcast_to(samples.values(np.random.default_rng(0), dtype, shape).T, shape[::-1])
    dumps = [functools.partial(pickle.dumps, protocol=protocol) for protocol in (2, 5)]
    tensor = pl.asarray(array)
    for restored in copy.deepcopy(tensor), *(pickle.loads(dump(tensor)) for dump in dumps):
        assert np.asarray(restored).tobytes() == array.tobytes()
        assert_tensor(restored, array)
        assert np.asarray(restored).flags.writeable


def test_functions_pickle_by_name():
    assert pickle.loads(pickle.dumps(pl.mod)) is pl.remainder
