"""Sharing memory with other libraries: the buffer protocol, __array__ and DLPack."""

import array
import gc
import weakref

import numpy as np
import pytest
import torch

import differences
import paddlet as pl
import samples
from checks import assert_same, assert_tensor, run_python
from samples import BFLOAT16, DTYPES, LAYOUTS

VIEWABLE = ["contiguous", "transposed", "sliced", "reversed"]


class BeforeDLPack1:
    def __init__(self, source):
        self.__dlpack__ = lambda stream=None: source.__dlpack__()
        self.__dlpack_device__ = source.__dlpack_device__


def sample(dtype, layout="contiguous"):
    return LAYOUTS[layout](samples.values(np.random.default_rng(0), np.dtype(dtype), (3, 4)))


def fail_to_add(x):
    with pytest.raises(ValueError):
        pl.add(x, np.ones(3))


def place_of(array):
    return array.ctypes.data, array.shape, array.strides, array.dtype


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("layout", VIEWABLE)
def test_numpy_arrays_go_there_and_back_in_place(dtype, layout):
    source = sample(dtype, layout)
    tensor = pl.asarray(source)
    for back in np.asarray(tensor), tensor.numpy(), tensor.__array__():
        assert place_of(back) == place_of(source)
        assert back.flags.writeable
    assert not np.shares_memory(np.array(tensor), source)


@pytest.mark.parametrize("dtype", [each for each in DTYPES if each != BFLOAT16], ids=str)
@pytest.mark.parametrize("layout", VIEWABLE)
def test_dlpack_with_numpy(dtype, layout):
    source = sample(dtype, layout)
    tensor = pl.from_dlpack(source)
    assert place_of(np.from_dlpack(tensor, copy=False)) == place_of(source)
    back = np.from_dlpack(tensor)
    assert_same(back, source)
    in_place = differences.is_exported_in_place(source)
    assert (np.shares_memory(back, source), back.flags.writeable) == (in_place, in_place)
    assert not np.shares_memory(np.from_dlpack(tensor, copy=True), source)
    assert not np.shares_memory(np.asarray(pl.from_dlpack(source, copy=True)), source)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_dlpack_with_pytorch(dtype):
    source = torch.arange(12).reshape(3, 4).to(getattr(torch, dtype.name))[:, 1::2].T
    for tensor in pl.from_dlpack(source), pl.asarray(source):
        assert_tensor(tensor, np.arange(12).reshape(3, 4).astype(dtype)[:, 1::2].T)
        back = torch.from_dlpack(tensor)
        assert (back.data_ptr(), back.stride()) == (source.data_ptr(), source.stride())
        assert back.dtype == source.dtype


def test_pytorch_tensors_as_operands_and_out():
    x = torch.tensor([7, -7])
    assert pl.floor_divide(x, 2, out=x) is x
    assert (pl.asarray([1, 1]) + x).tolist() == [4, -3]


def test_what_pytorch_cannot_export_faithfully_is_refused():
    with pytest.raises(BufferError, match="resolve_neg"):
        pl.asarray(torch.tensor([1j]).conj().imag)
    with pytest.raises(BufferError, match="detach"):
        pl.asarray(torch.ones(1, requires_grad=True))
    with pytest.raises(TypeError, match="element type"):
        pl.asarray(torch.tensor([1j]))


def test_pytorch_and_paddle_can_read_a_reversed_tensor():
    """In another process, in case either crashes on it."""
    printed = run_python("""
        import paddle, torch, paddlet as pl
        for peer in torch, paddle:
            print(peer.from_dlpack(pl.arange(4).reshape(2, 2)[:, ::-1]).tolist())
    """)
    assert printed == "[[1, 0], [3, 2]]\n" * 2


def test_dlpack_before_1_cannot_say_what_may_be_written():
    source = np.arange(3.0)
    tensor = pl.from_dlpack(BeforeDLPack1(source))
    assert np.shares_memory(np.asarray(tensor), source)
    with pytest.raises(ValueError, match="read-only"):
        tensor += 1
    with pytest.raises(BufferError, match="read-only"):
        tensor.__dlpack__()
    assert_same(np.from_dlpack(BeforeDLPack1(pl.asarray(source)[::-1])), source[::-1])


def test_dlpack_stays_on_the_cpu():
    assert pl.ones(1).__dlpack_device__() == np.ones(1).__dlpack_device__()
    with pytest.raises(BufferError, match="only there"):
        pl.ones(1).__dlpack__(dl_device=(2, 0))


def test_a_buffer_is_shared():
    source = array.array("i", [7, -7, 9])
    tensor = pl.asarray(source)
    tensor[::-2][0] = 8
    assert pl.floor_divide(tensor, 2, out=source) is source
    assert source.tolist() == [3, -4, 4]


@pytest.mark.parametrize(
    "hold",
    [
        pl.asarray,
        pl.from_dlpack,
        lambda source: pl.asarray(source)[1:].T,
        lambda source: np.asarray(pl.asarray(source)),
        lambda source: pl.asarray(memoryview(source)),
        lambda source: np.asarray(pl.asarray(source.view(BFLOAT16))),
        lambda source: torch.from_dlpack(pl.from_dlpack(source)),
        lambda source: pl.asarray(torch.from_numpy(source)),
        lambda source: pl.asarray(source).__dlpack__(),
    ],
)
def test_memory_lives_as_long_as_any_view_of_it(hold):
    source = np.ones(4)
    is_alive = weakref.ref(source)
    holder = hold(source)
    del source
    gc.collect(0)
    assert is_alive() is not None
    del holder
    assert is_alive() is None


@pytest.mark.parametrize(
    "use",
    [
        lambda x: pl.add(x, x),
        lambda x: pl.add(x, 1, out=x).size,
        fail_to_add,
        pl.jit(lambda x: (x, x.reshape(2, 2) + 1)),
    ],
)
def test_a_call_keeps_no_operand(use):
    source = np.ones(4)
    is_alive = weakref.ref(source)
    _result = use(source)
    del source
    gc.collect()
    assert is_alive() is None


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_as_input_and_out(dtype, layout):
    values = sample(dtype)
    assert_tensor(pl.asarray(LAYOUTS[layout](values)), values)
    out = LAYOUTS[layout](np.zeros((2, 3, 4), dtype))
    assert pl.positive(np.broadcast_to(LAYOUTS[layout](values), out.shape), out=out) is out
    assert_same(out, np.stack([values, values]))


def test_a_broadcast_array_cannot_be_out():
    repeated = np.lib.stride_tricks.as_strided(np.zeros(1), (3,), (0,))
    for out in repeated, pl.asarray(repeated), np.broadcast_to(0.0, 3):
        with pytest.raises(ValueError, match="read-only"):
            pl.add(np.ones(3), 1, out=out)


def test_any_byte_but_zero_is_true():
    x = pl.asarray(np.array([0, 2, 255], np.uint8).view(bool))
    assert (x + 0).tolist() == [0, 1, 1]
    assert (~x).tolist() == [True, False, False]


def test_bfloat16_without_ml_dtypes():
    printed = run_python("""
        import pickle, sys
        sys.modules["ml_dtypes"] = None
        import paddlet as pl

        x = pl.asarray([1.5, 257], pl.bfloat16) * 2
        x[0] += 1
        print(x.dtype, x.tolist(), pickle.loads(pickle.dumps(pl.from_dlpack(x))))
        try:
            x.numpy()
        except TypeError as error:
            print(error)
    """)
    assert printed.splitlines() == [
        "bfloat16 [4.0, 512.0] Tensor([  4.0, 512.0], dtype=bfloat16)",
        "NumPy has no bfloat16; install ml_dtypes, or use astype('float32')",
    ]
