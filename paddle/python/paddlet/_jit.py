"""Runs Python functions as programs, and keeps their traces and their state."""

import collections
import dataclasses
import functools
import inspect
import itertools
import os
import re
import threading
import types
import weakref
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from paddlet import _core
from paddlet._guard import GUARDED_PROGRAM, current_recording
from paddlet._program import Program
from paddlet._tensor import Tensor, asarray
from paddlet._trace import PlainTrace, Trace
from paddlet._tracing import Arguments, History
from paddlet._trees import compares_by_identity, is_array
from paddlet._variable import Variable

# A function that is called with ever new constants must not fill the memory.
_MOST_TRACES = 256
_MOST_PROGRAMS = 32

# Each count of random numbers starts in a range of its own, so that no two functions repeat noise.
_RANDOM_STARTS = itertools.count(0, 1 << 36)
_IS_RANDOM_COUNT = re.compile(r"random_\d+\.step").fullmatch

_lock = threading.RLock()  # For changes to any function's traces and state.


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)


@dataclasses.dataclass
class _Leaves:
    arrays: list[Any] = dataclasses.field(default_factory=list)
    numbers: list[Any] = dataclasses.field(default_factory=list)
    objects: list[Any] = dataclasses.field(default_factory=list)

    def describe(self, tree: Any) -> Hashable:
        """The kinds of the arguments, which choose among traces. Collects their leaves."""
        if type(tree) in (int, float):
            self.numbers.append(tree)
            return type(tree).__name__
        if is_array(tree):
            self.arrays.append(array := asarray(tree))
            is_mutable = not isinstance(tree, np.generic | list)
            return Tensor, array._type_name, array.ndim, is_mutable, array.device
        if isinstance(tree, dict):
            return type(tree), *((type(key), key, self.describe(x)) for key, x in tree.items())
        if isinstance(tree, tuple | list):
            return type(tree), *map(self.describe, tree)
        if not isinstance(tree, Hashable) and not dataclasses.is_dataclass(tree):
            raise TypeError(
                f"an argument is a {type(tree).__name__}; expected an array or a hashable"
            )
        if not isinstance(tree, bool | str | None):
            self.objects.append(tree)
        return type(tree), _key_of(tree)


class _Identity:
    """A key for a dataclass that has no hash."""

    def __init__(self, obj: object) -> None:
        self.obj = obj

    def __hash__(self) -> int:
        return id(self.obj)

    def __eq__(self, other: object) -> bool:
        return type(other) is _Identity and other.obj is self.obj


def _key_of(obj: Any) -> Hashable:
    """A key must not keep an object alive, such as the `self` of a method."""
    if not isinstance(obj, Hashable):
        return _Identity(obj)
    is_weak = compares_by_identity(obj) and type(obj).__weakrefoffset__ != 0
    return weakref.ref(obj) if is_weak else obj


@dataclasses.dataclass
class _Variants:
    """The traces for one kind of arguments."""

    traces: tuple[Trace, ...] = ()  # The newest first.
    history: History = dataclasses.field(default_factory=History)


class JitFunction:
    """What `jit` returns."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function
        self._variants: dict[Hashable, _Variants] = {}  # The oldest first.
        self._plain: dict[Hashable, PlainTrace] = {}  # The newest of each, for the shortcut.
        self._programs = collections.deque[Program](maxlen=_MOST_PROGRAMS)
        # By device and object arguments. Their scopes have the parameters and random counts.
        self._executors: dict[Hashable, list[_core.Executor]] = {}

    @_core.shortcut_to_plain_traces
    def __call__(self, /, *args: Any, out: Any = None, **kwargs: Any) -> Any:
        outs = () if out is None else out if isinstance(out, tuple) else (out,)
        if GUARDED_PROGRAM.get() is not None:
            return self._inline(args, kwargs, outs)
        arrays, numbers, objects = args, [], []
        key: Hashable = None if kwargs else _core.signature(args, outs)
        if key is None:  # Not all are tensors or plain NumPy arrays.
            found = _Leaves()
            key = found.describe((args, kwargs)), _Leaves().describe(outs), _core.isa()
            if Variable in map(type, found.arrays):
                return self._inline(args, kwargs, outs)
            arrays, numbers, objects = tuple(found.arrays), found.numbers, found.objects
        variants = self._variants.get(key)
        for trace in variants.traces if variants else ():
            values = trace.values_for((arrays, numbers)) if trace.needs_values else ()
            if values is not None and trace.is_current(objects):
                return trace.run(arrays, outs, values)
        arrays = tuple(map(asarray, arrays))
        trace = self._trace(key, Arguments(args, kwargs, outs, (arrays, numbers), objects))
        return trace.run(arrays, outs, trace.traced_values())

    def program(self, /, *args: Any, **kwargs: Any) -> Program:
        """A new trace for arguments like these, to read or save.

        Numbers and captured arrays are constants in it, with the values that they have now.
        """
        found = _Leaves()
        found.describe((args, kwargs))
        arguments = Arguments(args, kwargs, (), (found.arrays, found.numbers), found.objects)
        return Trace(self._function, arguments, History(), stands_alone=True).program

    def _inline(self, args: tuple[Any, ...], kwargs: dict[str, Any], outs: tuple[Any, ...]) -> Any:
        if outs:
            raise TypeError("out= cannot be used while a program is being built or traced")
        recording = current_recording()
        if recording is None:
            return self._function(*args, **kwargs)
        before = _count_parameters(recording.program)
        results = self._function(*args, **kwargs)
        if 0 < before < _count_parameters(recording.program):
            raise TypeError(
                "a jit function with layers is called after other layers in a trace, where it "
                "would get other parameters than its own; trace only the outer function"
            )
        return results

    def _trace(self, key: Hashable, arguments: Arguments) -> Trace:
        variants = self._variants.get(key) or _Variants()
        trace = Trace(self._function, arguments, variants.history)
        with _lock:
            self._share_program(trace)
            self._give_state(trace, arguments.objects)
            current = [each for each in variants.traces if each.is_current(arguments.objects)]
            variants.traces = (*([trace] if trace.is_reusable else []), *current)[:_MOST_TRACES]
            self._variants.pop(key, None)
            self._variants[key] = variants
            self._plain.pop(key, None)
            if type(key) is bytes and trace.is_reusable and (plain := trace.as_plain()):
                self._plain[key] = plain
            count = 0
            for other, kept in reversed(self._variants.copy().items()):
                count += len(kept.traces) or 1
                if count > _MOST_TRACES:
                    self._plain.pop(other, None)
                    self._variants.pop(other, None)
        return trace

    def _share_program(self, trace: Trace) -> None:
        """A program that was seen before keeps its plan."""
        for program in self._programs:
            if program._builder.same_as(trace.program._builder):
                trace.program = program
                return
        self._programs.appendleft(trace.program)

    def _give_state(self, trace: Trace, objects: list[Any]) -> None:
        """Traces share their variables, unless those differ in type or shape."""
        key = (trace.device, *map(_key_of, objects))
        if key not in self._executors:
            self._executors[key] = []
            for each in key:
                if isinstance(each, weakref.ref):
                    weakref.finalize(each(), _forget, weakref.ref(self), each)
        declared = trace.program._builder.startup().persistables
        executors = self._executors[key]
        for executor in [*executors, _core.Executor(trace.device)]:
            present = executor.get(list(declared))
            if all((x._type_name, x.shape) == declared[name] for name, x in present.items()):
                break
        if executor not in executors:
            executors.append(executor)
        if missing := [name for name in declared if name not in present]:
            scratch = _core.Executor(trace.device)
            scratch.prepare(trace.program._builder.startup(), []).run((), ())
            starts = {name: next(_RANDOM_STARTS) for name in missing if _IS_RANDOM_COUNT(name)}
            executor.set(scratch.get(missing) | starts)
        trace.executor = executor
        if len(self._executors) > _MOST_TRACES:
            for other, kept in self._executors.copy().items():
                if other != key and not any(each.names() for each in kept):
                    self._executors.pop(other, None)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> Any:
        # By name if this is what its module has under that name, as after `@jit`.
        name = getattr(self._function, "__qualname__", "")
        is_global = getattr(inspect.getmodule(self._function), name, None) is self
        return name if is_global else (JitFunction, (self._function,))


def _count_parameters(program: Program) -> int:
    return sum(not _IS_RANDOM_COUNT(name) for name in program._builder.startup().persistables)


def _forget(reference: "weakref.ref[JitFunction]", dead: Hashable) -> None:
    """Drops the traces and the state for an argument that has died.

    The collector may call it at any time and on any thread, so loops go over copies of the tables.
    """

    def mentions(key: Any) -> bool:
        return key is dead or (type(key) is tuple and any(map(mentions, key)))

    if function := reference():
        for table in function._variants, function._executors:
            for key in list(filter(mentions, list(table))):
                table.pop(key, None)


def jit(function: Callable[..., Any]) -> JitFunction:
    """Runs a function as one program, which gives what the function would.

    The function is traced for each combination of its arrays' types, ranks and device, and again
    when something else that it reads has changed. Arrays may be inside tuples, lists and dicts,
    and so may results. The result takes `out=`.

    >>> @pl.jit
    ... def split(seconds):
    ...     return seconds // 60, seconds % 60
    >>> split(pl.asarray([-1, 61]))
    (Tensor([-1,  1], dtype=int64), Tensor([59,  1], dtype=int64))
    """
    return JitFunction(function)
