"""Evicting a plan changes nothing but the time taken."""

import os

import paddlet as pl
from checks import run_python

STATEFUL = """
    import numpy as np, paddlet as pl
    traces = []

    @pl.jit
    def count(x):
        traces.append(1)
        total = pl.parameter("total", [], 10.0)
        pl.assign(total + x, total)
        return total, pl.random_values(2)

    with pl.program_guard(pl.Program()) as program:
        noise = pl.random_values(2)
    executor = pl.Executor()
    executor.run(program.startup)
    for _ in range(3):
        print(count(np.float32(1)), executor.run(program, fetch_list=[noise]), pl.sum([1, 2]) // 2)
    print(len(traces), "trace")
"""


def with_budget(mebibytes, source):
    return run_python(source, env=os.environ | {"PADDLET_PLAN_CACHE_MB": str(mebibytes)})


def test_state_outlives_plans():
    evicting = with_budget(0, STATEFUL)
    assert evicting == with_budget(100, STATEFUL)
    assert "13.0" in evicting
    assert evicting.endswith("1 trace\n")


def test_a_trace_with_state_outlives_any_number_of_others():
    @pl.jit
    def function(constant):
        return pl.random_values(()) if constant is None else pl.full((), constant)

    first = function(None).item()
    for constant in range(300):
        assert function(constant).item() == constant
    assert function(None).item() != first
