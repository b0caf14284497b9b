"""What `device=` does on any machine. test_gpu.py has what needs a GPU."""

import pickle

import numpy as np
import pytest

import paddlet as pl

CPU = pl.CPUPlace()
MISSING = pl.CUDAPlace(len(pl.devices()) - 1)

MAKERS = {
    "arange": lambda **device: pl.arange(2, **device),
    "asarray": lambda **device: pl.asarray([1], **device),
    "empty": lambda **device: pl.empty(2, **device),
    "empty_like": lambda **device: pl.empty_like([1], **device),
    "eye": lambda **device: pl.eye(2, **device),
    "from_dlpack": lambda **device: pl.from_dlpack(np.ones(2), **device),
    "full": lambda **device: pl.full(2, 1, **device),
    "full of an array": lambda **device: pl.full(2, [1, 2], **device),
    "full_like": lambda **device: pl.full_like([1], 2, **device),
    "ones": lambda **device: pl.ones(2, **device),
    "ones_like": lambda **device: pl.ones_like([1], **device),
    "zeros": lambda **device: pl.zeros(2, **device),
    "zeros_like": lambda **device: pl.zeros_like([1], **device),
    "to": lambda device: pl.ones(2).to(device),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_each_maker_takes_a_device_or_says_what_is_wrong_with_it(make):
    assert make(device="cpu").device == make(device=CPU).device == CPU
    with pytest.raises(RuntimeError, match=f"cannot use {MISSING}: ."):
        make(device=MISSING)
    with pytest.raises(ValueError, match="cpu or cuda:N"):
        make(device="gpu")
    with pytest.raises(TypeError, match="expected a CPUPlace"):
        make(device=0)


def test_places():
    assert (str(CPU), str(pl.CUDAPlace()), str(pl.CUDAPlace(3))) == ("cpu", "cuda:0", "cuda:3")
    assert pickle.loads(pickle.dumps(pl.CUDAPlace(3))) == pl.CUDAPlace(3)
    with pytest.raises(ValueError, match="-1"):
        pl.CUDAPlace(-1)
    pl.synchronize(CPU)
    for use in (pl.Executor, pl.synchronize):
        with pytest.raises(RuntimeError, match="cannot use"):
            use(MISSING)


def test_staying_put_copies_nothing():
    array = np.zeros(2)
    x = pl.asarray(array, device="cpu", copy=False)
    assert x.to(CPU) is x.to_device("cpu") is x
    assert np.shares_memory(array, x.numpy())


def test_a_trace_is_on_its_arguments_device():
    f = pl.jit(lambda x: x.to("cpu") + pl.ones(2, device=x.device))
    assert f(pl.ones(2)).tolist() == [2, 2]
    for other in (lambda x: x.to("cuda"), lambda x: x + pl.ones(2, device="cuda")):
        with pytest.raises(ValueError, match="one device: cpu"):
            pl.jit(other)(pl.ones(2))


def test_a_program_leaves_the_device_to_its_executor():
    with pl.program_guard(pl.Program()):
        x = pl.data("x", [2])
        assert x.device is None
        assert pl.zeros(2, device=x.device).shape == (2,)
        with pytest.raises(ValueError, match="its executor's"):
            pl.zeros(2, device="cpu")
