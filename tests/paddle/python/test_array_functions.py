"""NumPy's functions that are written over ops, against NumPy, in each way of running them."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import differences
import paddlet as pl
import samples
from checks import assert_same
from modes import MODES, flat

# Each is a call on `xp`, with x and y of the same three sizes, the matrix m and the vector v.
# Those that only move or compare elements are exact on every type.
EXACT = """
array([x, y])
ravel(x)
expand_dims(x, (0, -1))
squeeze(x[:1, :, None], (0, 2))
moveaxis(x, (0, 1), (-1, 0))
swapaxes(x, 0, -1)
matrix_transpose(x)
atleast_1d(v.sum())
atleast_2d(v)
flip(x)
flip(x, (0, 2))
broadcast_arrays(x[:, :1], y[:1])
concat([x, y], axis=None)
concatenate((x, y), -1)
stack([x, y], -2)
vstack([v, v])
hstack([m, m])
hstack([v, v])
column_stack([v, v])
append(m, v)
split(xp.concat([x, y], axis=1), 2, 1)
split(v, [1, 3])
array_split(v, 3)
repeat(x, 2, 1)
repeat(m, 3)
repeat(v, xp.arange(v.shape[0]) % 3)
roll(x, 4)
roll(x, (1, -7), (0, 2))
pad(m, 2)
pad(m, ((0, 1), (2, 0)), constant_values=(1, 0))
pad(v, (3, 8), "reflect")
pad(m, (7, 1), "symmetric")
pad(m, 2, "edge")
pad(m, np.array([[1, 0], [2, 3]]), "edge")
pad(v, (9, 2), "wrap")
pad(x, ((0, 0), (1, 0), (1, 2)), "reflect")
pad(x, ((0, 0), (0, 2), (2, 1)), "wrap")
pad(x, (1, 2), constant_values=1)
take(x, [[0, -1], [-1, 0]], 1)
take(m, [0, -1])
take_along_axis(x, xp.argsort(y[:1], axis=1, stable=True), 1)
sort(x, 1, stable=True)
sort(m, None, stable=True)
argsort(x, 0, stable=True)
searchsorted(xp.sort(v), m)
searchsorted(v, m, "right", xp.argsort(v))
argwhere(x)
nonzero(m)
where(m)
flatnonzero(x)
count_nonzero(x, (0, 2), keepdims=True)
isin(x, v)
isin(m, y, invert=True)
unique(x, True, True, True)
unique(m != 0, return_counts=True, axis=0)
unique_all(v[v == v])
unique_counts(x != 0)
unique_inverse(x != 0)
dot(m != 0, m.T != 0)
tril(x, -1)
triu(m, 1)
tril(v)
diag(v, -2)
diag(m, 1)
diagonal(x, 1, 2, 0)
meshgrid(v, m[0], x[0, 0])
meshgrid(v, m[0], indexing="ij")
nanmax(x, 1)
nanmin(x, (0, 2), keepdims=True)
nan_to_num(x)
real(x)
imag(x)
isclose(x, y)
"""

# On ordinary values of float64 and int64.
ARITHMETIC = """
var(x, (0, 2), keepdims=True)
std(xp.concat([x, y]), 0, ddof=1)
ptp(x, 1)
average(x, 2, abs(y[0, 0]) + 1)
average(x, (0, 1), abs(y) + 1)
average(x, (2, 1), abs(m.T) + 1)
nansum(x, 1)
nanmean(xp.where(x > 5, xp.nan, x))
median(x)
median(x, (0, 2), keepdims=True)
quantile(x, 0.3, 1)
quantile(x, [0, 0.5, 0.77, 1], (0, 2), keepdims=True)
percentile(v, 90)
diff(x, 2, 1)
diff(m, prepend=0, append=m)
diff(x > 0)
cumprod(x, 1)
cumulative_sum(x, axis=1, include_initial=True)
cumulative_prod(v, include_initial=True)
bincount(abs(v).astype("int64"), v, 3)
trace(x, 1)
dot(m, m.T)
dot(x, y.mT)
dot(v, v)
dot(v.sum(), m)
inner(x, y)
outer(m, v)
tensordot(x, y, ((0, 2), (0, 2)))
tensordot(m, v, 0)
vecdot(x, y, axis=1)
cross(xp.stack([v, v * v, 1 - v], -1), xp.stack([v + 2, v, -v], -1))
kron(m, v)
einsum("abc,abd->cd", x, y)
einsum("...c->...", x)
round(x * 1.37, 1)
round(x * 100, -2)
hypot(x, y)
logaddexp(x, y)
signbit(x)
deg2rad(x)
rad2deg(x)
exp2(x)
conj(x)
allclose(x, x + 1e-9)
linalg.norm(x)
linalg.norm(x, 1, 1)
linalg.norm(x, -xp.inf, (2, 0), True)
linalg.norm(m, 1)
linalg.vector_norm(x, axis=(0, 1), ord=3)
linalg.vector_norm(x, ord=0)
linalg.matrix_norm(x)
linalg.diagonal(x, offset=-1)
linalg.trace(x)
linalg.det(m @ m.T + 50 * xp.eye(m.shape[0], dtype=m.dtype))
linalg.inv(m @ m.T + 50 * xp.eye(m.shape[0], dtype=m.dtype))
linalg.solve(m @ m.T + 50 * xp.eye(m.shape[0], dtype=m.dtype), m[:, 0])
linalg.matrix_power(m @ m.T, 5)
linspace(v.min(), v.max(), 7, dtype="float64")
linspace(0, v, 4, False, dtype="float64")
logspace(0, 2, v.shape[0], base=2, dtype="float64")
"""

shapes = st.tuples(*[st.sampled_from([1, 2, 3, 5])] * 3)


def function_of(call, xp):
    return eval(f"lambda x, y, m, v: xp.{call}", {"xp": xp, "np": np})


def operands(draw_values, shape):
    return [draw_values(each) for each in (shape, shape, shape[1:], (shape[0] + 2,))]


def results_and_numpys(call, arrays, mode, xp=pl):
    with differences.without_warnings():
        expected = flat(function_of(call, np)(*arrays))
    return zip(flat(mode(function_of(call, xp), *arrays)), expected, strict=True)


@pytest.mark.filterwarnings("ignore:All-NaN")
@pytest.mark.parametrize("call", EXACT.strip().splitlines())
@settings(max_examples=12)
@given(
    samples.generators,
    st.sampled_from([x for x in samples.DTYPES if x != samples.BFLOAT16]),
    shapes,
)
def test_moving_and_comparing(call, rng, dtype, shape):
    arrays = operands(lambda sizes: samples.values(rng, dtype, sizes), shape)
    if call.startswith("atleast_1d"):
        arrays[3] = samples.ordinary(rng, np.dtype("int64"), 3)
    for mode in MODES:
        for actual, expected in results_and_numpys(call, arrays, mode):
            assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("call", ARITHMETIC.strip().splitlines())
@settings(max_examples=5)
@given(samples.generators, shapes)
def test_arithmetic(call, rng, shape):
    arrays = operands(lambda sizes: rng.normal(0, 4, sizes), shape)
    for mode in MODES:
        for actual, expected in results_and_numpys(call, arrays, mode):
            assert_allclose(actual, expected, rtol=1e-11, atol=1e-12, strict=True)


@pytest.mark.parametrize("call", ARITHMETIC.strip().splitlines())
def test_numpys_own_functions_keep_numpys_types(call):
    rng = np.random.default_rng(0)
    arrays = operands(lambda sizes: rng.integers(-9, 9, sizes), (2, 3, 4))
    call = call.replace("x * 1.37", "x * 137")
    for actual, expected in results_and_numpys(call, arrays, MODES[0], np):
        assert_allclose(actual, expected, rtol=1e-11, atol=1e-12, strict=True)


def test_every_function_has_a_call_or_a_test_of_its_own():
    records = json.loads(
        subprocess.check_output([sys.executable, "-m", "paddlet", "ops", "--json"])
    )
    from_ops = {
        name for op in records if "api" in op for name in (op["api"]["name"], *op["api"]["aliases"])
    }
    modules = [pl._formulas, pl._joining, pl._linalg, pl._matrices, pl._searching, pl._statistics]
    written = {
        name
        for name in pl.__all__
        if getattr(getattr(pl, name), "__module__", "") in [m.__name__ for m in modules]
    }
    called = {line.partition("(")[0] for line in (EXACT + ARITHMETIC).splitlines()}
    assert written - from_ops - called == {
        "array_equal",
        "identity",
        "matmul",
        "nextafter",
        "unique_values",
    }
    assert pl.array_equal(pl.identity(2), np.eye(2))
    assert not pl.array_equal([1, 1], [1])
    assert pl.unstack(pl.zeros((0, 2))) == ()
    assert pl.unique_values([2, 1, 2]).tolist() == [1, 2]


@pytest.mark.parametrize("dtype", samples.FLOATS, ids=str)
@pytest.mark.parametrize("mode", MODES)
def test_nextafter(mode, dtype):
    rng = np.random.default_rng(0)
    powers = (2.0 ** np.arange(-1074, 1024)).clip(0, pl.finfo(dtype).max).astype(dtype)
    every = np.arange(2**16, dtype=np.uint16).view(dtype) if dtype.itemsize == 2 else powers
    x = np.concatenate([every, -powers, samples.values(rng, dtype, 5000)])[:, None]
    y = samples.edges(dtype)
    with differences.without_warnings():
        expected = np.where(x == y, y, np.nextafter(x, y))
    assert_same(mode(pl.nextafter, x, y), expected)


def test_nothing_overflows_on_the_way():
    huge = np.array([3e300, 4e300])
    assert_allclose(
        [pl.hypot(*huge), pl.linalg.norm(huge), pl.logaddexp(*huge)], [5e300, 5e300, 4e300]
    )
    assert pl.std(np.float16([60000, -60000])) == 60000
    assert pl.grad(pl.std)(np.ones(2)).tolist() == [0, 0]
    assert pl.isnan(pl.median(pl.zeros((0, 2)), 0)).tolist() == [True, True]
    assert pl.hypot(np.inf, np.nan) == np.inf


@pytest.mark.parametrize(
    "call",
    [
        "std(x, 1)",
        "median(x, 0)",
        "quantile(x, 0.3, 1)",
        "sort(x, 1)",
        "linalg.norm(x, axis=1)",
        "hypot(x, x * x)",
        "logaddexp(x, -x)",
        'pad(x, 2, "reflect")',
        "repeat(x, 2, 0)",
        "tril(x)",
        "cumprod(x, 1)",
        "outer(x, x)",
        'einsum("ab,cb", x, x)',
        "roll(x, 1)",
        "asarray(x)[x > 0]",
    ],
)
def test_gradients_match_differences(call):
    def loss(xp):
        return eval(f"lambda x: xp.sin(xp.{call}).sum()", {"xp": xp})

    x, step = np.random.default_rng(0).normal(size=(3, 4)), 1e-6
    moves = step * np.eye(x.size).reshape(-1, *x.shape)
    slopes = [(loss(np)(x + move) - loss(np)(x - move)) / (2 * step) for move in moves]
    assert_allclose(pl.grad(loss(pl))(x).ravel(), slopes, atol=1e-7)


def test_integers_beside_float64_keep_their_digits():
    n = 2**24 + 1
    assert pl.average([n, n], weights=[1.0, 3.0]).item() == n
    assert pl.linalg.solve([[n]], [2.0 * n]).tolist() == [2]


@pytest.mark.parametrize("mode", MODES[1:])
@pytest.mark.parametrize("call", ["average(x, weights=x.T)", "linalg.matrix_power(x[:1], 0)"])
def test_a_run_refuses_the_shapes_that_were_not_known(mode, call):
    with pytest.raises(ValueError):
        mode(eval(f"lambda x: pl.{call}"), np.ones((2, 3)))


def test_second_derivatives_where_the_operands_tie_or_one_is_zero():
    def curvature(function, x, y):
        return pl.grad(pl.grad(function))(x, y).item()

    assert curvature(pl.logaddexp, 2.0, 2.0) == pytest.approx(1 / 4)
    assert curvature(pl.hypot, 1.0, -1.0) == pytest.approx(2**-1.5)
    assert curvature(pl.hypot, 0.0, 2.0) == pytest.approx(1 / 2)


@pytest.mark.parametrize("name", ["hypot", "logaddexp"])
def test_formulas_at_the_edges(name):
    y = samples.edges(np.dtype("float64"))
    with differences.without_warnings():
        assert_allclose(getattr(pl, name)(y[:, None], y), getattr(np, name)(y[:, None], y), 1e-15)


def test_methods_and_properties():
    array = np.float32([[3, 1, 2], [0, 5, 4]])
    calls = "std(1) var() argsort() clip(1, 3) cumprod(0) diagonal()"
    calls += " dot([1,1,2]) nonzero() ravel() flatten() repeat(2) round(1) squeeze()"
    calls += " swapaxes(0,1) take([4]) trace() conj() mT real imag nbytes itemsize"
    for call in calls.replace(", ", ",").split():
        actual, expected = (flat(eval(f"x.{call}", {"x": x})) for x in (pl.asarray(array), array))
        assert_allclose(actual, expected, rtol=1e-6)
    x = pl.array(array)
    x.sort()
    x[1].fill(7)
    assert x.tolist() == [[1, 2, 3], [7, 7, 7]]
    assert f"{x[0, 1]:.2f} {complex(x[0, 0])}" == "2.00 (1+0j)"
    shifted = pl.asarray([1, -8]) << 2
    shifted >>= 1
    assert shifted.tolist() == [2, -16]


def test_the_standards_namespace():
    xp = pl.zeros(1).__array_namespace__()
    info = xp.__array_namespace_info__()
    assert xp is pl
    assert info.default_dtypes()["real floating"] == xp.zeros(1).dtype
    assert list(info.dtypes(kind="real floating")) == ["float32", "float64"]
    assert xp.zeros((1,) * info.capabilities()["max dimensions"]).ndim == 16
    assert xp.result_type(xp.int8, xp.zeros(1, xp.uint8), True) == xp.int16
    assert xp.isdtype("bfloat16", ("bool", "numeric"))
    assert not xp.can_cast(xp.int64, xp.float32)
    for name in "float16", "float32", "float64":
        for field in "bits", "eps", "max", "min", "tiny", "smallest_subnormal":
            assert getattr(xp.finfo(name), field) == getattr(np.finfo(name), field)
    with pytest.raises(ValueError, match="api_version"):
        pl.zeros(1).__array_namespace__(api_version="2019.01")


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("split(x, 2, 1)", ValueError),
        ("squeeze(x, 0)", ValueError),
        ("take(x, [6])", IndexError),
        ("take(x, [0.5])", IndexError),
        ("repeat(x, -1)", ValueError),
        ("repeat(x, [1, 2, 3], 0)", ValueError),
        ("pad(x, -1)", ValueError),
        ("pad(x[:0], 1, 'wrap')", ValueError),
        ("quantile(x, 2)", ValueError),
        ("average(x, weights=x.T)", ValueError),
        ("linalg.matrix_power(x[:1], 0)", ValueError),
        ("tensordot(x, x, 1)", ValueError),
        ("sort(x, 2)", np.exceptions.AxisError),
        ("cross(x, x[:, :1])", ValueError),
        ("linalg.norm(x, 3)", ValueError),
        ("broadcast_shapes((2,), (3,))", ValueError),
    ],
)
def test_what_numpy_refuses_is_refused(call, error):
    with pytest.raises(error):
        eval(f"pl.{call}", {"pl": pl, "x": pl.ones((2, 3))})
