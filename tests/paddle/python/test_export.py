"""A .pdmodel gives Paddlet's answers in PaddlePaddle, on every type and at special values."""

import numpy as np
import pytest

import oracle
import paddlet as pl

INF, NAN = np.inf, np.nan
FLOATS = [0, -0.0, 0.1, 0.5, 1, 1.5, 2.5, -0.5, -2.5, 3, -7, 300, 1e-9, 1e10, -1e10, INF, -INF, NAN]
DTYPES = ["bool", "int8", "uint8", "int32", "int64", "float16", "float32", "float64"]

UNARY = "negative absolute sign square floor ceil trunc rint relu relu6 isnan isinf isfinite invert"
UNARY += " logical_not reciprocal sqrt"
BINARY = "add subtract multiply divide floor_divide remainder fmod maximum minimum fmax fmin equal"
BINARY += " not_equal less greater_equal logical_and logical_xor bitwise_and bitwise_xor"
INEXACT = "exp log log1p tanh erf sigmoid rsqrt nn.silu nn.gelu nn.softplus nn.mish nn.hard_swish"
INEXACT += " nn.hard_sigmoid"


def named(name):
    return getattr(pl.nn, name[3:]) if name.startswith("nn.") else getattr(pl, name)


def image(x):
    return x.reshape(1, 1, *x.shape)


EXACT = {
    **{name: lambda x, y, name=name: named(name)(x) for name in UNARY.split()},
    **{name: named(name) for name in BINARY.split()},
    **{f"to {dtype}": lambda x, y, dtype=dtype: x.astype(dtype) for dtype in DTYPES},
    "// 0.1": lambda x, y: x // 0.1,
    "// -2": lambda x, y: x // -2,
    "% 3": lambda x, y: x % 3,
    "* 0.1": lambda x, y: x * 0.1,
    "clip": lambda x, y: pl.clip(x, 0, 1),
    "clip by arrays": lambda x, y: pl.clip(x, y, 1),
    "leaky_relu": lambda x, y: pl.nn.leaky_relu(x, 0.1),
    "where": lambda x, y: pl.where(x, y, 1),
    "max": lambda x, y: (x + y).max(1),
    "min": lambda x, y: y.min(1),
    "argmax": lambda x, y: y.argmax(1),
    "argmin": lambda x, y: y.argmin(),
    "any": lambda x, y: x.any(1),
    "slices": lambda x, y: pl.concat([x[::-2, 1], y[2, : y.shape[0] - 3]]),
    "indices from the end": lambda x, y: x[-1] + y[:, -1] + y[-1, x.shape[0] - len(y) - 1],
    "one element": lambda x, y: x[1, 2],
    "cube": lambda x, y: x.astype("int64") ** 3,
    "power of integers": lambda x, y: x.astype("int64") ** (y.astype("int64") & 63),
    "softmax far down": lambda x, y: pl.nn.softmax(pl.where(y > 2, -np.inf, 0.0)) > 0,
    "slices backwards": lambda x, y: pl.concat(
        [x[x.shape[0] - 2 :: -1, 1], x[: x.shape[0] - 4 : -2, 2], x[: 1 - x.shape[0] : -1, 0]]
    ),
    "an assignment backwards": lambda x, y: pl.run_op(
        "set_value",
        {"Input": x, "ValueTensor": y[:, :2]},
        {"axes": [1], "starts": [1], "ends": [-99], "steps": [-1]},
    ),
    "shapes": lambda x, y: pl.tile(x.T.reshape(x.shape[1], 1, -1), (2, 1)),
    "fills": lambda x, y: pl.full(x.shape, 1, x.dtype) + pl.eye(len(y), k=1, dtype=x.dtype),
    "arange": lambda x, y: pl.arange(0, 1, 0.01),
    "max_pool2d": lambda x, y: pl.nn.max_pool2d(image(pl.stack([x, y]).min(0) * 1.0), [1, 2]),
    "nearest": lambda x, y: pl.run_op(
        "nearest_interp_v2", {"X": image(pl.tile(y, 5))}, {"scale": [0.7], "align_corners": False}
    ),
}
CLOSE = {
    **{name: lambda x, y, name=name: named(name)(x) for name in INEXACT.split()},
    "power": lambda x, y: abs(x.astype("float32")) ** 2.5,
    "a long sum": lambda x, y: pl.full((300_000, 2), 0.1).sum(0),
    "mean": lambda x, y: x.mean(1),
    "log_softmax": lambda x, y: pl.nn.log_softmax(y[:, :12] * 1.0),
    "softmax": lambda x, y: pl.nn.softmax(y[:, :12] * 1.0),
    "cross_entropy": lambda x, y: pl.nn.cross_entropy(y[:3, :12] * 1.0, np.int64([0, 3, -100])),
    "bilinear": lambda x, y: pl.run_op(
        "bilinear_interp_v2",
        {"X": image(pl.tile(y[:4, :10].astype("float32"), 9))},
        {"scale": [0.7], "align_corners": False},
    ),
}


def special_values(dtype):
    if "float" in dtype:
        with np.errstate(over="ignore"):
            return np.array(FLOATS, dtype)
    if dtype == "bool":
        return np.array([False, True, True, False])
    limits = np.iinfo(dtype)
    numbers = [0, 1, 2, 3, 7, -1, -2, -7, 2**53 + 1, limits.min, limits.max]
    return np.array([n for n in numbers if limits.min <= n <= limits.max], dtype)


def build(dtype, size):
    with pl.program_guard(pl.Program()) as program:
        x, y = pl.data("x", [-1, size], dtype), pl.data("y", [size, size], dtype)
        for name, function in (EXACT | CLOSE).items():
            try:
                program.output(name, function(x, y))
            except (TypeError, OverflowError):
                continue  # Paddlet has no such op for the type either.
    return pl.Model(program)


@pytest.mark.parametrize("release", ["paddle2", "paddle3"])
def test_paddle_gives_the_same_answers(release, tmp_path):
    models, jobs = {}, []
    for dtype in DTYPES:
        values = special_values(dtype)
        y, x = np.meshgrid(values, values)
        models[dtype] = build(dtype, len(values))
        models[dtype].save(tmp_path / dtype)
        jobs.append((tmp_path / f"{dtype}.pdmodel", {"x": x, "y": y}))
    faults = []
    answers = oracle.infer_all(jobs, tmp_path, release)
    for (dtype, model), (_, feed), outputs in zip(models.items(), jobs, answers, strict=True):
        assert not isinstance(outputs, str), (dtype, outputs[-1000:])
        for name, ours, theirs in zip(model.output_names, model.run(feed), outputs, strict=True):
            tolerance = 0 if name in EXACT else 2e-3 if ours.dtype == "float16" else 1e-5
            if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
                faults.append(f"{name} of {dtype}: {theirs.dtype}{theirs.shape}")
                continue
            is_same = ours == theirs
            if ours.dtype.kind == "f":
                is_same = np.isclose(theirs, ours, tolerance, tolerance, equal_nan=True)
            if not is_same.all():
                faults.append(
                    f"{name} of {dtype}: {theirs[~is_same][:3]}, not {ours[~is_same][:3]}"
                )
    assert not faults, "\n".join(faults)


def test_broadcast_arithmetic_is_right_under_paddles_default_settings(tmp_path):
    def arithmetic(x):
        return [x / 255, x + 1, 3 - x, 2 * x, 1 / x, x / x.sum(), x[0] / x, x[:, :1] / x, x / x[0]]

    with pl.program_guard(pl.Program()) as program:
        for i, result in enumerate(arithmetic(pl.data("x", [-1, 2]))):
            program.output(f"out{i}", result)
    pl.Model(program).save(tmp_path / "model")
    x = np.float32([[1, 2], [3, 5], [7, 11]])
    (outputs,) = oracle.infer_all([(tmp_path / "model.pdmodel", {"x": x})], tmp_path, defaults=True)
    oracle.assert_outputs_match(outputs, arithmetic(x))


@pytest.mark.parametrize(
    ("function", "op"),
    [
        (lambda x: x + pl.random_values(2, seed=1), "uniform_random"),
        (lambda x: x.astype("uint32"), "cast"),
        (lambda x: x.astype("int32") @ x.astype("int32"), "matmul_v2"),
        (lambda x: x.reshape(2, *[1] * 9), "reshape2"),
        (pl.grad(lambda x: (x * x[:1]).sum()), "sum_to"),
    ],
)
def test_what_paddle_cannot_do_is_refused(function, op, tmp_path):
    x = np.float32([1, 2])
    model = pl.Model(pl.jit(function).program(x))
    with pytest.raises(ValueError, match=rf"the op {op} .* \.json"):
        model.save(tmp_path / "m")
    assert not list(tmp_path.iterdir())
    model.save(tmp_path / "m.json")
    np.testing.assert_array_equal(pl.load(tmp_path / "m").run([x])[0], model.run([x])[0])
