"""The quick routes of an eager call, which must give what the general ones do."""

import copy
import gc
import inspect
import pickle
import sys
import threading
import weakref

import numpy as np
import pytest

import paddlet as pl
from checks import assert_same, assert_tensor, on_isa
from paddlet import _core

on_each_isa = pytest.mark.parametrize("isa", _core.supported_isas())


def integers(shape, dtype, seed=0):
    limits = np.iinfo(dtype)
    rng = np.random.default_rng(seed)
    return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def unaligned(array):
    moved = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


LAYOUTS = [
    np.copy,
    np.asfortranarray,
    unaligned,
    lambda x: x[::-1].copy()[::-1],
    lambda x: x.repeat(2, axis=1)[:, ::2],
    lambda x: x.astype(x.dtype.newbyteorder()),
]


@pytest.mark.parametrize("code", "?bBhHiIlLqQefd")
def test_numpy_arrays_of_every_type_and_layout(code):
    a, b = ((integers((5, 7), np.int8, seed) % 3).astype(code) for seed in (1, 2))
    traced = pl.jit(pl.maximum)
    for layout in LAYOUTS:
        for function in pl.maximum, traced, traced:
            out = layout(np.zeros_like(a))
            assert function(layout(a), b, out=out) is out
            assert_same(out, np.maximum(a, b))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1, 1), (1,) * 16])
def test_numpy_arrays_with_few_elements(shape):
    a = np.full(shape, 3, np.int16)
    assert_tensor(pl.multiply(a, a), np.full(shape, 9, np.int16))


def test_numpy_arrays_that_cannot_be_used():
    for dtype in np.complex64, np.longdouble, "datetime64[s]", object:
        with pytest.raises(TypeError, match="expected bool, an integer or a float"):
            pl.negative(np.zeros(2, dtype))
    with pytest.raises(ValueError, match="rank is 17"):
        pl.negative(np.zeros((1,) * 17))
    frozen = np.zeros(3)
    frozen.flags.writeable = False
    # NumPy lets the second be written, but only with a warning.
    for out in frozen, np.broadcast_arrays(np.zeros(3), np.zeros((1, 3)))[0]:
        for function in pl.negative, pl.jit(pl.negative):
            function(np.ones(3), out=np.zeros(out.shape))
            with pytest.raises(ValueError, match="read-only"):
                function(np.ones(3), out=out)


@pytest.mark.parametrize("function", [pl.positive, pl.jit(lambda x: x), lambda x: pl.sum(x, ())])
@pytest.mark.parametrize("wrap", [np.asarray, pl.asarray])
def test_a_call_keeps_nothing_of_its_operand(function, wrap):
    for _ in range(2):
        array = np.arange(4.0)
        alive = weakref.ref(array)
        result = function(wrap(array))
        array[:] = 9
        del array
        gc.collect(0)
        assert alive() is None
        assert_tensor(result, np.arange(4.0))


def test_an_error_names_an_operand_by_its_position():
    with pytest.raises(ZeroDivisionError, match=r"x1.*x2"):
        pl.trunc_divide(7, np.zeros(3, np.int32))
    assert_tensor(pl.subtract(7, np.ones(1, np.int32)), np.int32([6]))
    assert_tensor(pl.subtract(np.ones(1, np.int32), 7), np.int32([-6]))
    assert_tensor(pl.subtract(np.int32(7), np.ones(1, np.int32)), np.int32([6]))


@on_each_isa
@pytest.mark.parametrize("count", [1, 2, 15, 64, 65, 257, 1000])
def test_out_may_overlap_a_short_operand(isa, count):
    for shift in -1, 0, 1:
        memory = integers(count + 2, np.int32)
        x, out = memory[1:][:count], memory[1 + shift :][:count]
        expected = x - x[:1]
        assert_same(on_isa(isa, pl.subtract, x, x[:1], out), expected)
    wide = np.zeros(count, np.int64)
    narrow = wide.view(np.int32)[:count]
    narrow[:] = np.arange(count)
    assert_same(on_isa(isa, pl.negative, narrow, wide), -np.arange(count))


@on_each_isa
@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64, np.uint64])
def test_division_by_one_element(isa, dtype):
    limits = np.iinfo(dtype)
    divisors = [1, 2, 7, limits.max] + ([-1, -7, limits.min] if limits.min else [2**63])
    for count in 3, 131, 20_001:
        x = integers(count, dtype)
        x[:3] = limits.min, limits.max, 0
        for divisor in divisors:
            with np.errstate(over="ignore"):
                for actual, expected in zip(
                    on_isa(isa, pl.divmod, x, divisor), np.divmod(x, divisor), strict=True
                ):
                    assert_tensor(actual, expected)
                for name in "floor_divide", "remainder", "fmod":
                    actual = on_isa(isa, getattr(pl, name), x, divisor)
                    assert_tensor(actual, getattr(np, name)(x, divisor))
        with pytest.raises(ZeroDivisionError):
            on_isa(isa, pl.trunc_divide, x, 0)


@on_each_isa
@pytest.mark.parametrize("width", [128, 256, 513, 1024, 4000])
def test_a_column_beside_long_rows(isa, width):
    chain = pl.jit(lambda a, b: (a - b) * (b + b) + a)
    for dtype in np.int8, np.float16, np.float32, np.int64:
        block = integers((2, 35, width), np.int8).astype(dtype)
        column = integers((70, 1), np.int8, 1).astype(dtype)[::-2]
        if block.dtype.kind == "f":
            block[0, 0, :3] = column[:3, 0] = np.nan, np.inf, -np.inf
        for other in block, block[0], block[0, 0], np.asfortranarray(block[0]):
            with np.errstate(all="ignore"):
                assert_tensor(on_isa(isa, pl.subtract, column, other), column - other)
                assert_tensor(on_isa(isa, pl.less, other, column), other < column)
                expected = (other - column) * (column + column) + other
                assert_tensor(on_isa(isa, chain, other, column), expected)
    divisors = np.arange(-34, 1)[:, None]
    with pytest.raises(ZeroDivisionError):
        on_isa(isa, pl.trunc_divide, np.ones(width, int), divisors)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 90_001), (90_001, 1), (301, 299), (7, 9)])
def test_eye_is_right_however_threads_share_it(shape):
    for dtype in np.float32, np.float64, np.bool_:
        for k in -100_000, -150, -1, 0, 2, 150, 60_000:
            out = np.ones(shape, dtype)
            assert_same(pl.eye(*shape, k, dtype, out=out), np.eye(*shape, k, dtype))
    assert_tensor(pl.eye(*shape), np.eye(*shape, dtype=np.float32))


def test_eye_checks_what_its_shortcut_leaves():
    assert_tensor(pl.eye(np.int8(2)), np.eye(2, dtype=np.float32))
    with pytest.raises(ValueError, match="sizes of 0 or more"):
        pl.eye(2, -1)
    with pytest.raises(ValueError, match="64 bits"):
        pl.eye(2**70)


def test_a_shortcut_behaves_as_its_function():
    assert list(inspect.signature(pl.add).parameters) == ["x1", "x2", "out"]
    assert (pl.add.__name__, pl.add.__module__) == ("add", "paddlet")
    assert inspect.isroutine(pl.add)
    assert "function add" in repr(pl.add)
    assert pickle.loads(pickle.dumps(pl.eye)) is copy.deepcopy(pl.eye) is pl.eye
    assert weakref.ref(pl.add)() is pl.add

    class Celsius(float):
        plus = pl.add

    bound = Celsius(1).plus
    assert bound(2) == Celsius(1).plus(2) == Celsius.plus(1, 2) == 3
    out = np.zeros(1)
    assert pl.add(out, 1, **{"OUT".lower(): out}) is out


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ((1,), {}, "missing 1 required"),
        ((1, 2, None, None, None), {}, "but 5 were given"),
        ((1, 2, None), {"out": None}, "multiple values"),
        ((1, 2), {"where": True}, "unexpected keyword"),
    ],
)
def test_a_bad_call_gets_pythons_error(arguments, keywords, message):
    with pytest.raises(TypeError, match=message):
        pl.add(*arguments, **keywords)


def test_a_plain_trace_follows_what_it_captured():
    operation = pl.add
    traced = pl.jit(lambda a, b: operation(a, b))
    x = np.int32([5, 7])
    for operation, expected in (pl.add, x + x), (pl.multiply, x * x), (pl.add, x + x):  # noqa: B007
        for operand in x, x, pl.asarray(x):
            assert_tensor(traced(operand, operand), expected)
    assert_tensor(traced(x[None], x), (x + x)[None])
    with pl.program_guard(pl.Program()):
        assert type(traced(pl.data("x", [2], "int32"), x)) is pl.Variable


def test_a_trace_writes_to_a_numpy_argument():
    @pl.jit
    def double(x):
        x += x
        return x + 1

    x = np.ones(3)
    for total in 2, 4, 8:
        assert_tensor(double(x), np.full(3, total + 1.0))
        assert_same(x, np.full(3, float(total)))


@pytest.mark.parametrize(
    "call", [lambda x: pl.hypot(x, x[:, None]), lambda x: pl.eye(len(x))], ids=["outer", "eye"]
)
def test_a_large_result_of_small_operands_releases_the_gil(call):
    x, go, seen = np.ones(1000), threading.Event(), []
    call(x)
    thread = threading.Thread(target=lambda: go.wait() and seen.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # So that only the call can give the thread a turn.
    try:
        thread.start()
        go.set()
        for _ in range(2000):
            if not seen:
                call(x)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        thread.join()
