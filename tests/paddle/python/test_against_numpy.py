"""Every elementwise function and pair of types, against NumPy."""

import functools
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import differences
import paddlet as pl
import reference
import samples
from checks import assert_computes, assert_same, assert_tensor, on_isa
from paddlet import _core
from reference import ARITY, BINARY, UNARY
from samples import DTYPES

INTS = [0, 1, 2, -1, -7, 128, -129, 256, 65520, 2**24 + 1, 2**31, 2**60 + 2**36 + 1]
INTS += [2**63 - 1, -(2**63), 2**63, 2**64 - 1, 2**64, -(2**70), 10**40]
NUMBERS = [False, True, *INTS, 0.0, -0.0, 0.1, 0.5, 2.0, -2.5, 1e10, 1e300, np.inf, np.nan]
NUMBERS += [1 + 2**-8 + 2**-40]  # Rounding twice would take this down, in bfloat16.


def assert_on_every_isa(name, *operands):
    call = functools.partial(getattr(pl, name), *operands)
    calls = [functools.partial(on_isa, isa, call) for isa in _core.supported_isas()]
    assert_computes(name, operands, *calls)


def without_errors(name, y):
    """So that one bad element does not hide all the others."""
    if name == "trunc_divide" and y.dtype not in samples.FLOATS:
        return np.where(y == 0, np.ones_like(y), y)
    return np.where(y < 0, ~y, y) if name == "power" and y.dtype.kind == "i" else y


def test_the_reference_knows_every_hand_written_function():
    """test_generated.py checks each of the others against its op."""
    hand_written = vars(pl._elementwise).keys() - vars(pl._ops).keys() - {"asarray"}
    functions = {getattr(pl, name).__name__ for name in pl.__all__ if name in hand_written}
    assert functions - ARITY.keys() == {"divmod", "round"}


@pytest.mark.parametrize("name", UNARY)
@settings(max_examples=8)
@given(rng=samples.generators, count=st.integers(500, 600))
def test_unary_on_every_type(name, rng, count):
    for dtype in DTYPES:
        x = np.concatenate([samples.edges(dtype), samples.values(rng, dtype, count)])
        assert_on_every_isa(name, x)


@pytest.mark.parametrize("name", [name for name in UNARY if name != "erf"])
@pytest.mark.parametrize("dtype", samples.FLOATS[:2], ids=str)
def test_unary_on_every_16_bit_float(name, dtype):
    assert_on_every_isa(name, np.arange(2**16, dtype=np.uint16).view(dtype))


@pytest.mark.parametrize("name", BINARY)
def test_binary_on_the_edges_of_every_pair_of_types(name):
    for a, b in itertools.product(DTYPES, repeat=2):
        x, y = samples.edges(a)[:, None], samples.edges(b)
        assert_on_every_isa(name, x, y)
        assert_on_every_isa(name, *map(np.ravel, np.broadcast_arrays(x, without_errors(name, y))))


@pytest.mark.parametrize("name", BINARY)
@settings(max_examples=5)
@given(rng=samples.generators, count=st.integers(1000, 1100))
def test_binary_on_every_pair_of_types(name, rng, count):
    xs, ys = ([samples.values(rng, dtype, count) for dtype in DTYPES] for _ in "xy")
    for x, y in itertools.product(xs, ys):
        assert_on_every_isa(name, x, without_errors(name, y))


@pytest.mark.parametrize(
    ("dtype", "bits"), [("f2", 0x7C01), ("f4", 0x7F800001), ("f8", 2047 << 52 | 1)]
)
@pytest.mark.parametrize("name", BINARY)
def test_a_signalling_nan_is_like_any_other(name, dtype, bits):
    nan = np.array([bits], dtype.replace("f", "u")).view(dtype)
    for operands in itertools.permutations([nan, samples.edges(nan.dtype)]):
        assert_on_every_isa(name, *operands)


@pytest.mark.parametrize("name", reference.DIVISIONS)
@settings(max_examples=3)
@given(rng=samples.generators)
def test_division_where_whole_vectors_are_ordinary(name, rng):
    """One odd element sends a vector to the scalar routine, so mixtures miss the fast one."""
    for dtype in DTYPES:
        x, y = (samples.ordinary(rng, dtype, 3000) for _ in "xy")
        y = np.where(y == 0, np.ones_like(y), y)
        assert_on_every_isa(name, x, y)
        assert_on_every_isa(name, x * y, y)
        assert_on_every_isa(name, samples.values(rng, dtype, 300), y[0])


@pytest.mark.parametrize("name", ["clip", "where"])
def test_ternary_on_every_triple_of_types(name):
    rng = np.random.default_rng(0)
    choices = ([samples.values(rng, dtype, 100) for dtype in DTYPES] for _ in range(3))
    for operands in itertools.product(*choices):
        assert_on_every_isa(name, *operands)


@settings(max_examples=5)
@given(rng=samples.generators)
def test_astype_between_every_pair_of_types(rng):
    for source, target in itertools.product(DTYPES, repeat=2):
        x = np.concatenate([samples.edges(source), samples.values(rng, source, 300)])
        with differences.without_warnings():
            expected = differences.cast(x, target)
        for isa in _core.supported_isas():
            assert_tensor(on_isa(isa, pl.astype, x, target), expected, operands=[x])


@pytest.mark.parametrize("name", BINARY)
def test_python_numbers_on_either_side(name):
    """Eagerly most numbers become tensors, and under jit they stay attributes."""
    function = getattr(pl, name)
    traced = pl.jit(function)
    for dtype, number in itertools.product(DTYPES, NUMBERS):
        if name in reference.BITWISE and dtype in samples.FLOATS and abs(number) >= 2**64:
            continue  # Wrong twice over, so that either error would do.
        x = samples.edges(dtype)
        for operands in (x, number), (number, without_errors(name, x)):
            calls = (functools.partial(each, *operands) for each in (function, traced))
            assert_computes(name, operands, *calls)


@pytest.mark.parametrize("name", BINARY)
@settings(max_examples=60)
@given(st.data(), samples.generators, samples.dtypes)
def test_random_scalars_on_either_side(name, data, rng, dtype):
    numpy_scalars = samples.dtypes.map(lambda each: samples.values(rng, each, ())[()])
    scalar = data.draw(st.integers(-(2**63), 2**64 - 1) | st.floats() | numpy_scalars)
    operands = data.draw(st.permutations([samples.values(rng, dtype, 70), scalar]))
    assert_on_every_isa(name, *operands)


@pytest.mark.parametrize("name", ["clip", "where"])
@settings(max_examples=400)
@given(st.data(), samples.generators)
def test_ternary_with_python_numbers(name, data, rng):
    arrays = samples.dtypes.map(lambda dtype: samples.values(rng, dtype, 20))
    numbers = st.sampled_from([number for number in NUMBERS if np.asarray(number).dtype != object])
    rest = [data.draw(numbers | arrays) for _ in range(2)]
    assert_on_every_isa(name, data.draw(arrays), *rest)


@pytest.mark.parametrize("name", [name for name in BINARY if hasattr(np, name)])
def test_python_numbers_alone(name):
    for x, y in itertools.product([7, -7, 2**53 + 1, 0.1, -2.5], [2, 0, True, 0.5]):
        try:
            with differences.without_warnings():
                expected = differences.of_numbers(getattr(np, name)(x, y))
        except TypeError:
            with pytest.raises(TypeError):
                getattr(pl, name)(x, y)
            continue
        actual = getattr(pl, name)(x, y)
        assert type(actual) is type(expected)
        assert_same(actual, expected, reference.ulps(name, np.asarray(expected)), (x, y))


def test_a_huge_int_beside_a_python_float():
    assert pl.add(2**70, 0.5) == np.add(2**70, 0.5)
    assert pl.divide(2**70, 4) == 2.0**68
    assert pl.where([True, False], 2**70, 0.5).tolist() == [2.0**70, 0.5]


def draw_operands(data, rng, name, shape):
    operands = []
    for _ in range(ARITY[name]):
        own_shape = data.draw(samples.broadcastable_to(shape))
        array = without_errors(name, samples.values(rng, data.draw(samples.dtypes), own_shape))
        array = data.draw(samples.laid_out(array))
        is_broadcast = data.draw(st.sampled_from([False, False, True]))
        operands.append(np.broadcast_to(array, shape) if is_broadcast else array)
    return operands


def assert_stored(name, operands, out, call):
    """`call` fills `out` as if the operands had been copied first, or raises and leaves it."""
    before, dtype = reference.native(out).copy(), reference.native(out).dtype
    copies = [np.array(operand) for operand in operands]
    result = reference.expected(name, *copies)
    if isinstance(result, type) or not np.can_cast(result.dtype, dtype, "same_kind"):
        with pytest.raises(result if isinstance(result, type) else TypeError):
            call()
        assert_same(out, before)
        return
    if reference.ulps(name, result):  # Its tolerance would not survive the cast.
        result = np.asarray(getattr(pl, name)(*copies))
    call()
    with differences.without_warnings():
        assert_same(out, np.broadcast_to(differences.cast(result, dtype), out.shape))


@pytest.mark.parametrize("name", ARITY)
@settings(max_examples=40)
@given(st.data(), samples.generators, samples.shapes, samples.dtypes)
def test_shapes_strides_and_out(name, data, rng, shape, out_type):
    operands = draw_operands(data, rng, name, shape)
    wrap = data.draw(st.sampled_from([pl.asarray, np.asarray]))
    call = functools.partial(getattr(pl, name), *map(wrap, operands))
    isa = data.draw(st.sampled_from(_core.supported_isas()))
    assert_computes(name, operands, lambda: on_isa(isa, call))
    out = data.draw(samples.laid_out(samples.values(rng, out_type, shape)))
    assert_stored(name, operands, out, lambda: call(out=out))


@st.composite
def views_of(draw, memory, dtype, shape):
    rows, columns = shape
    step = draw(st.sampled_from([1, 1, -1, 2]))
    start = draw(st.sampled_from([0, 0, 1, 3, 64]))
    flat = memory.view(dtype)[start:][: rows * columns * abs(step)][::step]
    return flat.reshape(columns, rows).T if draw(st.booleans()) else flat.reshape(shape)


@pytest.mark.parametrize("name", ARITY)
@settings(max_examples=25)
@given(st.data(), samples.generators, st.sampled_from([(1, 9), (6, 6), (40, 40), (1, 5000)]))
def test_out_overlapping_the_operands(name, data, rng, shape):
    dtype = data.draw(st.sampled_from(DTYPES[1:]))
    # Bytes from 1 to 127 make no element a zero divisor or a negative exponent.
    memory = rng.integers(1, 128, 8 * (2 * shape[0] * shape[1] + 64), np.uint8)
    operands = [data.draw(views_of(memory, dtype, shape)) for _ in range(ARITY[name])]
    operands[-1] = operands[-1][data.draw(st.sampled_from([..., np.s_[0], np.s_[:, :1]]))]
    out = data.draw(views_of(memory, data.draw(st.sampled_from([dtype, *DTYPES[-2:]])), shape))
    assert_stored(name, operands, out, lambda: getattr(pl, name)(*operands, out=out))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_divmod_may_overwrite_both_operands(dtype):
    rng = np.random.default_rng(0)
    x, y = (samples.values(rng, dtype, 5000) for _ in "xy")
    expected = [reference.expected(name, x, y) for name in ("floor_divide", "remainder")]
    for results in pl.divmod(x, y), pl.divmod(x, y, out=(y, x)):
        for actual, wanted in zip(results, expected, strict=True):
            assert_same(actual, wanted)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_op_on_several_threads(threads):
    rng = np.random.default_rng(0)
    x, y = (samples.values(rng, np.dtype("float32"), shape) for shape in [(700, 1001), 1001])
    before = pl.get_num_threads()
    pl.set_num_threads(threads)
    try:
        assert pl.get_num_threads() == threads
        assert_computes("remainder", (x, y), lambda: pl.remainder(x, y))
    finally:
        pl.set_num_threads(before)
