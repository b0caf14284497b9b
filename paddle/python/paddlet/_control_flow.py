"""Branches and loops that depend on arrays' elements. On tensors they are Python's own."""

from collections.abc import Callable, Sequence
from typing import Any

from paddlet import _core, _trees
from paddlet._guard import guarded_program
from paddlet._numbers import Number
from paddlet._program import Program, program_guard
from paddlet._tensor import asarray
from paddlet._variable import Variable


class _Block:
    """Turns trees of arrays into the lists of variables that the extension takes, and back."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._outline: list[Any] = []  # The first tree, once there is one.

    def flatten(self, tree: Any) -> list[Variable]:
        outline = _trees.map_leaves(lambda leaf: leaf is not None, tree)
        self._outline = self._outline or [outline]
        if outline != self._outline[0]:
            raise TypeError(
                "the two branches' results, or a loop's state before and after, differ in structure"
            )
        return [
            self.variable(leaf) for leaf in _in_order(tree, self._outline[0]) if leaf is not None
        ]

    def unflatten(self, variables: list[Variable]) -> Any:
        rest = iter(variables)
        return _trees.map_leaves(
            lambda is_array: next(rest) if is_array else None, self._outline[0]
        )

    def variable(self, value: Any) -> Variable:
        return self.program._variable(asarray(value))


def _in_order(tree: Any, outline: Any) -> list[Any]:
    """The leaves, with each dict's keys in the outline's order."""
    if not isinstance(outline, dict | list | tuple):
        return [tree]
    keys = outline if isinstance(outline, dict) else range(len(outline))
    return [leaf for key in keys for leaf in _in_order(tree[key], outline[key])]


def _block_for(values: Sequence[Any]) -> _Block | None:
    builders = [value._builder for value in values if isinstance(value, Variable)]
    program = guarded_program() or (Program._around(builders[0]) if builders else None)
    return None if program is None else _Block(program)


def _as_arrays(tree: Any) -> Any:
    return _trees.map_leaves(lambda leaf: None if leaf is None else asarray(leaf), tree)


def cond(pred: Any, true_fn: Callable[[], Any], false_fn: Callable[[], Any] = lambda: None) -> Any:
    """What one of two functions returns, by a condition of one element. Only that one runs.

    They return arrays, or tuples, lists and dicts of them, which must agree in types and ranks.

    >>> x = pl.asarray([1, -3])
    >>> pl.jit(lambda x: pl.cond(x.sum() > 0, lambda: x, lambda: -x))(x)
    Tensor([-1,  3], dtype=int64)
    """
    block = _block_for([pred]) if isinstance(pred, Variable) or type(pred) is Number else None
    if block is None:
        return _as_arrays(true_fn() if pred else false_fn())
    with program_guard(block.program):
        branches = lambda: block.flatten(true_fn()), lambda: block.flatten(false_fn())
        return block.unflatten(_core.cond(block.variable(pred), *branches))


def while_loop(
    cond: Callable[..., Any], body: Callable[..., Any], loop_vars: Sequence[Any]
) -> list[Any]:
    """Replaces the values by `body(*values)` while `cond(*values)` holds, and returns them.

    Each keeps its type and rank, though its sizes may change. It may be a tuple, list or dict too.

    >>> pl.while_loop(lambda i, x: i < 3, lambda i, x: [i + 1, x * 2], [0, 1.0])
    [Tensor(3, dtype=int64), Tensor(8.0, dtype=float64)]
    """
    if not isinstance(loop_vars, list | tuple):
        raise TypeError(f"loop_vars is a {type(loop_vars).__name__}; expected a list or a tuple")

    def step(values: list[Any]) -> list[Any]:
        results = body(*values)
        return list(results) if isinstance(results, list | tuple) else [results]

    state = _trees.map_leaves(lambda x: None if x is None else asarray(x).copy(), list(loop_vars))
    goes_on: Any = None
    while (block := _block_for([goes_on, *_trees.leaves(state)])) is None:
        goes_on = cond(*state)
        if isinstance(goes_on, Variable):
            continue
        if not goes_on:
            return list(state)
        state = _as_arrays(step(state))
    built = block
    with program_guard(built.program):
        last = _core.while_loop(
            lambda now: built.variable(cond(*built.unflatten(now))),
            lambda now: built.flatten(step(built.unflatten(now))),
            built.flatten(state),
        )
    return list(built.unflatten(last))
