"""Types, values and memory layouts to test with."""

import functools
import math

import ml_dtypes
import numpy as np
from hypothesis import strategies as st

BOOL = np.dtype(bool)
INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
FLOATS = [np.dtype("float16"), BFLOAT16, np.dtype("float32"), np.dtype("float64")]
DTYPES = [BOOL, *INTEGERS, *FLOATS]

dtypes = st.sampled_from(DTYPES)
generators = st.integers(0, 2**32).map(np.random.default_rng)
sizes = st.sampled_from([1, 2, 3, 4, 5, 17, 0])
shapes = st.lists(sizes, max_size=4).map(tuple) | st.sampled_from([(1000,), (70, 67)])


@functools.cache
def edges(dtype):
    """The values at which arithmetic tends to go wrong."""
    if dtype == BOOL:
        return np.array([False, True])
    if dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        wanted = [0, 1, 2, 3, 7, -1, -2, -7, low, low + 1, high - 1, high, 2**24 + 1, 2**53 + 1]
        return np.array([value for value in wanted if low <= value <= high], dtype)
    info = ml_dtypes.finfo(dtype)
    extremes = [float(value) for value in (info.max, info.tiny, info.smallest_subnormal)]
    magnitudes = [0.0, 0.1, 0.5, 1.0, 2.0, 2.5, 3.0, math.inf, *extremes]
    return np.array([math.nan, *magnitudes, *(-value for value in magnitudes)]).astype(dtype)


def bit_patterns(rng, dtype, count):
    if dtype == BOOL:
        return rng.random(count) < 0.5
    return np.frombuffer(rng.bytes(count * dtype.itemsize), dtype)


def ordinary(rng, dtype, count):
    if dtype in FLOATS:
        whole = rng.integers(-9, 10, count)
        return np.where(rng.random(count) < 0.5, whole, rng.normal(0, 10, count)).astype(dtype)
    return rng.integers(-20 if dtype.kind == "i" else 0, 2 if dtype == BOOL else 21, count, dtype)


def values(rng, dtype, shape):
    """A mixture of raw bit patterns, ordinary values and edges."""
    count = int(np.prod(shape))
    kinds = [bit_patterns(rng, dtype, count), ordinary(rng, dtype, count)]
    kinds.append(rng.choice(edges(dtype), count))
    return np.stack(kinds)[rng.integers(0, 3, count), np.arange(count)].reshape(shape)


def unaligned(array):
    moved = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), offset=1)
    moved[...] = array
    return moved


def byte_swapped(array):
    return array.byteswap().view(array.dtype.newbyteorder())


def strided(array, steps, order):
    """The same values, with the axes in memory in `order`, and `steps` elements apart."""
    sizes = [array.shape[axis] * abs(steps[axis]) for axis in order]
    whole = np.zeros(sizes, array.dtype).transpose(np.argsort(order))
    view = whole[(*(slice(None, None, step) for step in steps), ...)]
    view[...] = array
    return view


def record_field(array):
    """Strides that are no multiple of the element's size."""
    field = np.zeros(array.shape, [("value", array.dtype), ("padding", "u1")])["value"]
    field[...] = array
    return field


LAYOUTS = {
    "contiguous": np.copy,
    "transposed": lambda array: np.array(array, order="F"),
    "sliced": lambda array: strided(array, [3] * array.ndim, range(array.ndim)),
    "reversed": lambda array: strided(array, [-1] * array.ndim, range(array.ndim)),
    "unaligned": unaligned,
    "byte_swapped": byte_swapped,
    "record_field": record_field,
}


@st.composite
def laid_out(draw, array):
    """The same values in some other arrangement of memory, which can be written."""
    if draw(st.booleans()):
        return LAYOUTS[draw(st.sampled_from(list(LAYOUTS)))](array)
    steps = [draw(st.sampled_from([1, -1, 2, -3])) for _ in array.shape]
    return strided(array, steps, draw(st.permutations(range(array.ndim))))


@st.composite
def broadcastable_to(draw, shape):
    kept = shape[draw(st.sampled_from([0, 0, *range(len(shape) + 1)])) :]
    return tuple(draw(st.sampled_from([size, size, 1])) for size in kept)
