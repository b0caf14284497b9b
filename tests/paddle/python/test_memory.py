"""Memory grows only as the job needs, and idle memory has one budget."""

import os
import textwrap

import pytest

from checks import run_python

PRELUDE = """
import numpy as np, paddlet as pl
def mebibytes(field):
    return int(open("/proc/self/status").read().split(field + ":")[1].split()[0]) // 1024
"""


def growth(setup, work, field="VmHWM", **settings):
    parts = (
        PRELUDE,
        setup,
        f"before = mebibytes({field!r})",
        work,
        f"print(mebibytes({field!r}) - before)",
    )
    return int(run_python("\n".join(map(textwrap.dedent, parts)), env=os.environ | settings))


# Each of the 24 plans would keep 16 MiB.
MANY_PLANS = """
    kept = []
    for _ in range(8):
        function, executor = pl.jit(lambda x: pl.flip(pl.concat([x]), 0)[:1].sum()), pl.Executor()
        model = pl.Model(function.program(x))
        function(x), executor.run(model.program, {"x": x}), model.run([x])
        kept += [function, executor, model]
"""


def test_traces_executors_and_models_share_one_budget():
    setup = "x = np.ones(2**21)"
    assert growth(setup, MANY_PLANS, "VmRSS", PADDLET_HOST_POOL_MB="1000") > 300
    assert growth(setup, MANY_PLANS, "VmRSS", PADDLET_HOST_POOL_MB="40") < 55


def test_a_call_releases_idle_memory():
    work = MANY_PLANS + "    pl.release_idle_memory()"
    assert growth("x = np.ones(2**21)", work, "VmRSS") < 15


@pytest.mark.parametrize(
    ("setup", "work", "most"),
    [
        pytest.param(
            "table = np.ones((5000, 1024), 'f')",
            "pl.jit(lambda x: x @ table)(np.ones((1, 5000), 'f'))",
            15,
            id="a captured array is not copied",
        ),
        pytest.param(
            "table = np.ones((5000, 1024), 'f')",
            "pl.Model(pl.jit(lambda x: x @ table).program(np.ones((1, 5000), 'f'))).save('m')",
            60,
            id="a program holds an array once",
        ),
        pytest.param(
            """
            with pl.program_guard(pl.Program()) as program:
                x, w = pl.data("x", [1, 2048]), pl.persistable("w", [2048, 2048])
                for i in range(50):
                    x = pl.relu(x @ w * (1 + i))
                program.output("y", x)
            weights = {"w": np.ones((2048, 2048), "f")}
            """,
            "pl.Model(program, weights).run([np.zeros((1, 2048), 'f')])",
            60,
            id="a shared weight is packed once",
        ),
        pytest.param(
            "resize = lambda x: pl.run_op('bilinear_interp_v2', {'X': x}, {'scale': [2.0]})\n"
            "f = pl.grad(lambda x: resize(x).sum())",
            "f(np.ones((1, 1, 384, 384), 'f'))",
            30,
            id="the gradient of a resize",
        ),
        pytest.param(
            "x, i = pl.ones((2**24, 2, 2), 'int8'), pl.asarray([0, -1])",
            "x[i, i], x[i, :, i], x.T[i, i, i]",
            15,
            id="a few elements of a large tensor",
        ),
        pytest.param(
            "gradient = pl.grad(lambda w: (w * batch).sum())",
            """
            for step in range(100):
                batch = np.full(2**20, step, "f")
                gradient(np.float32(1))
            """,
            60,
            id="old batches are let go",
        ),
        pytest.param(
            "executor = pl.Executor()",
            """
            for _ in range(50):
                with pl.program_guard(pl.Program()) as program:
                    pl.nn.linear(pl.data("x", [1, 1024]), 1024)
                executor.run(program.startup)
            """,
            60,
            id="the variables of dead programs are let go",
        ),
    ],
)
def test_peak_mebibytes(setup, work, most):
    assert growth(setup, work) < most
