"""The ways to run a function of arrays: at once, traced, and in a program of unknown sizes."""

import numpy as np

import paddlet as pl
from paddlet import _trees


def eagerly(function, *arrays):
    return function(*(pl.asarray(x, copy=True) for x in arrays))


def traced(function, *arrays):
    return eagerly(pl.jit(function), *arrays)


def in_program(function, *arrays):
    with pl.program_guard(pl.Program()) as program:
        results = function(
            *(pl.data(f"x{i}", [-1] * x.ndim, x.dtype) for i, x in enumerate(arrays))
        )
    feed = {f"x{i}": np.asarray(x) for i, x in enumerate(arrays)}
    values = iter(pl.Executor().run(program, feed, _trees.leaves(results), return_numpy=False))
    return _trees.map_leaves(lambda _: next(values), results)


MODES = [eagerly, traced, in_program]


def flat(results):
    return [np.asarray(leaf) for leaf in _trees.leaves(results)]
