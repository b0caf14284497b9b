"""Traces Python functions into programs."""

import collections
import dataclasses
import functools
import inspect
import itertools
import types
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from paddlet import _core, _devices
from paddlet._program import GUARDED_PROGRAM, Program, Variable, program_guard
from paddlet._tensor import Tensor, asarray

# A function that is called with ever new constants must not fill the memory.
_MOST_STATELESS_TRACES = 256


def is_array(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and all(
            isinstance(item, int | float) or _is_list_array(item) for item in value
        )
    return not isinstance(value, type) and (
        hasattr(value, "__array__") or hasattr(value, "__dlpack__")
    )


def _is_list_array(value: object) -> bool:
    return isinstance(value, list) and is_array(value)


def map_leaves(
    function: Callable[[Any], Any], tree: Any, is_leaf: Callable[[Any], bool] = lambda _: False
) -> Any:
    """Rebuilds tuples, lists and dicts around the function's results."""
    if isinstance(tree, dict):
        return {key: map_leaves(function, value, is_leaf) for key, value in tree.items()}
    if not isinstance(tree, tuple | list) or is_leaf(tree):
        return function(tree)
    items = [map_leaves(function, item, is_leaf) for item in tree]
    return getattr(tree, "_make", type(tree))(items)


def _describe(tree: Any, arrays: list[Any]) -> Hashable:
    """All about the arguments that a trace can depend on. Appends their arrays to `arrays`."""
    if is_array(tree):
        arrays.append(array := asarray(tree))
        return Tensor, array._type_name, array.ndim, array.device
    if isinstance(tree, dict):
        return dict, *((key, _describe(value, arrays)) for key, value in tree.items())
    if isinstance(tree, tuple | list):
        return type(tree), *(_describe(item, arrays) for item in tree)
    if not isinstance(tree, Hashable):
        raise TypeError(f"an argument is a {type(tree).__name__}; expected an array or a hashable")
    # As values, 0.0 would equal -0.0, and NaN would not equal itself.
    return type(tree), tree.hex() if isinstance(tree, float) else tree


@dataclasses.dataclass(frozen=True)
class _Trace:
    """It holds no plan: that is in the cache, and is prepared again if it has been evicted."""

    program: Program
    executor: _core.Executor  # Its scope has the function's parameters and random state.
    results: Any  # What the function returned, with variables where tensors go.

    def run(self, arrays: tuple[Any, ...], outs: tuple[Any, ...]) -> Any:
        tensors = self.executor.run(self.program._builder, None, arrays, outs)
        if isinstance(self.results, Variable):
            return tensors[0]
        remaining = iter(tensors)
        return map_leaves(
            lambda leaf: next(remaining) if isinstance(leaf, Variable) else leaf, self.results
        )


class JitFunction:
    """What `jit` returns."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._traces: dict[Hashable, _Trace] = {}
        self._stateless_keys = collections.deque[Hashable]()  # Oldest first.

    def __call__(self, /, *args: Any, out: Any = None, **kwargs: Any) -> Any:
        outs = () if out is None else out if isinstance(out, tuple) else (out,)
        arrays = args
        is_symbolic = GUARDED_PROGRAM.get() is not None
        key: Hashable = None if kwargs else _core.signature(args, outs)
        if key is None:  # Not all are tensors.
            found: list[Any] = []
            key = _describe((args, kwargs), found), _describe(outs, []), _core.isa()
            arrays = tuple(found)
            is_symbolic |= Variable in map(type, arrays)
        if is_symbolic:
            if outs:
                raise TypeError("out= cannot be used while a program is being built or traced")
            return self._function(*args, **kwargs)
        trace = self._traces.get(key)
        if trace is None:
            trace = self._keep(key, self._trace(args, kwargs, outs))
        return trace.run(arrays, outs)

    def program(self, /, *args: Any, **kwargs: Any) -> Program:
        """A new trace for arguments like these, to read or save."""
        return self._trace(args, kwargs, ()).program

    def _keep(self, key: Hashable, trace: _Trace) -> _Trace:
        """Returns the key's trace, which another thread may have made first."""
        kept = self._traces.setdefault(key, trace)
        if kept is trace and not trace.executor.names():
            self._stateless_keys.append(key)
            if len(self._stateless_keys) > _MOST_STATELESS_TRACES:
                del self._traces[self._stateless_keys.popleft()]
        return kept

    def _trace(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], outs: tuple[Any, ...]
    ) -> _Trace:
        arrays: list[Any] = []
        _describe((args, kwargs), arrays)
        program = Program()
        program._traced_device = device = _devices.common(tuple(arrays), outs)
        with program_guard(program):
            names = _parameter_names(self._function, len(args))
            args = tuple(
                _declare(program, name, arg) for name, arg in zip(names, args, strict=True)
            )
            kwargs = {name: _declare(program, name, arg) for name, arg in kwargs.items()}
            returned = self._function(*args, **kwargs)
        program._traced_device = None

        variables: list[Variable] = []
        results = map_leaves(functools.partial(_collect, program, variables), returned)
        if outs and len(outs) != len(variables):
            raise ValueError(f"out has {len(outs)} entries, for {len(variables)} results")
        for index, variable in enumerate(variables):
            if outs and outs[index] is not None:
                variable = variable._cast_for_destination(asarray(outs[index])._type_name)
            program.output(f"out.{index}" if len(variables) > 1 else "out", variable)
        executor = _core.Executor(device)
        executor.prepare(program._builder.startup(), []).run((), ())
        return _Trace(program, executor, results)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        # By name if this is what its module has under that name, as after `@jit`.
        name = getattr(self._function, "__qualname__", "")
        is_global = getattr(inspect.getmodule(self._function), name, None) is self
        return name if is_global else (JitFunction, (self._function,))


def _parameter_names(function: Callable[..., Any], count: int) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
        names = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]
    except ValueError:  # Some built-in functions have no signature.
        names = []
    # No parameter can have a name with a dot.
    return [names[i] if i < len(names) and names[i] != "out" else f"args.{i}" for i in range(count)]


def _declare(program: Program, name: str, argument: Any) -> Any:
    """The argument, with an input of the program in place of each array."""
    numbers = itertools.count()

    def declare(leaf: Any) -> Any:
        if not is_array(leaf):
            return leaf
        array = asarray(leaf)
        unique = name if leaf is argument else f"{name}.{next(numbers)}"
        return program._builder.input(unique, array._type_name, [-1] * array.ndim)

    return map_leaves(declare, argument, is_array)


def _collect(program: Program, variables: list[Variable], result: Any) -> Any:
    if not is_array(result):
        # Any other object might hide variables, which would then never get values.
        if not isinstance(result, int | float | str | type | np.dtype | None):
            raise TypeError(
                f"the function returned a {type(result).__name__}; expected arrays, numbers, "
                "strings or None, alone or in tuples, lists and dicts"
            )
        return result
    variables.append(program._variable(result))
    return variables[-1]


def jit(function: Callable[..., Any]) -> JitFunction:
    """Runs a function as one program.

    The function is traced once for each combination of its arrays' types, ranks and device, and of
    the values of its other arguments. Arrays may be inside tuples, lists and dicts, and so may
    results. Arrays that it reads from elsewhere are copied into the trace. The result takes `out=`.

    >>> @pl.jit
    ... def split(seconds):
    ...     return seconds // 60, seconds % 60
    >>> split(pl.asarray([-1, 61]))
    (Tensor([-1,  1], dtype=int64), Tensor([59,  1], dtype=int64))
    """
    return JitFunction(function)
