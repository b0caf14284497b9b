"""NumPy's own functions, given tensors."""

import numpy as np
import pytest

import paddlet as pl
from checks import assert_computes, assert_tensor
from reference import ARITY

ARRAY = np.array([[7, 3], [0, 5]], np.int32)


@pytest.mark.parametrize("name", [name for name in ARITY if hasattr(np, name)])
def test_numpy_runs_paddlets_kernel(name):
    function, rest = getattr(np, name), [2, 4][: ARITY[name] - 1]
    traced = pl.jit(lambda x: function(x, *rest))
    tensor = pl.asarray(ARRAY)
    # NumPy computes the floats of int32 in float64.
    is_float = name in ("sqrt", "rint", "exp", "log", "tanh", "divide")
    if name == "reciprocal":
        with pytest.raises(TypeError, match="truncates"):
            function(tensor)
        return
    operands = [ARRAY.astype("float64") if is_float else ARRAY, *rest]
    assert_computes(name, operands, lambda: function(tensor, *rest), lambda: traced(tensor))


@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.divmod(x, 2)[1],
        lambda x: np.round(x),
        lambda x: np.clip(x, max=4),
        lambda x: np.clip(x, -(2**40), 2**40),
        lambda x: np.reshape(x, (4, 1)),
        lambda x: np.transpose(x),
        lambda x: np.broadcast_to(x, (3, 2, 2)),
        lambda x: np.tile(x, 2),
        lambda x: np.astype(x, np.int8),
        lambda x: np.copy(x),
        lambda x: np.zeros_like(x, dtype=bool),
        lambda x: np.full_like(x, 9),
        lambda x: np.add(x, 1, where=True, casting="same_kind"),
    ],
)
def test_other_functions(call):
    assert_tensor(call(pl.asarray(ARRAY)), call(ARRAY))


def test_questions_about_the_shape():
    x = pl.zeros((2, 3))
    assert (np.shape(x), np.ndim(x), np.size(x), np.size(x, 1)) == ((2, 3), 2, 6, 3)


def test_out_is_returned_whichever_it_is():
    array, tensor = ARRAY.copy(), pl.zeros((2, 2), pl.int32)
    assert np.floor_divide(array, 2, out=tensor) is tensor
    alias = array
    array -= tensor
    assert array is alias
    assert array.tolist() == [[4, 2], [0, 3]]


@pytest.mark.parametrize(
    ("call", "what"),
    [
        (np.cbrt, "numpy.cbrt"),
        (np.corrcoef, "numpy.corrcoef"),
        (np.add.reduce, "numpy.add.reduce"),
        (np.linalg.inv, "numpy.linalg.inv"),
        (lambda x: np.linalg.norm(x, 2), "numpy.linalg.norm with these arguments"),
        (lambda x: np.pad(x, 1, "mean"), "numpy.pad with these arguments"),
        (lambda x: np.block([x, x]), "numpy.block"),
        (lambda x: np.add(x, 1, dtype=float), "dtype= in numpy.add"),
        (lambda x: np.add(x, 1j), "numpy.add"),
        (lambda x: np.zeros_like(x, complex), "numpy.zeros_like with these arguments"),
        (lambda x: np.reshape(x, 4, order="F"), "numpy.reshape with these arguments"),
    ],
)
def test_numpy_does_what_paddlet_lacks(call, what):
    np.testing.assert_array_equal(call(pl.asarray(ARRAY)), call(ARRAY), strict=True)
    with pytest.raises(TypeError, match=f"Paddlet does not support {what}.*a variable has no"):
        pl.jit(call)(ARRAY)


def test_a_dict_of_widths_is_left_to_numpy():
    with pytest.raises(NotImplementedError, match="pad_width is a dict"):
        pl.pad(ARRAY, {1: 2})


def test_numpy_saves_and_writes_to_a_tensor(tmp_path):
    x = pl.array(ARRAY)
    np.save(tmp_path / "x.npy", x)
    np.fill_diagonal(x, 1)
    np.add.at(x, (0, 1), 10)
    assert np.load(tmp_path / "x.npy").tolist() == ARRAY.tolist()
    assert x.tolist() == [[1, 13], [0, 1]]


def test_another_librarys_array_gets_its_turn():
    class Other:
        def __array_ufunc__(self, *_):
            return "ufunc"

        def __array_function__(self, *_):
            return "function"

    x = pl.asarray(ARRAY)
    assert np.add(x, Other()) == "ufunc"
    assert np.where(x, x, Other()) == "function"


@pytest.mark.parametrize(
    "call",
    [
        lambda t: np.remainder(t, 60.0),
        lambda t: np.divide(t, 1),
        lambda t: np.equal(t, 1700000000.0),
        lambda t: np.add(t, np.float32([1, 2])),
        lambda t: np.add(t.astype("uint64"), t),
        lambda t: np.sqrt(t),
        lambda t: np.rint(t),
        lambda t: np.floor_divide(t > 0, True),
        lambda t: np.matmul(t, np.float32([1, 1])),
        lambda t: np.diff(t.astype("uint8")[::-1], prepend=0),
        lambda t: np.append(t.astype("float32"), 0.1),
        lambda t: np.mean(t),
        lambda t: np.where([True, False], t, 0.5),
        lambda t: np.where(t > 1700000002, 0.1, 0),
        lambda t: np.clip(t, 0.5, None),
        lambda t: np.concatenate([t, np.float32([1])]),
        lambda t: np.stack([t, np.float16([1, 2])]),
    ],
)
def test_numpys_functions_promote_as_numpy_does(call):
    stamps = np.int64([1700000001, 1700000059])
    expected = np.asarray(call(stamps))
    for actual in call(pl.asarray(stamps)), pl.jit(call)(stamps):
        np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


@pytest.mark.parametrize("source", list("?bBqQed"))
@pytest.mark.parametrize("target", list("?bBqQed"))
def test_out_refuses_the_casts_that_numpy_refuses(source, target):
    x, out = np.ones(1, source), np.zeros(1, target)
    if np.can_cast(source, target, "same_kind"):
        assert pl.positive(x, out=out) == 1
    else:
        with pytest.raises(TypeError, match="cannot be stored"):
            pl.positive(x, out=out)
