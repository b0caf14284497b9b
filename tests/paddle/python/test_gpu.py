"""Tensors on a GPU. The GPU bundle carries this file alone, so it imports no other test's."""

import copy
import gc
import pickle
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import paddlet as pl

GPU = pl.CUDAPlace(0)
pytestmark = pytest.mark.skipif(GPU not in pl.devices(), reason="there is no GPU")

# Long enough on a GPU that a stream which failed to wait would be seen.
LONG = 1 << 26


def on_gpu(values, dtype=None):
    return pl.asarray(values, dtype, device="cuda")


def assert_on_gpu(tensor, expected):
    assert tensor.device == GPU
    assert_array_equal(tensor.numpy(), expected, strict=True)


def slowly_count(times=40):
    x = pl.zeros(LONG, pl.int32, device=GPU)
    for _ in range(times):
        x += 1
    return x


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return module


def test_moving():
    array = np.arange(6.0).reshape(2, 3).T
    x = pl.asarray(array).to("cuda")
    assert_on_gpu(x, array)
    assert x.to(GPU) is x
    assert pl.asarray(x) is x
    assert x.to("cpu").device == pl.CPUPlace()
    assert_array_equal(np.asarray(x), array)
    for refused in (
        lambda: np.asarray(x, copy=False),
        lambda: pl.asarray(array, device=GPU, copy=False),
    ):
        with pytest.raises(ValueError, match="has to be copied"):
            refused()


def test_creation():
    assert_on_gpu(pl.eye(3, k=1, device=GPU), np.eye(3, k=1, dtype="f4"))
    assert_on_gpu(pl.arange(2, 9, 3, device=GPU), np.arange(2, 9, 3))
    assert_on_gpu(pl.full((2, 2), [1, 2], device=GPU), np.full((2, 2), [1, 2]))
    assert_on_gpu(pl.ones(0, device=GPU), np.ones(0, "f4"))
    x = pl.empty((2, 2), device=GPU)
    assert_on_gpu(pl.eye(2, out=x), np.eye(2, dtype="f4"))
    assert_on_gpu(pl.zeros_like(x), np.zeros((2, 2), "f4"))
    assert pl.ones_like(x, device="cpu").device == pl.CPUPlace()


def test_arithmetic_is_numpys():
    a = np.array([[-7, 7, 0], [-(2**63), 2**53 + 1, 5]])
    x = on_gpu(a)
    assert_on_gpu(x // 2 + x % np.int64(3), a // 2 + a % 3)
    assert_on_gpu(pl.where(x > 0, x, -1), np.where(a > 0, a, -1))
    assert_on_gpu(divmod(100, x[0, :2])[1], 100 % a[0, :2])
    assert_on_gpu(np.maximum(x.T, 1), np.maximum(a.T, 1))
    expected = a // a[::-1, :1]
    x //= x[::-1, :1]
    assert_on_gpu(x, expected)
    assert_on_gpu(x.sum(axis=1), expected.sum(axis=1))


def test_errors_leave_it_usable():
    x = on_gpu([1, 0])
    with pytest.raises(ZeroDivisionError):
        pl.trunc_divide(1, x)
    with pytest.raises(MemoryError, match="cuda:0"):
        pl.empty(1 << 42, device=GPU)
    assert_on_gpu(pl.trunc_divide(x, 1), np.array([1, 0]))


@pytest.mark.parametrize(
    "read", [np.asarray, repr, pickle.dumps, lambda y: y[0].item(), lambda y: y.__dlpack__()]
)
def test_a_bad_index_is_reported_by_whatever_reads_the_result(read):
    with pytest.raises(ValueError, match="got 7"):
        read(pl.run_op("gather", {"X": on_gpu([1.0, 2.0]), "Index": on_gpu([0, 7])}) + 1)


def test_training_keeps_in_step_with_the_cpu():
    with pl.program_guard(program := pl.Program()):
        logits = pl.nn.linear(pl.nn.embedding(pl.data("ids", [-1], "int64"), 10, 4), 3)
        loss = pl.nn.cross_entropy(logits, pl.data("y", [-1], "int64")).mean()
        pl.optimizer.AdamW(0.1).minimize(loss)

    def losses(device):
        executor = pl.Executor(device)
        executor.run(program.startup)
        feed = {"ids": [1, 9, 1, 4], "y": [0, 2, 0, 1]}
        return [executor.run(program, feed, loss)[0] for _ in range(12)]

    np.testing.assert_allclose(losses(GPU), losses("cpu"), atol=1e-5)


def test_arrays_on_two_devices_are_refused():
    x, array = on_gpu([1, 2]), np.array([1, 2])
    for call in (
        lambda: x + array,
        lambda: pl.add(x, 1, out=array),
        lambda: pl.add(array, 1, out=x),
        lambda: pl.jit(lambda a, b: a + b)(x, array),
        lambda: pl.sum(x, out=np.zeros((), "i8")),
        lambda: pl.zeros(2, device="cpu", out=x),
    ):
        with pytest.raises(ValueError, match=r"cuda:0.*cpu|cpu.*cuda:0"):
            call()


def test_views_items_and_printing():
    array = np.arange(12, dtype="f2").reshape(3, 4)
    x = on_gpu(array)
    for target in (x, array):
        target[1, ::2] = 0.5
        target[2] = np.arange(4)
        target[:, ::-1].reshape(3, 2, 2)[0] = [7, 8]
    assert_on_gpu(x, array)
    assert (x[1, 0].item(), x[2].tolist(), 7 in x) == (0.5, [0, 1, 2, 3], True)
    assert repr(x[2]) == "Tensor([0.0, 1.0, 2.0, 3.0], dtype=float16, device='cuda:0')"
    assert x.astype("bfloat16")[2].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("dtype", ["int8", "bfloat16"])
def test_copies_stay_and_pickles_open_anywhere(dtype):
    x = on_gpu([1, 2], dtype)
    assert copy.copy(x).device == copy.deepcopy(x).device == GPU
    loaded = pickle.loads(pickle.dumps(x))
    assert (loaded.device, loaded.dtype, loaded.tolist()) == (pl.CPUPlace(), x.dtype, [1, 2])


def test_jit_follows_its_arguments():
    weights = on_gpu([1.0, 2.0])

    @pl.jit
    def f(x):
        return pl.cumsum(x * weights) + pl.ones(2, device=x.device)

    array = np.array([3.0, 4.0])
    for _ in range(5):
        assert_on_gpu(f(on_gpu(array)), np.array([4.0, 12.0]))
        assert f(pl.asarray(array)).device == f(array).device == pl.CPUPlace()


def test_an_executor_feeds_from_anywhere_and_keeps_its_scope_there():
    with pl.program_guard(pl.Program()) as program:
        total = pl.persistable("total", [2], "int64")
        pl.assign(total + pl.data("x", [2], "int64"), total)
        program.output("y", total * 2)
    executor = pl.Executor(GPU)
    executor.scope["total"] = np.array([10, 20])
    assert_array_equal(executor.run(program, {"x": [1, 2]})[0], [22, 44])
    (y,) = executor.run(program, {"x": on_gpu([1, 2])}, return_numpy=False)
    assert_on_gpu(y, np.array([24, 48]))
    assert_on_gpu(executor.scope["total"], np.array([12, 24]))


def test_threads():
    results = {}

    def work(step):
        x = pl.zeros(1000, pl.int64, device=GPU)
        for _ in range(200):
            x = x + step
        results[step] = x.sum().item()

    threads = [threading.Thread(target=work, args=(step,)) for step in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {step: step * 200_000 for step in range(4)}


def test_dlpack_to_the_cpu_and_its_refusals():
    x = on_gpu([1, 2])
    assert x.__dlpack_device__() == (2, 0)
    assert np.from_dlpack(x, device="cpu").tolist() == [1, 2]
    for options in ({"stream": 0}, {"dl_device": (1, 0), "copy": False}, {"dl_device": (4, 0)}):
        with pytest.raises(BufferError):
            x.__dlpack__(**options)


def test_dlpack_on_the_gpu_shares_memory():
    class Foreign:
        def __init__(self, x):
            self.__dlpack__, self.__dlpack_device__ = x.__dlpack__, x.__dlpack_device__

    x = on_gpu([1, 2]) + 1
    view = pl.from_dlpack(Foreign(x))
    view *= 2
    assert_on_gpu(x, np.array([4, 6]))


def test_memory_is_shared_with_torch(torch):
    theirs = torch.arange(6, device="cuda").reshape(2, 3).T
    ours = pl.from_dlpack(theirs)
    ours += 1
    pl.multiply(theirs, 2, out=theirs)
    assert_on_gpu(ours, 2 * np.arange(1, 7).reshape(2, 3).T)
    assert torch.from_dlpack(ours).data_ptr() == theirs.data_ptr()


def test_a_consumers_stream_waits_for_ours(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(2):  # Loading a kernel, the first time, may wait for the whole GPU.
            assert torch.from_dlpack(slowly_count()).min().item() == 40


def test_our_stream_waits_for_a_producers(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(2):
            theirs = torch.zeros(LONG, device="cuda")
            for _ in range(40):
                theirs += 1
            assert pl.from_dlpack(theirs).min().item() == 40


def test_lent_memory_is_not_reused_while_the_consumer_is_at_work(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(2):
            theirs = torch.from_dlpack(pl.ones(LONG, device=GPU))
            total = torch.zeros(LONG, device="cuda")
            for _ in range(40):
                total += theirs
            del theirs
            gc.collect()
            pl.zeros(LONG, device=GPU)
            assert total.min().item() == 40


def test_borrowed_memory_is_not_returned_while_we_are_at_work(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(2):
            ours = pl.from_dlpack(torch.ones(LONG, device="cuda"))
            total = pl.zeros(LONG, device=GPU)
            for _ in range(40):
                total += ours
            del ours
            torch.zeros(LONG, device="cuda")
            assert total.min().item() == 40


def test_cupy_both_ways():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        assert int(cupy.from_dlpack(slowly_count()).min()) == 40
        assert_on_gpu(pl.asarray(cupy.arange(3)) * 2, np.array([0, 2, 4]))


def test_jax_both_ways(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    assert int(jax.numpy.from_dlpack(slowly_count()).min()) == 40
    assert_on_gpu(pl.asarray(jax.numpy.arange(3, dtype="i4")) * 2, np.array([0, 2, 4], "i4"))


def assigned(x):
    x[x > 0] = 0
    x[[0, 1], [2, 2]] += 1
    return x


def looped(x):
    return pl.while_loop(lambda y, i: i < 3, lambda y, i: [pl.tanh(y * x), i + 1], [x, 0])[0].sum()


@pytest.mark.parametrize(
    "function",
    [
        assigned,
        pl.grad(looped),
        pl.unique,
        pl.median,
        pl.linalg.norm,
        lambda x: x[[1, 0], ::2],
        lambda x: pl.pad(x, 1, "reflect"),
        lambda x: pl.pad(x, 1),
        lambda x: pl.quantile(x, [0.2, 0.9], 1),
        lambda x: pl.repeat(x, [2, 1], 0),
        lambda x: pl.diff(x, prepend=0),
        lambda x: pl.isin(x, x[0]),
        lambda x: pl.hypot(x, 2),
        lambda x: pl.linspace(0, 1, 3, device=x.device),
        lambda x: pl.random.default_rng(0, device=x.device).choice(x, 3, p=[0.3, 0.7]),
        lambda x: pl.nn.functional.attention(x, x, x, causal=True),
        lambda x: pl.nn.functional.mse_loss(x, [[1, 2, 3]] * 2),
    ],
)
def test_a_function_gives_what_it_does_on_the_cpu(function):
    array = np.random.default_rng(0).normal(size=(2, 3))
    result = function(on_gpu(array))
    assert result.device == GPU
    np.testing.assert_allclose(result.numpy(), function(pl.array(array)), rtol=1e-12)


def test_paddle_inferences_interface(tmp_path):
    with pl.program_guard(pl.Program()) as program:
        program.output("y", pl.data("x", [-1], "int64") // 2)
    pl.Model(program).save(tmp_path / "halve.json")
    config = pl.inference.Config(tmp_path)
    config.enable_use_gpu(100)
    predictor = pl.inference.create_predictor(config)
    predictor.get_input_handle("x").copy_from_cpu(np.int32([7, -7]))
    predictor.run()
    assert_array_equal(predictor.get_output_handle("y").copy_to_cpu(), [3, -4], strict=True)
    assert_on_gpu(predictor.run([on_gpu([9])])[0], np.int64([4]))
