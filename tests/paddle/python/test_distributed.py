"""Several ranks on this machine, under mpirun."""

import os
import sys
import textwrap

import numpy as np
import pytest
from numpy.testing import assert_allclose

from checks import ROOT, built, mpirun, run, run_python

PRELUDE = """
import os, sys, time
import numpy as np
import paddlet as pl
from paddlet.distributed import all_reduce, broadcast
rank, size = pl.distributed.rank(), pl.distributed.world_size()
"""

TRAINING = """
program = pl.Program()
program.random_seed = rank  # So that only the broadcast makes the ranks agree.
with pl.program_guard(program):
    x = pl.nn.conv2d(pl.data("x", [-1, 1, 5, 5]), 4, 3)
    frozen = pl.parameter("frozen", [3], pl.Normal())
    frozen.stop_gradient = True
    logits = pl.nn.linear(pl.nn.flatten(pl.relu(x)), 3) + frozen
    loss = pl.nn.cross_entropy(logits, pl.data("y", [-1], "int64")).mean()
    pl.optimizer.Momentum(0.1).minimize(loss, clip_norm=1, data_parallel=True, bucket_bytes=200)
assert str(program).count("c_allreduce_sum") == (3 if size > 1 else 0)
executor = pl.Executor()
executor.run(program.startup)
random = np.random.default_rng(0)
for step in range(10):
    x, y = np.float32(random.normal(size=(16, 1, 5, 5))), random.integers(3, size=16)
    executor.run(program, {"x": x[rank::size], "y": y[rank::size]})
np.savez(f"{rank}_of_{size}", **{name: x.numpy() for name, x in executor.scope.items()})
"""


def on_two_ranks(source, **options):
    return mpirun(2, sys.executable, "-c", PRELUDE + textwrap.dedent(source), **options)


def test_two_ranks_match_one_on_the_doubled_batch(tmp_path):
    on_two_ranks(TRAINING, cwd=tmp_path)
    run_python(PRELUDE + TRAINING, cwd=tmp_path)
    alone, first, second = (
        dict(np.load(tmp_path / f"{name}.npz")) for name in ("0_of_1", "0_of_2", "1_of_2")
    )
    assert len(alone) == 10
    for name, expected in alone.items():
        assert first[name].tobytes() == second[name].tobytes()
        assert_allclose(first[name], expected, atol=1e-6, err_msg=name)


def test_the_collective_ops():
    printed = on_two_ranks("""
        for dtype in "float16", "float32", "float64", "int32", "int64":
            x = np.arange(6, dtype=dtype).reshape(2, 3).T
            assert (all_reduce(x * (rank + 1)).numpy() == x * 3).all()
        assert all_reduce(np.int64(2**53 + rank)) == 2**54 + 1
        assert all_reduce(np.zeros((0, 2))).shape == (0, 2)
        assert broadcast(np.int8([rank, 7]), root=1).tolist() == [1, 7]
        assert pl.grad(lambda x: all_reduce(x) * (rank + 1))(1.0) == 3
        print("passed")
        """)
    assert printed.count("passed") == 2


def test_ranks_drop_out_differently_and_skip_a_step_together():
    printed = on_two_ranks("""
        with pl.program_guard(program := pl.Program()):
            kept = pl.nn.dropout(pl.data("x", [1, 64]))
            loss = pl.nn.linear(kept, 1).sum()
            pl.optimizer.SGD().minimize(loss, precision="float16", loss_scale=8, data_parallel=True)
        executor = pl.Executor()
        executor.run(program.startup)
        (values,) = executor.run(program, {"x": [[10_000.0 if rank else 1.0] * 64]}, kept)
        assert 1 in all_reduce(np.int32(values != 0)).numpy()
        assert executor.scope["optimizer_0.step"] == 0
        assert executor.scope["optimizer_0.loss_scale"] == 4
        print("passed")
        """)
    assert printed.count("passed") == 2


@pytest.mark.parametrize(
    ("fate", "status", "message"),
    [
        ("os.kill(os.getpid(), 9)", 137, "signal 9"),
        ("raise RuntimeError('out of luck')", 1, "out of luck"),
        ("sys.exit(0)", 1, "rank 1 is at its exit"),
        ("all_reduce([1.0, 2.0])", 1, "a sum of float64[2]"),
        ("time.sleep(500)", 1, "has waited 2 s"),
    ],
)
def test_a_rank_that_fails_ends_the_job(fate, status, message):
    source = f"all_reduce(1.0)\nif rank == 1: {fate}\nall_reduce(1.0)"
    patience = {"PADDLET_COLLECTIVE_TIMEOUT_S": "2"} if "sleep" in fate else {}
    assert message in on_two_ranks(source, status=status, timeout=60, env=os.environ | patience)


def test_mpi_is_loaded_only_under_mpirun():
    source = "assert all_reduce(2) == 2; print('libmpi' in open('/proc/self/maps').read())"
    assert run_python(PRELUDE + source).split() == ["False"]
    assert on_two_ranks(source.replace("== 2", "== 4")).count("True") == 2


@pytest.mark.parametrize(
    "launcher",
    [
        {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "1"},
        {"WORLD_SIZE": "2", "RANK": "1"},
        {"PADDLE_TRAINERS_NUM": "2"},
        {"OMPI_COMM_WORLD_SIZE": "2", "OMPI_COMM_WORLD_RANK": "1"},
    ],
    ids=lambda variables: next(iter(variables)),
)
def test_a_rank_never_takes_itself_for_the_whole_job(launcher):
    source = "import paddlet as pl; pl.distributed.world_size()"
    assert "RuntimeError" in run_python(source, env=os.environ | launcher, status=1)


HOST = """
#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include "platform/distributed/world.h"
int main() {
  int size = 0;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const bool agrees = size == 2 && paddle::platform::WorldSize() == 2;
  MPI_Finalize();
  return agrees ? 0 : 1;
}
"""


def test_a_host_may_use_mpi_itself(tmp_path):
    library, host = built("lib/libpaddlet.so").parent, tmp_path / "host"
    flags = run("pkg-config", "--cflags", "--libs", "ompi-c").split()
    linking = [f"-L{library}", f"-Wl,-rpath,{library}", "-lpaddlet"]
    run("c++", "-xc++", "-", f"-I{ROOT}", "-o", host, *flags, *linking, input=HOST)
    mpirun(2, host)
