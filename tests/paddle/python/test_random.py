"""pl.random, against SciPy's distributions."""

import numpy as np
import pytest
from scipy import stats

import paddlet as pl

COUNT = 20000
LEAST_P = 1e-3


@pytest.fixture
def rng():
    return pl.random.default_rng(0)


def test_floats(rng):
    for drawn, distribution in [
        (rng.random(COUNT), stats.uniform()),
        (rng.uniform(-1, 3, COUNT), stats.uniform(-1, 4)),
        (rng.standard_normal(COUNT, "float64"), stats.norm()),
        (rng.normal(np.full(COUNT, 2), 3), stats.norm(2, 3)),
    ]:
        assert stats.kstest(drawn.numpy(), distribution.cdf).pvalue > LEAST_P


def test_integers_and_choices(rng):
    def assert_shares(drawn, shares):
        assert (
            stats.chisquare(
                np.bincount(np.asarray(drawn, int)), np.multiply(shares, len(drawn))
            ).pvalue
            > LEAST_P
        )

    assert_shares(rng.integers(-2, 2, COUNT, "int8", endpoint=True) + 2, [0.2] * 5)
    assert_shares(rng.integers(-128, 128, COUNT, "int8").astype(int) + 128, [1 / 256] * 256)
    assert_shares(rng.integers(np.int8(-100), np.int8(100), COUNT) + 100, [1 / 200] * 200)
    assert_shares(rng.integers(0, [2, 3], (COUNT, 2))[:, 1], [1 / 3] * 3)
    assert_shares(rng.integers(2, size=COUNT, dtype=bool), [0.5, 0.5])
    wide = rng.integers(3 * 2**61, size=2000)
    assert_shares(wide >> 61, [1 / 3] * 3)
    assert_shares(wide % 4, [0.25] * 4)
    assert_shares(rng.choice(3, COUNT, p=[0.1, 0.6, 0.3]), [0.1, 0.6, 0.3])
    assert_shares(
        [rng.choice([0, 1], 2, False, [0.2, 0.8])[0].item() for _ in range(500)], [0.2, 0.8]
    )
    assert_shares([rng.permutation(3)[0].item() for _ in range(500)], [1 / 3] * 3)
    assert sorted(rng.choice(5, 5, replace=False).tolist()) == [0, 1, 2, 3, 4]
    rng.shuffle(letters := list("abcdefgh"))
    assert letters != sorted(letters) == list("abcdefgh")
    rows = pl.arange(20).reshape(10, 2)
    rng.shuffle(rows)
    assert rows.tolist() != sorted(rows.tolist()) == np.arange(20).reshape(10, 2).tolist()


def test_a_seed_repeats_a_series_traced_or_not():
    def series(wrap):
        pl.random.seed(7)
        own = pl.random.default_rng(8)
        draw = wrap(lambda x: x + pl.random.randn(*x.shape))
        draw_own = wrap(lambda x: x + own.normal(size=x.shape))
        return [function(pl.zeros(3)).tolist() for function in [draw, draw_own] * 3]

    plain = series(lambda function: function)
    assert plain == series(pl.jit)
    assert len({x for numbers in plain for x in numbers}) == 18
    assert pl.random.default_rng().random(4).tolist() != pl.random.default_rng().random(4).tolist()


def test_a_program_draws_anew_in_each_run():
    with pl.program_guard(pl.Program()) as program:
        program.output("y", pl.random.rand(3))
    executor = pl.Executor()
    executor.run(program.startup)
    assert executor.run(program)[0].tolist() != executor.run(program)[0].tolist()


@pytest.mark.parametrize(
    "call",
    [
        "integers(0)",
        "normal(0, -1)",
        "normal([[0], [1]], size=1)",
        "integers(300, dtype='uint8')",
        "choice(2, 3, False)",
        "choice(2, p=[1, 1])",
        "choice(3, p=[0.5, 0.5])",
        "choice(3, 2, False, [1, 0, 0])",
    ],
)
def test_bad_arguments(rng, call):
    with pytest.raises(ValueError):
        eval(f"rng.{call}", {"rng": rng})
