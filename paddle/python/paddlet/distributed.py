"""The processes that `mpirun -n N` started. Without it, this process is rank 0 of 1.

Every rank must make the same collective calls, in the same order.
"""

from typing import Any

from paddlet import _core
from paddlet._run_op import run_op

__all__ = ["all_reduce", "broadcast", "local_rank", "rank", "world_size"]


def rank() -> int:
    """This process's number, from 0."""
    return _core.world()[0]


def world_size() -> int:
    """The number of processes."""
    return _core.world()[1]


def local_rank() -> int:
    """This process's number among those on its machine, for choosing a GPU."""
    return _core.world()[2]


def all_reduce(x: Any) -> Any:
    """The sum of every rank's `x`."""
    return run_op("c_allreduce_sum", {"X": x}, {})


def broadcast(x: Any, root: int = 0) -> Any:
    """The `x` of the rank `root`. The others' give only its type and shape."""
    return run_op("c_broadcast", {"X": x}, {"root": root})
