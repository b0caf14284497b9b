"""Living in someone else's process: threads, fork, exit, and other frameworks."""

import concurrent.futures
import ctypes
import functools
import json
import pathlib
import re
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import paddlet as pl
from checks import assert_same, built, run, run_python
from paddlet import _core


def ways_to_halve():
    with pl.program_guard(pl.Program()) as program:
        program.output("half", pl.data("x", [-1], "int64") // 2)
    executor = pl.Executor()
    return {
        "eager": lambda x: x // 2,
        "jit": pl.jit(lambda x: x // 2),
        "executor": lambda x: executor.run(program, {"x": x}, return_numpy=False)[0],
    }


@pytest.mark.parametrize("way", ways_to_halve())
def test_the_gil_is_released_while_computing(way):
    halve, x = ways_to_halve()[way], pl.arange(10**6)
    may_start, has_run = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: may_start.wait() and has_run.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # So that the thread runs only if this one lets go.
    try:
        thread.start()
        may_start.set()
        assert any(halve(x).size and has_run.is_set() for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.parametrize("way", ways_to_halve())
def test_threads_share_functions_and_executors(way):
    halve = ways_to_halve()[way]
    arrays = [np.arange(-size, size) for size in (1, 300, 5000, 200_000)] * 30
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        for array, half in zip(arrays, pool.map(halve, map(pl.asarray, arrays)), strict=True):
            assert_same(half, array // 2)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_lgamma_leaves_the_c_librarys_sign_alone(dtype):
    signgam = ctypes.c_int.in_dll(ctypes.CDLL("libm.so.6"), "signgam")
    signgam.value = 7
    assert np.isposinf(pl.lgamma(np.zeros(3, dtype))).all()
    assert signgam.value == 7


def test_fork_while_other_threads_compute():
    printed = run_python("""
        import multiprocessing, threading
        import paddlet as pl

        pl.set_num_threads(3)
        halve = pl.jit(lambda x: x // 2)
        big = pl.arange(10**6)

        def work(n):
            return halve(big + n)[-1:]

        def keep_busy():
            while not is_done.is_set():
                work(0)

        is_done = threading.Event()
        threading.Thread(target=keep_busy).start()
        work(0)
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            print([each.item() - 500_000 for each in pool.map(work, range(1, 40, 2), 1)])
        is_done.set()
    """)
    assert printed == f"{list(range(20))}\n"


@pytest.mark.parametrize("call", ["x + x", "traced(x)", "x[0] + numbers", "pl.asarray(view)"])
def test_a_process_exits_cleanly_while_daemon_threads_compute(call):
    printed = run_python(f"""
        import threading
        import paddlet as pl

        x, traced = pl.ones(200_000), pl.jit(pl.negative)
        numbers, view = [1.0] * 10, memoryview(x.numpy())

        def keep_busy():
            while True:
                {call}
                calls.release()

        calls = threading.Semaphore(0)
        for _ in range(4):
            threading.Thread(target=keep_busy, daemon=True).start()
        for _ in range(200):
            calls.acquire()
        print("done")
    """)
    assert printed == "done\n"


@pytest.mark.parametrize(
    "order", ["paddlet, paddle, torch, onnxruntime", "onnxruntime, torch, paddle, paddlet"]
)
def test_other_frameworks_in_the_same_process(order):
    printed = run_python(f"""
        import {order}
        import numpy as np
        from onnxruntime.datasets import get_example

        x = np.array([7, -7])
        print((paddle.to_tensor(x) // 2).tolist())
        print((torch.from_numpy(x) // 2).tolist())
        print((paddlet.asarray(paddle.to_tensor(x)) // 2).tolist())
        session = onnxruntime.InferenceSession(get_example("mul_1.onnx"))
        print(session.run(None, dict(X=np.full((3, 2), 2, np.float32)))[0].ravel().tolist())
        # PyTorch and PaddlePaddle each carry a SLEEF of their own.
        print(paddlet.exp(np.linspace(-9, 9, 99)).tolist())
    """)
    assert printed.splitlines() == [
        *["[3, -4]"] * 3,
        "[2.0, 4.0, 6.0, 8.0, 10.0, 12.0]",
        str(pl.exp(np.linspace(-9, 9, 99)).tolist()),
    ]


def test_the_extension_exports_only_the_api_and_only_to_plugins():
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", _core.__file__)
    of_cpp = r"_Z(N|NK|T[ISV]N)(6paddle|12paddle_infer)\w+"
    own = re.compile(rf"({of_cpp}|paddlet_\w+|PyInit__core)@@PADDLET|PADDLET_")
    assert [symbol for symbol in symbols.split() if not own.match(symbol)] == []
    assert not hasattr(ctypes.CDLL(None), "paddlet_version")


ENDLESS = {
    "inputs": {"go": {"dtype": "bool", "shape": []}},
    "ops": [
        {
            "type": "while",
            "inputs": {"Condition": "go"},
            "outputs": {"Out": "go"},
            "attrs": {"sub_block": {"block": 1}},
        }
    ],
    "blocks": [
        {"parent": 0, "ops": [{"type": "assign", "inputs": {"X": "go"}, "outputs": {"Out": "go"}}]}
    ],
    "outputs": ["go"],
}


def interrupted(command, folder):
    """Presses Ctrl-C once the process has computed for longer than any start takes."""
    (folder / "endless.json").write_text(json.dumps(ENDLESS))
    np.save(folder / "true.npy", True)
    # A test runner in the background ignores the signal, and so would its children.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, preexec_fn=heed) as process:
        try:
            status = pathlib.Path(f"/proc/{process.pid}/stat")
            while process.poll() is None and int(status.read_text().split()[13]) < 150:
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            return process.communicate(timeout=30)[0].decode(), process.returncode
        finally:
            process.kill()


def test_ctrl_c_stops_an_endless_loop_and_leaves_the_model_usable(tmp_path):
    source = """
import paddlet as pl
model = pl.load("endless.json")
try:
    model.run([True])
except KeyboardInterrupt:
    print(model.run([False]))
"""
    assert interrupted([sys.executable, "-c", source], tmp_path) == ("[array(False)]\n", 0)


@pytest.mark.parametrize("is_native", [False, True])
def test_ctrl_c_stops_the_command(tmp_path, is_native):
    command = [built("bin/paddlet")] if is_native else [sys.executable, "-m", "paddlet"]
    arguments = "run", "endless.json", "go=true.npy", "--out=results"
    assert interrupted([*command, *arguments], tmp_path) == ("", -signal.SIGINT)
    assert not list(tmp_path.glob("results/*"))


def test_importing_starts_no_thread_and_loads_no_other_package():
    printed = run_python("""
        import os, sys
        import numpy

        def state():
            packages = {name.split(".")[0] for name in sys.modules} - sys.stdlib_module_names
            return packages | set(os.listdir("/proc/self/task"))

        before = state()
        import paddlet
        print(state() - before)
    """)
    assert printed == "{'paddlet'}\n"


def test_fused_ops_run_where_generated_code_is_forbidden():
    printed = run_python("""
import ctypes
import numpy as np
import paddlet as pl

PR_SET_MDWE, REFUSE_EXEC_GAIN = 65, 1
if ctypes.CDLL(None).prctl(PR_SET_MDWE, *map(ctypes.c_ulong, (REFUSE_EXEC_GAIN, 0, 0, 0))) != 0:
    print("unsupported")
else:
    x = np.arange(5000, dtype=np.float32)
    print(np.array_equal(np.asarray(pl.jit(lambda x: x * x + 1)(x)), x * x + 1))
""")
    if "unsupported" in printed:
        pytest.skip("Linux before 6.3 cannot forbid a process to generate code")
    assert printed.strip() == "True"
