"""Branches and loops that depend on arrays' elements. On tensors they are Python's own."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from paddlet import _core, _dtypes, _trees
from paddlet._captures import Captures
from paddlet._guard import DRAWS_IN_BLOCK, guarded_program
from paddlet._numbers import Number, is_number
from paddlet._program import Program, program_guard
from paddlet._tensor import asarray
from paddlet._type_functions import result_type_name
from paddlet._variable import Variable


class _Block:
    """Turns trees of arrays into the lists of variables that the extension takes, and back."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._outline: list[Any] = []  # The first tree, once there is one.

    def leaves(self, tree: Any) -> list[Any]:
        outline = _trees.map_leaves(lambda leaf: leaf is not None, tree)
        self._outline = self._outline or [outline]
        if outline != self._outline[0]:
            raise TypeError(
                "the two branches' results, or a loop's state before and after, differ in structure"
            )
        return [leaf for leaf in _in_order(tree, self._outline[0]) if leaf is not None]

    def flatten(self, tree: Any) -> list[Variable]:
        return list(map(self.variable, self.leaves(tree)))

    def unflatten(self, variables: list[Variable]) -> Any:
        rest = iter(variables)
        return _trees.map_leaves(
            lambda is_array: next(rest) if is_array else None, self._outline[0]
        )

    def variable(self, value: Any) -> Variable:
        return self.program._variable(asarray(value))

    @contextlib.contextmanager
    def building(self) -> Iterator[None]:
        draws = DRAWS_IN_BLOCK.get()
        if draws is None and self.program._recording is not None:
            draws = self.variable(0)
        token = DRAWS_IN_BLOCK.set(draws)
        try:
            with program_guard(self.program):
                yield
        finally:
            DRAWS_IN_BLOCK.reset(token)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Python runs it whatever the condition, so what it does to Python's objects is refused."""
    captures = Captures([function], sees_numbers=True)
    results = function(*arguments)
    is_changed = any(slot.get() is not slot.value for slot in captures.slots)
    is_changed |= any(len(log) != length for log, length in captures.logs)
    if is_changed or any(get() != before for get, before in captures.outlines):
        captures.restore()
        raise TypeError(
            "a branch or a loop's body changes a name, an attribute or a container outside it, but "
            "in a program only the run can tell whether it should; return the value instead"
        )
    return results


class _Branches:
    """A Python number in one branch takes the type of the array in the other."""

    def __init__(self, block: _Block) -> None:
        self._block = block
        self._first: list[Any] = []
        self.types: list[str] = []  # Of the results.

    def first(self, function: Callable[[], Any]) -> list[Variable]:
        self._first = self._block.leaves(_call(function))
        return list(map(self._block.variable, self._first))

    def second(self, function: Callable[[], Any]) -> list[Variable]:
        results = []
        for other, leaf in zip(self._first, self._block.leaves(_call(function)), strict=True):
            carried, value = asarray(other)._type_name, self._block.variable(leaf)
            wanted = result_type_name([other, leaf]) if is_number(other) or is_number(leaf) else ""
            # The first branch is built already, so its type has to carry the value out.
            fits = wanted and _dtypes.kind_of(wanted) == _dtypes.kind_of(carried)
            self.types.append(wanted if fits else carried)
            results.append(value.astype(carried) if fits else value)
        return results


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


def _copies(tree: Any) -> Any:
    return _trees.map_leaves(lambda leaf: None if leaf is None else asarray(leaf).copy(), tree)


def cond(pred: Any, true_fn: Callable[[], Any], false_fn: Callable[[], Any] = lambda: None) -> Any:
    """What one of two functions returns, by a condition of one element. Only that one runs.

    They return arrays, or tuples, lists and dicts of them, which must agree in types and ranks.

    >>> x = pl.asarray([1, -3])
    >>> pl.jit(lambda x: pl.cond(x.sum() > 0, lambda: x, lambda: -x))(x)
    Tensor([-1,  3], dtype=int64)
    """
    block = _block_for([pred]) if isinstance(pred, Variable) or type(pred) is Number else None
    if block is None:
        return _copies(true_fn() if pred else false_fn())
    with block.building():
        branches = _Branches(block)
        results = _core.cond(
            block.variable(pred), lambda: branches.first(true_fn), lambda: branches.second(false_fn)
        )
        return block.unflatten(list(map(Variable.astype, results, branches.types)))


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

    def listed(results: Any) -> list[Any]:
        return list(results) if isinstance(results, list | tuple) else [results]

    state = _copies(list(loop_vars))
    goes_on: Any = None
    while (block := _block_for([goes_on, *_trees.leaves(state)])) is None:
        goes_on = cond(*state)
        if isinstance(goes_on, Variable):
            continue
        if not goes_on:
            return list(_copies(state))
        state = _as_arrays(listed(body(*state)))
    built = block
    with built.building():
        last = _core.while_loop(
            lambda now: built.variable(cond(*built.unflatten(now))),
            lambda now: built.flatten(listed(_call(body, *built.unflatten(now)))),
            built.flatten(state),
        )
    return list(built.unflatten(last))
