"""Calls a function on variables, and collects what it returned and what it stored."""

import copy
import dataclasses
import functools
import inspect
import itertools
import operator
import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from paddlet._captures import MISSING, Captures, Slot, element, refill
from paddlet._numbers import Number, unlent
from paddlet._program import Program, program_guard
from paddlet._recording import Call, Recording, same_number
from paddlet._trees import is_array, map_leaves
from paddlet._variable import Variable

# Held while the user's objects have Numbers in them, so that no trace sees another's as its own.
_lending = threading.RLock()


def _renew_lock() -> None:
    global _lending
    _lending = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)


@dataclasses.dataclass
class Arguments:
    """Those of one call."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    outs: tuple[Any, ...]
    call: Call
    objects: list[Any]  # The leaves that are neither arrays nor plain values.


@dataclasses.dataclass
class History:
    """What the earlier traces for arguments of the same kinds have shown."""

    numbers: dict[Hashable, Any] = dataclasses.field(default_factory=dict)
    varying: set[Hashable] = dataclasses.field(default_factory=set)
    fixed_sizes: frozenset[tuple[int, int]] | None = frozenset()  # None for all.
    fixes_numbers: bool = False  # A size that Python needs depends on them.
    is_new: bool = True

    def fix(self, sizes: frozenset[tuple[int, int]] | None) -> None:
        """Those sizes; or for None, all of them, and if that was not enough, the numbers too."""
        self.fixes_numbers |= self.fixed_sizes is None
        known = self.fixed_sizes
        self.fixed_sizes = None if sizes is None or known is None else known | sizes

    def varies(self, label: Hashable, number: float) -> bool:
        """A number is a constant, which the passes can use, until it has had two values."""
        if not same_number(self.numbers.setdefault(label, number), number):
            self.varying.add(label)
        return label in self.varying and not self.fixes_numbers


@dataclasses.dataclass
class Store:
    """A place in which the function left variables. It gets their values after the run."""

    slot: Slot
    before: Any

    def undo(self) -> None:
        self.slot.set(self.before)


@dataclasses.dataclass
class Outcome:
    results: Any = None
    stores: list[Store] = dataclasses.field(default_factory=list)
    variables: list[Variable] = dataclasses.field(default_factory=list)  # In those two, in order.
    fed_slots: list[Slot] = dataclasses.field(default_factory=list)
    has_effects: bool = False  # If so, the function has to run on every call.


def record(
    function: Callable[..., Any],
    arguments: Arguments,
    history: History,
    captures: Captures,
    recording: Recording,
) -> Outcome:
    history.fixes_numbers |= captures.asks_types
    recording.has_all_numbers = history.fixes_numbers and history.fixed_sizes is None
    outcome = Outcome()
    outcome.fed_slots = [
        slot
        for slot in captures.slots
        if type(slot.value) in (int, float) and history.varies(slot.label, slot.value)
    ]
    roots = [function, *arguments.objects]
    try:
        with program_guard(recording.program):
            declare = _Declarer(arguments.call, history, recording)
            names = _parameter_names(function, len(arguments.args))
            args = [declare(name, arg) for name, arg in zip(names, arguments.args, strict=True)]
            kwargs = {name: declare(name, arg) for name, arg in arguments.kwargs.items()}
            with _numbers_in(outcome.fed_slots, recording):
                returned = function(*args, **kwargs)
            collect = functools.partial(_collect, recording.program, outcome.variables)
            outcome.results = map_leaves(collect, returned)
            changed = [] if recording.stands_alone else declare.write_back()
            for store in _find_stores([*roots, *changed], captures, recording):
                value = map_tuples(functools.partial(_original, recording), store.slot.value)
                store.slot.value = map_tuples(lambda x: collect(x) if _is_symbolic(x) else x, value)
                outcome.stores.append(store)
    except BaseException:
        for store in _find_stores(roots, captures, recording):
            store.undo()
        raise
    finally:
        recording.detach()
    recording.close()
    outcome.has_effects = bool(changed or outcome.stores or recording.overwritten) or any(
        (now := unlent(slot.get())) is not slot.value and not is_same_value(now, slot.value)
        for slot in captures.slots
    )
    return outcome


@contextmanager
def _numbers_in(slots: list[Slot], recording: Recording) -> Iterator[None]:
    """Puts a Number in each of the slots for a while."""
    if not slots:
        yield
        return
    with _lending:
        numbers = [recording.number(functools.partial(_read_slot, slot.get)) for slot in slots]
        for slot, number in zip(slots, numbers, strict=True):
            slot.set(number)
        try:
            yield
        finally:
            for slot, number in zip(slots, numbers, strict=True):
                if slot.get() is number:
                    slot.set(unlent(number))


def _find_stores(roots: list[Any], before: Captures, recording: Recording) -> list[Store]:
    def is_own(leaf: Any) -> bool:
        return type(leaf) is Variable or (type(leaf) is Number and leaf._recording is recording)

    logged = [element(log, i) for log, length in before.logs for i in range(length, len(log))]
    after = Captures([*roots, *(slot.value for slot in logged)], sees_numbers=True)
    # A Number that is left in a log acts as its value.
    slots = [slot for slot in logged if _holds(lambda x: type(x) is Variable, slot.value)]
    slots += (slot for slot in after.slots if _holds(is_own, slot.value))
    earlier = {slot.label: slot.value for slot in before.slots}
    stores = {slot.label: Store(slot, earlier.get(slot.label, MISSING)) for slot in slots}
    return [store for store in stores.values() if store.slot.value is not store.before]


def _holds(test: Callable[[Any], bool], value: Any) -> bool:
    return any(_holds(test, item) for item in value) if isinstance(value, tuple) else test(value)


class _Declarer:
    """Puts an input of the program in place of each array, and a Number for each that varies.

    Lists and dicts are copied, so that the caller's never hold the inputs.
    """

    def __init__(self, call: Call, history: History, recording: Recording) -> None:
        self._arrays = enumerate(call[0])
        self._numbers = itertools.count()
        self._history = history
        self._recording = recording
        self._copies: list[
            tuple[Any, Any, list[Any]]
        ] = []  # The caller's, ours, and what was in it.

    def __call__(self, name: str, argument: Any) -> Any:
        is_whole = is_array(argument)
        return self._declare(
            argument, (name if is_whole else f"{name}.{i}" for i in itertools.count())
        )

    def _declare(self, tree: Any, names: Iterator[str]) -> Any:
        made: Any
        if is_array(tree):
            made = self._array(next(names), tree)
        elif type(tree) in (int, float):
            return self._number(tree)
        elif isinstance(tree, tuple):
            return getattr(tree, "_make", type(tree))([self._declare(x, names) for x in tree])
        elif isinstance(tree, dict | list):
            made = copy.copy(tree)
            for key in tree if isinstance(tree, dict) else range(len(tree)):
                made[key] = self._declare(tree[key], names)
            self._copies.append((tree, made, _contents(made)))
        else:
            return tree
        self._recording.originals[id(made)] = made, tree
        return made

    def write_back(self) -> list[Any]:
        """Makes the function's changes to the caller's lists and dicts too, and returns those."""
        changed = []
        for given, made, before in self._copies:
            now = _contents(made)
            if len(now) == len(before) and all(map(operator.is_, now, before)):
                continue
            original = functools.partial(map_tuples, functools.partial(_original, self._recording))
            if isinstance(made, dict):
                refill(given, {key: original(value) for key, value in made.items()})
            else:
                refill(given, map(original, made))
            changed.append(given)
        return changed

    def _array(self, name: str, given: Any) -> Variable:
        index, array = next(self._arrays)
        fixed, recording = self._history.fixed_sizes, self._recording
        shape = [
            size if fixed is None or (index, axis) in fixed else -1
            for axis, size in enumerate(array.shape)
        ]
        variable = recording.program._builder.input(name, array._type_name, shape)
        sizes = [
            recording.size(index, axis, functools.partial(variable._size_of, axis))
            for axis in range(array.ndim)
        ]
        for size, declared in zip(sizes, shape, strict=True):
            recording.steps[size._step or 0].is_fixed = declared != -1
        recording.known_sizes[name] = sizes
        if isinstance(given, np.generic | list):
            recording.immutable.add(name)
        return variable

    def _number(self, value: float) -> Any:
        index = next(self._numbers)
        number = self._recording.number(lambda call: call[1][index])
        return number if self._history.varies(index, value) else number._value()


def _parameter_names(function: Callable[..., Any], count: int) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
        names = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]
    except ValueError:  # Some built-in functions have no signature.
        names = []
    # No parameter can have a name with a dot.
    return [names[i] if i < len(names) and names[i] != "out" else f"args.{i}" for i in range(count)]


def _collect(program: Program, variables: list[Variable], result: Any) -> Any:
    if type(result) is Number:
        return result._value() if result._step is None or result._is_stale() else result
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


def _contents(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else list(container)


def _original(recording: Recording, leaf: Any) -> Any:
    """The caller's own object, for what stands in for one."""
    is_lost = type(leaf) is Variable and leaf.name in recording.written & recording.immutable
    return leaf if is_lost else recording.originals.get(id(leaf), (None, leaf))[1]


def map_tuples(function: Callable[[Any], Any], value: Any) -> Any:
    """Unlike `map_leaves`, it leaves a list or a dict the same object."""
    if not isinstance(value, tuple):
        return function(value)
    return getattr(value, "_make", type(value))([map_tuples(function, item) for item in value])


def _is_symbolic(leaf: Any) -> bool:
    return type(leaf) in (Variable, Number)


def _read_slot(get: Callable[[], Any], _: Call) -> Any:
    return unlent(get())


def is_same_value(a: Any, b: Any) -> bool:
    return type(a) in (int, float, str) and same_number(a, b)
