"""Models that PaddlePaddle exports as the tests run, and Paddlet's exports in PaddlePaddle."""

import numpy as np
import pytest

import oracle
import paddlet as pl

RELEASES = ["paddle2", "paddle3"]

# What PaddlePaddle cannot repeat from a .pdmodel, by the release that runs it.
UNCONVERTIBLE = {
    "paddle2": {
        "greedy_decoder",  # Tensor arrays are not exported.
        "nearest_by_inexact_scales",  # The format has its scales as float32.
        "slices",  # This release refuses a strided slice that is empty.
    },
    "paddle3": {"greedy_decoder", "nearest_by_inexact_scales"},
}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """Exports a suite once, and gives the folder of each of its models."""
    made = {}

    def export(suite, release):
        if (suite, release) not in made:
            folder = tmp_path_factory.mktemp(suite)
            oracle.run_module("exported", folder, suite, release=release)
            made[suite, release] = sorted(folder.iterdir())
        assert made[suite, release]
        return made[suite, release]

    return export


SUITES = [("ops", 1e-5), pytest.param("full", 1e-4, marks=pytest.mark.networks)]


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(("suite", "tolerance"), SUITES)
def test_exports_give_paddles_answers(suite, tolerance, release, exported, subtests):
    for folder in exported(suite, release):
        for device in pl.devices():
            with subtests.test(folder.name, device=str(device)):
                oracle.assert_matches_saved_runs(pl.load(folder, device=device), folder, tolerance)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(("suite", "tolerance"), SUITES)
def test_paddle_runs_conversions(suite, tolerance, release, exported, subtests, tmp_path):
    folders = [
        folder for folder in exported(suite, "paddle3") if folder.name not in UNCONVERTIBLE[release]
    ]
    jobs = []
    for folder in folders:
        model, converted = pl.load(folder), tmp_path / f"{folder.name}.pdmodel"
        model.save(converted)
        jobs.append((converted, oracle.saved_feed(model, folder, 0)))
    for folder, outputs in zip(folders, oracle.infer_all(jobs, tmp_path, release), strict=True):
        with subtests.test(folder.name):
            expected = oracle.arrays_in(folder / "outputs_0.npz")
            oracle.assert_outputs_match(outputs, expected, tolerance)


def scalars(x, n):
    return [x + 1, 2 / x, -x, -n, 7 // n, n % -3, x**2, n * (2**59 + 1), n > 2.5, x >= 1, n != 3]


def promotion(x, n):
    narrow, wide = n.astype("int32"), x.astype("float64")
    return [x * n, n / 2, narrow + n, wide * 0.1, wide + x, pl.sqrt(abs(n)), (x > 0) + n, x < n]


def choices(x, n):
    return [
        *(pl.where(n > 0, x, 0), pl.where(x, 1, n), pl.clip(x, 0, None), pl.clip(n, -2, x)),
        *(pl.maximum(x, n), pl.logical_or(x, n), pl.logical_not(n), pl.isnan(x), pl.relu6(x * 4)),
    ]


def reductions(x, n):
    return [
        *(x.sum(), x.mean(0), n.mean(), (x > 0).sum(1, keepdims=True), n.astype("int32").prod()),
        *(x.max(-1), x.argmin(), x.argmax(1), n.cumsum(), x.cumsum(0), n.all(), (x > 1).any(0)),
    ]


def creation(x, n):
    return [
        *(pl.arange(2, 9, 3), pl.arange(0, 1, 0.25), pl.eye(2, 3), pl.full((2,), 2**62 + 1)),
        *(pl.ones_like(x), pl.tile(n, (2, 2)), x.reshape(-1), pl.broadcast_to(n, (2, 3))),
        *(x + np.float64([0.1, 1e-310, -np.inf]), n * np.int8([1, -2, 3]), n & np.array(True)),
        *(pl.full_like(n, 2**24 + 1), n.astype("int32") * 0 + np.int32([-(2**31), 0, 1])),
    ]


def weights(x, n):
    product = pl.default_main_program().append_op(
        "matmul_v2", {"X": x, "Y": pl.persistable("w", [3, 2])}
    )
    return [product + pl.persistable("b", [2]), n]


@pytest.mark.parametrize("release", RELEASES)
def test_paddle_runs_paddlets_own_programs(release, subtests, tmp_path):
    builders = [scalars, promotion, choices, reductions, creation, weights]
    feed = {"x": np.float32([[-1.5, 0.25, 2], [3, -0.75, 1]]), "n": np.int64([-7, 3, 5])}
    values = {"w": np.arange(6, dtype="f").reshape(3, 2), "b": np.float32([1, -1])}
    models = []
    for build in builders:
        with pl.program_guard(pl.Program()) as program:
            for i, y in enumerate(build(pl.data("x", [-1, 3]), pl.data("n", [3], "int64"))):
                program.output(f"y{i}", y)
        models.append(pl.Model(program, values if build is weights else {}))
        models[-1].save(tmp_path / build.__name__)
    jobs = [(tmp_path / f"{build.__name__}.pdmodel", feed) for build in builders]
    answers = oracle.infer_all(jobs, tmp_path, release)
    for build, model, outputs in zip(builders, models, answers, strict=True):
        with subtests.test(build.__name__):
            oracle.assert_outputs_match(outputs, model.run(feed), 1e-6)
