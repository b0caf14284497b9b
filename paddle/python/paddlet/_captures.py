"""Finds what a function can read besides its arguments' values, so that a trace can follow it.

The search goes through closures, globals, attributes, containers and the functions that those
hold. Whatever it cannot see into makes the function opaque, and that is then traced on every call.
"""

import builtins
import collections
import dataclasses
import enum
import functools
import numbers
import operator
import re
import sys
import types
from collections.abc import Callable, Hashable, Iterable, MutableSequence
from typing import Any

import numpy as np

from paddlet._devices import Place
from paddlet._names_used import ITEMS, names_used
from paddlet._numbers import Number, unlent
from paddlet._tensor import Tensor

MISSING: Any = object()

# With more, checking them would take longer than tracing does.
_MOST_SLOTS = 5000

_LIBRARIES = {*sys.stdlib_module_names, "numpy", "ml_dtypes", "paddlet"}
# Their functions' results depend only on their arguments, but for those of the next list.
_PURE_LIBRARIES = {
    *("_functools", "_operator", "abc", "builtins", "cmath", "collections", "contextlib", "copy"),
    *("dataclasses", "enum", "fractions", "functools", "itertools", "logging", "math", "numbers"),
    *("operator", "re", "string", "types", "typing", "warnings", "numpy", "ml_dtypes", "paddlet"),
}
_IMPURE_NAMES = {
    *("random", "load", "loadtxt", "genfromtxt", "fromfile", "memmap"),
    *("open", "input", "eval", "exec", "globals", "__import__"),
}
_REFLECTION = {"getattr", "hasattr", "setattr", "vars", "attrgetter", "methodcaller", "__dict__"}
_REFLECTION |= {"asdict", "astuple", "fields", "replace", "deepcopy", "AttributeError"}
_IMMUTABLE = (
    *(type(None), type(...), numbers.Number, str, bytes, range, slice, enum.Enum, re.Pattern),
    *(np.generic, np.dtype, np.ufunc, np.finfo, np.iinfo, Place),
    *(types.MemberDescriptorType, types.GetSetDescriptorType, types.WrapperDescriptorType),
    *(types.MethodDescriptorType, types.GenericAlias, types.UnionType),
)
_IMMUTABLE_BY_MODULE = ("logging", "pathlib", "typing", "operator")


@dataclasses.dataclass
class Slot:
    """A place that holds an object, such as a global or an item of a list."""

    label: Hashable  # The same for the same place.
    get: Callable[[], Any]
    set: Callable[[Any], None]
    stored_as: str  # How Names.stored shows that code may write to it.
    value: Any = dataclasses.field(init=False)

    def __post_init__(self) -> None:
        self.value = self.get()


def _item(mapping: Any, key: Hashable, stored_as: str) -> Slot:
    def put(value: Any) -> None:
        if value is MISSING:
            mapping.pop(key, None)
        else:
            mapping[key] = value

    return Slot((id(mapping), key), functools.partial(mapping.get, key, MISSING), put, stored_as)


def _class_attribute(kind: type, name: str) -> Slot:
    get = functools.partial(vars(kind).get, name, MISSING)
    return Slot((id(kind), name), get, functools.partial(setattr, kind, name), f".{name}")


def element(items: MutableSequence[Any], index: int) -> Slot:
    def put(value: Any) -> None:
        if index < len(items):
            items[index] = None if value is MISSING else value

    return Slot(
        (id(items), index), lambda: items[index] if index < len(items) else MISSING, put, ITEMS
    )


def _attribute(owner: object, name: str, stored_as: str) -> Slot:
    def get() -> Any:
        try:
            return getattr(owner, name)
        except (AttributeError, ValueError):  # The second is for an empty cell.
            return MISSING

    return Slot(
        (id(owner), name), get, functools.partial(object.__setattr__, owner, name), stored_as
    )


def refill(container: Any, contents: Any) -> None:
    """For a dict, a list or a deque."""
    container.clear()
    (container.update if isinstance(container, dict) else container.extend)(contents)


def _library_of(obj: Any) -> str | None:
    """The package of a module, class or function, unless it may be the user's own code."""
    name = obj.__name__ if isinstance(obj, types.ModuleType) else getattr(obj, "__module__", None)
    if isinstance(obj, types.FunctionType):
        # A wrapper takes its function's __module__. Code from `exec` may have no module.
        name = obj.__globals__.get("__name__", "__main__")
    name = name or "builtins"
    if name.startswith(("numpy.random", "paddlet.random")):
        return "random"
    return top if (top := name.partition(".")[0]) in _LIBRARIES else None


class Captures:
    """All that `roots` lead to."""

    def __init__(self, roots: Iterable[Any], *, sees_numbers: bool = False) -> None:
        self._sees_numbers = sees_numbers
        self.slots: list[Slot] = []
        self.outlines: list[tuple[Callable[[], Any], Any]] = []  # Containers' lengths and keys.
        self.arrays: list[Any] = []
        self.in_tuples: set[int] = set()  # The ids of what is held other than by a slot.
        self.logs: list[tuple[list[Any], int]] = []  # Lists that only grow, and their lengths.
        self.is_opaque = False
        self.asks_types = False  # `type` would tell a Number from a plain one.
        self._containers: list[tuple[Any, Any]] = []  # Each with a copy.
        self._attributes: set[str] = set()
        self._stored: set[str] = set()
        self._follows_all = False
        self._owners: list[Any] = []  # The objects whose attributes are followed.
        self._uses_libraries = False
        self._labels: set[Hashable] = set()
        self._seen: dict[int, Any] = {}
        self._pending = list(roots)
        while self._pending and len(self.slots) <= _MOST_SLOTS:
            while self._pending and len(self.slots) <= _MOST_SLOTS:
                self._visit(self._pending.pop())
            for owner in self._owners:  # New code may have named more of their attributes.
                self._follow_attributes(owner)
        self.is_opaque |= len(self.slots) > _MOST_SLOTS
        self.is_opaque |= self._uses_libraries and not self._attributes.isdisjoint(_IMPURE_NAMES)

    def restore(self) -> None:
        """Undoes the function's assignments, but none that only another thread can have made."""
        for log, length in self.logs:
            del log[length:]
        if ITEMS in self._stored:
            for container, contents in self._containers:
                if len(container) != len(contents):
                    refill(container, contents)
        for slot in self.slots:
            may_store = self._follows_all or slot.stored_as in self._stored
            if may_store and slot.get() is not slot.value:
                slot.set(slot.value)

    def _add_tally(self, slot: Slot) -> None:
        """A counter or a log cannot affect a result, so the trace need not follow it."""
        if type(slot.value) is list:
            self.logs.append((slot.value, len(slot.value)))
        elif not isinstance(slot.value, int | dict):
            self._add(slot)

    def _add(self, slot: Slot) -> None:
        if type(slot.value) is Number and not self._sees_numbers:
            slot.value = unlent(slot.value)
        if slot.label not in self._labels:
            self._labels.add(slot.label)
            self.slots.append(slot)
            self._pending.append(slot.value)

    def _outline(self, get: Callable[[], Any]) -> None:
        self.outlines.append((get, get()))

    def _visit(self, obj: Any) -> None:
        if obj is MISSING or isinstance(obj, _IMMUTABLE) or id(obj) in self._seen:
            return
        self._seen[id(obj)] = obj
        if isinstance(obj, Tensor | np.ndarray):
            self.arrays.append(obj)
            self.is_opaque |= obj.dtype == object
        elif isinstance(obj, types.ModuleType):
            self._visit_module(obj)
        elif isinstance(obj, type):
            self._visit_class(obj, is_called=True)
        elif not self._visit_callable(obj):
            self._visit_instance(obj)

    def _visit_module(self, module: types.ModuleType) -> None:
        if library := _library_of(module):
            self._uses_libraries = True
            self.is_opaque |= library not in _PURE_LIBRARIES
        else:
            self._owners.append(module)

    def _visit_class(self, kind: type, *, is_called: bool) -> None:
        if is_called and (library := _library_of(kind)):
            self.is_opaque |= library not in _PURE_LIBRARIES
        skipped = ("__repr__", "__str__") + (() if is_called else ("__init__", "__post_init__"))
        for base in kind.__mro__:
            if _library_of(base):
                continue
            if not any(owner is base for owner in self._owners):
                self._owners.append(base)
            self._pending += (
                method
                for name, method in vars(base).items()
                if name.startswith("__") and name not in skipped and callable(method)
                if name != "__class__" and not isinstance(method, type)
            )

    def _visit_callable(self, obj: Any) -> bool:
        """Returns whether it is a function, or one of the usual wrappers of one."""
        if isinstance(obj, types.FunctionType):
            self._visit_function(obj)
        elif isinstance(obj, types.MethodType):
            self._pending += obj.__func__, obj.__self__
        elif isinstance(obj, types.BuiltinFunctionType | types.MethodWrapperType):
            self._pending.append(obj.__self__)
            self.is_opaque |= obj.__name__ in _IMPURE_NAMES
            self.is_opaque |= obj.__self__ is None and _library_of(obj) not in _PURE_LIBRARIES
            self._follows_all |= obj.__name__ in _REFLECTION
        elif isinstance(obj, functools.partial):
            self._pending += obj.func, obj.args, obj.keywords
        elif isinstance(obj, property):
            self._pending += obj.fget, obj.fset
        elif isinstance(obj, functools.cached_property | functools.partialmethod):
            self._pending.append(obj.func)
        elif _library_of(type(obj)) and hasattr(obj, "__wrapped__"):
            self._pending.append(obj.__wrapped__)
        else:
            return False
        return True

    def _visit_function(self, function: types.FunctionType) -> None:
        code, library = function.__code__, _library_of(function)
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        if library:
            self.is_opaque |= library not in _PURE_LIBRARIES or function.__name__ in _IMPURE_NAMES
            self._follows_all |= function.__name__ in _REFLECTION
            self._pending.append(getattr(function, "__wrapped__", None))
            self._pending += getattr(function, "registry", {}).values()  # Of a singledispatch.
            return
        names = names_used(code)
        self._attributes |= names.attributes
        self._stored |= names.stored
        self.asks_types |= "type" in names.globals
        self._follows_all |= not _REFLECTION.isdisjoint(names.attributes | names.globals)
        for name in sorted(names.cells & cells.keys()):
            self._add(_attribute(cells[name], "cell_contents", name))
        for name in sorted(names.tallies):
            if name in cells:
                self._add_tally(_attribute(cells[name], "cell_contents", name))
            elif name in function.__globals__:
                self._add_tally(_item(function.__globals__, name, name))
        for name in sorted(names.globals):
            if name in function.__globals__ or name not in vars(builtins):
                self._add(_item(function.__globals__, name, name))
            else:
                self.is_opaque |= name in _IMPURE_NAMES
        self.is_opaque |= not names.imports <= sys.modules.keys()
        self._pending += map(sys.modules.get, names.imports)
        self._pending += function.__defaults__, function.__kwdefaults__
        if vars(function):
            self._owners.append(function)

    def _visit_instance(self, obj: Any) -> None:
        kind = type(obj)
        if isinstance(obj, dict | list | tuple | set | frozenset | collections.deque):
            self._visit_items(obj)
        elif any(
            _library_of(base) and not _holds_only_attributes(base) for base in kind.__mro__
        ) or not (hasattr(obj, "__dict__") or hasattr(obj, "__slots__") or kind is object):
            self.is_opaque |= _library_of(kind) not in _IMMUTABLE_BY_MODULE
            return
        self.is_opaque |= hasattr(kind, "__dlpack__") or hasattr(kind, "__array__")
        self._visit_class(kind, is_called=False)
        if hasattr(obj, "__dict__") or hasattr(obj, "__slots__"):
            self._owners.append(obj)

    def _visit_items(self, container: Any) -> None:
        if len(container) > _MOST_SLOTS:
            self.is_opaque = True
        elif isinstance(container, dict):
            self._outline(functools.partial(tuple, container))
            self._containers.append((container, dict(container)))
            for key in list(container):
                self._add(_item(container, key, ITEMS))
        elif isinstance(container, list | collections.deque):
            self._outline(container.__len__)
            self._containers.append((container, list(container)))
            for index in range(len(container)):
                self._add(element(container, index))
        else:
            items = tuple(container)
            if not isinstance(container, tuple | frozenset):
                self._outline(
                    lambda: (
                        len(items) == len(container) and all(map(operator.is_, items, container))
                    )
                )
            self.in_tuples.update(map(id, items))
            self._pending += items

    def _follow_attributes(self, owner: Any) -> None:
        namespace = getattr(owner, "__dict__", {})
        is_class = isinstance(owner, type)
        names = self._attributes
        if self._follows_all and not isinstance(owner, types.ModuleType):
            names = names | {name for name in namespace if not name.startswith("__")}
            names |= {*getattr(owner, "__slots__", ())}
            if not is_class and (id(namespace), len) not in self._labels:
                self._labels.add((id(namespace), len))
                self._outline(namespace.__len__)
        for name in sorted(names):
            inherited = MISSING if is_class else getattr(type(owner), name, MISSING)
            if isinstance(inherited, types.MemberDescriptorType):
                self._add(_attribute(owner, name, f".{name}"))
            elif name.startswith("__") and name.endswith("__"):
                continue
            elif is_class:
                if name in namespace:
                    self._add(_class_attribute(owner, name))
            elif hasattr(owner, "__dict__") and (
                name in namespace or f".{name}" in self._stored or inherited is not MISSING
            ):
                self._add(_item(namespace, name, f".{name}"))


def _holds_only_attributes(kind: type) -> bool:
    """For a class of a library."""
    plain = ("object", "ABC", "Generic", "Protocol", "SimpleNamespace", "Namespace")
    return kind.__name__ in (*plain, "_AttributeHolder") or dataclasses.is_dataclass(kind)
