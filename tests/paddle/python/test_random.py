"""pl.random, against SciPy's distributions."""

import numpy as np
import pytest
from scipy import stats

import paddlet as pl
from checks import run_python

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
        program.output("ids", pl.random.randint(pl.data("n", [], "int64"), size=9))
    executor = pl.Executor()
    executor.run(program.startup)
    first, second = (executor.run(program, {"n": 99}) for _ in range(2))
    assert all((a != b).any() for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize(
    "call",
    [
        "integers(0)",
        "normal(0, -1)",
        "normal(0, [1, -1])",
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


@pytest.mark.parametrize("wrap", [lambda function: function, pl.jit], ids=["eager", "traced"])
@pytest.mark.parametrize("kind", [int, np.int64, lambda n: np.int64([n])])
def test_a_wide_range_has_random_low_bits_however_it_is_given(rng, wrap, kind):
    draw = wrap(lambda low, high: rng.integers(low, high, 2000))
    for third in 2**40, 2**61, 2**62:
        drawn = draw(kind(-2 * third), kind(third)).numpy()
        for digits, count in (drawn // third + 2, 3), (drawn % 4, 4):
            assert len(counts := np.bincount(digits)) == count
            assert stats.chisquare(counts).pvalue > LEAST_P


def test_the_widest_ranges(rng):
    for low, high, dtype in (0, 2**64, "uint64"), (-(2**63), 2**63, "int64"):
        bits = np.unpackbits(rng.integers(low, high, 2000, dtype).numpy().view("u1"))
        assert abs(bits.reshape(-1, 64).mean(0) - 0.5).max() < 0.05


@pytest.mark.parametrize(
    "call",
    [
        "integers(n, size=9)",
        "integers(np.int64(n), size=9)",
        "integers(0, [n, 2**50], (9, 2))",
        "integers(x.shape[0], size=9)",
        "integers(x, x + n)",
        "choice(3, 9, p=[0.2, 0.3, 0.5])",
        "choice(3, 2, False, [0.2, 0.3, 0.5])",
        "normal(x, n)",
    ],
)
def test_a_trace_draws_what_the_function_does(call):
    def series(wrap):
        names = {"rng": pl.random.default_rng(0), "np": np}
        draw = wrap(eval(f"lambda x, n: rng.{call}", names))
        return [draw(pl.arange(n), n).tolist() for n in (5, 6, 7)]

    assert series(pl.jit) == series(lambda function: function)


def test_a_trace_refuses_an_empty_range(rng):
    draw = pl.jit(lambda n: rng.integers(n))
    assert [draw(n).item() < n for n in (1, 2)] == [True, True]
    with pytest.raises(ValueError, match="from 0 up to 0 is empty"):
        draw(0)


def test_uniform_stays_within_its_bounds(rng):
    assert set(rng.uniform(0.1, 0.1, 1000).numpy()) == {np.float32(0.1)}


def test_a_child_that_is_forked_during_another_threads_draw_can_draw():
    run_python("""
        import os, signal, threading
        import paddlet as pl

        pl.random._lock.acquire()
        threading.Timer(0.2, pl.random._lock.release).start()
        if os.fork() == 0:
            signal.alarm(20)
            pl.random.rand(1)
            os._exit(0)
        assert os.wait()[1] == 0
    """)
