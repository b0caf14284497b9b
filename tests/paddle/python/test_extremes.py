"""Very large and very small numbers, in gradients and in networks."""

import mpmath
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import paddlet as pl
from checks import on_isa
from paddlet import _core


def sigmoid(x):
    return 1 / (1 + mpmath.exp(-x))


def soft(x):
    return mpmath.log1p(mpmath.exp(x))


def gelu_slope(x):
    rate = 2 * mpmath.sqrt(2 / mpmath.pi)
    inner = rate * (x + 0.044715 * x**3)
    return sigmoid(inner) + x * rate * (1 + 3 * 0.044715 * x**2) * sigmoid(inner) * sigmoid(-inner)


SLOPES = {
    "tanh": (pl.tanh, lambda x: 1 / mpmath.cosh(x) ** 2),
    "exp": (pl.exp, mpmath.exp),
    "erf": (pl.erf, lambda x: 2 * mpmath.exp(-x * x) / mpmath.sqrt(mpmath.pi)),
    "softplus": (pl.nn.softplus, sigmoid),
    "sigmoid": (pl.sigmoid, lambda x: sigmoid(x) * sigmoid(-x)),
    "silu": (pl.nn.silu, lambda x: sigmoid(x) * (1 + x * sigmoid(-x))),
    "gelu": (lambda x: pl.nn.gelu(x, approximate=True), gelu_slope),
    "mish": (
        pl.nn.mish,
        lambda x: mpmath.tanh(soft(x)) + x * sigmoid(x) / mpmath.cosh(soft(x)) ** 2,
    ),
    "reciprocal": (pl.reciprocal, lambda x: -1 / x**2),
    "divisor": (lambda x: 3 / x, lambda x: -3 / x**2),
    "negative power": (lambda x: x**-1, lambda x: -1 / x**2),
    "cube": (lambda x: x**3, lambda x: 3 * x**2),
    "square": (pl.square, lambda x: 2 * x),
    "rsqrt": (lambda x: pl.rsqrt(abs(x)), lambda x: -mpmath.sign(x) * abs(x) ** -1.5 / 2),
}


@pytest.mark.parametrize("name", SLOPES)
@pytest.mark.parametrize(("dtype", "reach"), [("float32", 30), ("float64", 290)])
def test_a_finite_gradient_survives_its_intermediates(name, dtype, reach):
    function, slope = SLOPES[name]
    sizes = 10.0 ** np.linspace(-reach, reach, 13)
    points = [*sizes, *-sizes, 20, -20] + [11, -110] * (
        name in ("exp", "erf", "softplus", "sigmoid")
    )
    x, g = (a.ravel().astype(dtype) for a in np.meshgrid(points, sizes))
    actual = pl.grad(lambda x: (function(x) * g).sum())(x).tolist()
    limits, checked = np.finfo(dtype), 0
    for at, weight, gradient in zip(x.tolist(), g.tolist(), actual, strict=True):
        # Beyond this every sigmoid is 0 or 1, and mpmath is slow.
        is_sigmoid = name in ("tanh", "exp", "erf", "softplus", "sigmoid", "silu", "gelu", "mish")
        exact = weight * slope(mpmath.mpf(np.clip(at, -1e4, 1e4) if is_sigmoid else at))
        if abs(exact) < limits.max / 8:
            checked += 1
            assert gradient == pytest.approx(float(exact), 1e-4, float(limits.tiny) * 1e3), (
                at,
                weight,
            )
    assert checked > 200


@pytest.mark.parametrize(("dtype", "small"), [("float32", 1e-30), ("float64", 1e-200)])
def test_the_gradient_of_a_product_that_is_out_of_range(dtype, small):
    gradient = pl.grad(pl.prod)
    for size in small, 1 / small:
        np.testing.assert_allclose(
            gradient(np.array([size, -size], dtype)).numpy(), [-size, size], 1e-6
        )
    assert gradient(np.array([1 / small, 0, 1 / small, 0], dtype)).tolist() == [0] * 4


def test_the_gradient_of_a_norm_of_huge_numbers():
    weights = np.float32([1, 5, 2])

    def loss(x):
        return (pl.run_op("layer_norm", {"X": x}, {"epsilon": 0.0}) * weights).sum()

    x = np.float32([[1, 2, 4]])
    huge, usual = (pl.grad(loss)(x * np.float32(scale)).numpy() * scale for scale in (1e25, 1))
    np.testing.assert_allclose(huge, usual, 1e-5)


def convolution(weights):
    with pl.program_guard(pl.Program()) as program:
        inputs = {"Input": pl.data("x", [-1] * 4), "Filter": pl.persistable("w", weights.shape)}
        program.output("y", pl.run_op("conv2d", inputs, {"paddings": [1, 1]}))
    return pl.Model(program, {"w": weights})


@pytest.mark.parametrize("isa", _core.supported_isas())
@pytest.mark.parametrize(
    "kind", ["pixel", "mask", "one channel", "zeros", "faint", "uneven channels", "uneven filters"]
)
def test_a_convolutions_error_is_bounded_by_its_own_window(kind, isa):
    rng = np.random.default_rng(0)
    weights, x = rng.standard_normal((20, 19, 3, 3), "f"), rng.standard_normal((2, 19, 30, 33), "f")
    spots = rng.random((2, 1, 30, 33)) < 0.02
    if kind == "pixel":
        x = np.where(spots, 10 ** rng.uniform(0, 30, spots.shape).astype("f"), x)
    elif kind == "mask":
        x[..., 17:] = -1e4
    elif kind == "one channel":
        x[:, 7:8][spots] = -1e9
    elif kind == "uneven filters":
        weights[1:] *= 1e9
        weights[1:, 7] = 0
        x[:, 7:8][spots] = -1e9
    elif kind in ("zeros", "faint"):
        x = np.where(spots, x, x * (kind == "faint") * np.float32(1e-9))
    else:
        x[:, 0] *= 1e8
        weights[:, 0] /= 1e8
        x[:, 1:2][spots] = 1e6
    (actual,) = on_isa(isa, lambda: convolution(weights).run([x]))
    windows = sliding_window_view(
        np.pad(x.astype("d"), [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3)
    )
    exact = np.einsum("nchwij,ocij->nohw", windows, weights)
    bound = np.einsum("nchwij,oc->nohw", abs(windows), abs(weights).mean((2, 3)))
    if kind == "uneven filters":  # Only the first has every channel in its window.
        actual, exact, bound = actual[:, 0], exact[:, 0], bound[:, 0]
    assert (abs(actual - exact) <= 1e-5 * bound).all()


def count_subnormals(array):
    return np.count_nonzero((array != 0) & (abs(array) < np.finfo(array.dtype).tiny))


def test_networks_make_no_subnormals_and_arithmetic_keeps_them():
    small = np.full((256, 256), 1e-21, np.float32)
    image, logits = small.reshape(1, 16, 64, 64), np.float32([[0, -95]] * 2**16)
    results = (
        pl.matmul(small, small),
        pl.nn.softmax(logits),
        *convolution(image[0, :, :12, :12].reshape(16, 16, 3, 3)).run([image]),
    )
    assert [count_subnormals(np.asarray(result)) for result in results] == [0, 0, 0]
    fused = pl.jit(lambda x: (x @ x + x) * x)(small)
    assert count_subnormals(fused.numpy()) == small.size


@pytest.mark.parametrize(
    "rule",
    [
        pl.optimizer.AdamW(beta1=0.5, beta2=0.5),
        pl.optimizer.Momentum(0.5, momentum=0.5),
        pl.optimizer.SGD(0.5, weight_decay=1.0),
    ],
)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_what_decays_never_becomes_subnormal(rule, dtype):
    with pl.program_guard(pl.Program()) as program:
        rule.minimize((pl.parameter("w", [1], 1.0, dtype) * pl.data("g", [1], dtype)).sum())
    executor = pl.Executor()
    executor.run(program.startup)
    for step in range(-np.finfo(dtype).minexp + 10):
        executor.run(program, {"g": [step == 0]})
        state = [x.numpy() for x in executor.scope.values() if x.dtype == dtype]
        assert not any(map(count_subnormals, state))
    assert any(x[0] == 0 for x in state)


def test_nearest_resizing_keeps_subnormals():
    x = np.full((1, 1, 2, 2), 1e-40, "f")
    resized = pl.run_op("resize", {"X": x}, {"size": [3, 3]})
    np.testing.assert_array_equal(resized.numpy(), np.full((1, 1, 3, 3), 1e-40, "f"))


def test_adamw_recovers_from_a_huge_gradient():
    with pl.program_guard(pl.Program()) as program:
        w = pl.parameter("w", [1], 1.0)
        pl.optimizer.AdamW(0.1, beta2=0.01, beta1=0.01).minimize((w * pl.data("g", [1])).sum())
    executor = pl.Executor()
    executor.run(program.startup)
    for g in [1e21] + [1.0] * 40:
        executor.run(program, {"g": [g]})
    assert executor.scope["w"].item() < 0
