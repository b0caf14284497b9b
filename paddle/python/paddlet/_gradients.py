"""Differentiation of programs and of functions."""

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from paddlet import _core, _jit, _trees, _views
from paddlet._program import Program, default_main_program
from paddlet._tensor import asarray
from paddlet._variable import Variable, require_variable, require_variables


def gradients(
    y: Variable, xs: Variable | Iterable[Variable], upstream: Any = None
) -> list[Variable]:
    """Appends the ops for the gradient of `y` by each of `xs`.

    Either `y` has one element, or `upstream` gives a weight for each.
    """
    program = Program._around(require_variable(y, "y")._builder)
    weights = None if upstream is None else program._variable(upstream)
    return _core.gradients(y, require_variables(xs, "an x"), weights)


def append_backward(
    loss: Variable, parameters: Variable | Iterable[Variable] | None = None
) -> list[tuple[Variable, Variable]]:
    """Appends the ops for the gradients of `loss`, and returns each parameter with its own.

    By default, a parameter is any persistable variable that `loss` has a gradient by.
    """
    return _core.append_backward(require_variable(loss, "loss"), listed(parameters))


def listed(parameters: Variable | Iterable[Variable] | None) -> list[Variable]:
    """To the extension, none means all."""
    if parameters is None:
        return []
    variables = require_variables(parameters, "a parameter")
    if not variables:
        raise ValueError("parameters is empty; expected some, or None for all")
    return variables


def stop_gradient(x: Any) -> Any:
    """`x`, but a constant to differentiation.

    >>> pl.grad(lambda x: x * pl.stop_gradient(x))(3.0)
    Tensor(3.0, dtype=float64)
    """
    if not isinstance(x, Variable):
        return asarray(x)
    return x._viewed(_core.stop_gradient, lambda _, view: view)


def grad(function: Callable[..., Any], argnums: int | Sequence[int] = 0) -> Callable[..., Any]:
    """The gradient of a function that returns one float, by one of its arguments or by several.

    The function is traced, as by `jit`. An argument may be a tuple, list or dict of arrays, and
    its gradient then is too.

    >>> def loss(a, b):
    ...     return (a * b**2).sum()
    >>> pl.grad(loss, argnums=(0, 1))(np.float32([1, 2]), np.float32(3))
    (Tensor([9.0, 9.0], dtype=float32), Tensor(18.0, dtype=float32))
    >>> pl.grad(pl.grad(lambda x: x**3))(2.0)
    Tensor(12.0, dtype=float64)
    """
    return _differentiated(function, argnums, with_value=False)


def value_and_grad(
    function: Callable[..., Any], argnums: int | Sequence[int] = 0
) -> Callable[..., tuple[Any, Any]]:
    """As `grad`, but the function returns the value too, and first."""
    return _differentiated(function, argnums, with_value=True)


def _differentiated(
    function: Callable[..., Any], argnums: int | Sequence[int], *, with_value: bool
) -> Callable[..., Any]:
    positions = list(map(operator.index, argnums if isinstance(argnums, Sequence) else [argnums]))

    @_jit.jit
    @functools.wraps(function)
    def traced(*args: Any, **kwargs: Any) -> Any:
        program = _program_of((args, kwargs))
        inputs: dict[int, Variable] = {}  # By what the function is given for each.

        # Copies, since a variable may be another argument too, and the function may write to it.
        def watch(leaf: Any) -> Variable:
            first = program.append_op("assign", {"X": leaf})
            given = first.copy()
            inputs[id(given)] = first
            if isinstance(leaf, Variable):
                _views.note(given, _views.View(leaf, Variable.copy, lambda _, view: view))
            return given

        watched = _map_arguments(watch, args, positions)
        # The function may change its lists and dicts.
        given = [_trees.map_leaves(lambda x: x, watched[n]) for n in positions]
        value = function(*watched, **kwargs)
        if not (_trees.is_array(value) or isinstance(value, float)) or isinstance(value, list):
            raise TypeError(f"the function returned a {type(value).__name__}; expected one float")
        value = program._variable(asarray(value))
        found = dict(zip(inputs, gradients(value, inputs.values()), strict=True))
        results = [_trees.map_leaves(lambda x: found[id(x)], tree) for tree in given]
        gradient = tuple(results) if isinstance(argnums, Sequence) else results[0]
        return (value, gradient) if with_value else gradient

    # To `jit`, a Python number would be a constant.
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return traced(*_map_arguments(asarray, args, positions), **kwargs)

    return call


def _map_arguments(
    function: Callable[[Any], Any], args: tuple[Any, ...], positions: list[int]
) -> list[Any]:
    for position in positions:
        if not -len(args) <= position < len(args):
            raise TypeError(f"argnums has {position}, but {len(args)} arguments are positional")
    chosen = {position % len(args) for position in positions}
    return [
        _trees.map_leaves(function, arg, _trees.is_array) if index in chosen else arg
        for index, arg in enumerate(args)
    ]


def _program_of(arguments: Any) -> Program:
    leaves = _trees.leaves(arguments)
    builders = [leaf._builder for leaf in leaves if isinstance(leaf, Variable)]
    return Program._around(builders[0]) if builders else default_main_program()
