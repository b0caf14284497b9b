"""Runs programs."""

import os
from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from typing import Any

import numpy as np

from paddlet import _core, _devices, _dtypes, _tensor
from paddlet._devices import DeviceLike
from paddlet._profile import Profile, profile_of
from paddlet._program import Program, default_main_program, require_program
from paddlet._tensor import Tensor
from paddlet._variable import Variable


class Scope(Mapping[str, Tensor]):
    """An executor's persistable variables, by name.

    A value is copied to its device when it is set, and is read-only when it is read.
    """

    def __init__(self, executor: _core.Executor) -> None:
        self._executor = executor

    def __getitem__(self, name: str) -> Tensor:
        return self._executor.get([name] if isinstance(name, str) else [])[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def update(self, values: Mapping[str, Any]) -> None:
        """Sets those variables all at once, or after an error, none."""
        self._executor.set(dict(values.items()))

    def items(self) -> ItemsView[str, Tensor]:
        """As they are at one moment, even while another thread trains."""
        return self._executor.get(self._executor.names()).items()

    def values(self) -> ValuesView[Tensor]:
        return dict(self.items()).values()

    def __iter__(self) -> Iterator[str]:
        return iter(self._executor.names())

    def __len__(self) -> int:
        return len(self._executor.names())


class Executor:
    """Runs programs on one device, by default the CPU, preparing each once. Threads may share it.

    `skip_passes` turns passes off, by name or with "all". The default is PADDLET_SKIP_PASSES.
    """

    __module__ = "paddlet"

    def __init__(
        self, place: DeviceLike | None = None, *, skip_passes: str | Iterable[str] | None = None
    ) -> None:
        self._executor = _core.Executor("cpu" if place is None else _devices.name_of(place))
        if skip_passes is not None:
            self._executor.skip_passes(
                [skip_passes] if isinstance(skip_passes, str) else list(skip_passes)
            )
        self.scope = Scope(self._executor)

    def run(
        self,
        program: Program | None = None,
        feed: Mapping[str, Any] | None = None,
        fetch_list: str | Variable | Iterable[str | Variable] | None = None,
        *,
        return_numpy: bool = True,
    ) -> list[Any]:
        """Returns the variables of `fetch_list`, or the program's outputs, as new arrays.

        A fed array must have the declared type. A list, a number or a NumPy scalar is converted to
        it. Feeds may be on any device.

        With `return_numpy=False`, results are tensors on the executor's device.
        """
        program = default_main_program() if program is None else require_program(program)
        inputs = inputs_of(program, feed or {})
        results = self._executor.run(program._builder, _names(program, fetch_list), inputs, ())
        return [result.numpy() for result in results] if return_numpy else results

    def profile(
        self,
        program: Program | None = None,
        feed: Mapping[str, Any] | None = None,
        fetch_list: str | Variable | Iterable[str | Variable] | None = None,
    ) -> Profile:
        """Does what `run` does, but times each op. A first run is slower, so `run` first."""
        program = default_main_program() if program is None else require_program(program)
        names = _names(program, fetch_list)
        plan = self._executor.cached(
            program._builder, program.output_names if names is None else names
        )
        return profile_of(plan.profile(inputs_of(program, feed or {})))

    def save_checkpoint(self, path: str | os.PathLike[str], program: Program) -> None:
        """Writes the persistable variables to one file, which appears whole or not at all."""
        self._executor.save_checkpoint(path, require_program(program)._builder)

    def load_checkpoint(self, path: str | os.PathLike[str], program: Program) -> None:
        """Sets the persistable variables from a checkpoint. After an error, none has changed."""
        self._executor.load_checkpoint(path, require_program(program)._builder)


def _names(
    program: Program, fetches: str | Variable | Iterable[str | Variable] | None
) -> list[str] | None:
    if fetches is None:
        return None
    if isinstance(fetches, str | Variable):
        fetches = [fetches]
    return [_name(program, fetch) for fetch in fetches]


def _name(program: Program, fetch: str | Variable) -> str:
    if isinstance(fetch, Variable):
        return program._builder.name_of(fetch)
    if not isinstance(fetch, str):
        raise TypeError(f"fetch_list has a {type(fetch).__name__}; expected a variable or a name")
    return fetch


def inputs_of(program: Program, feed: Mapping[str, Any]) -> tuple[Any, ...]:
    names = program.input_names
    for name in feed.keys() - names:
        raise ValueError(f"the program has no input {name!r}{_core.suggest(str(name), names)}")
    for name in names:
        if name not in feed:
            raise ValueError(f"the input {name!r} is not fed")
    return tuple(_as_declared(feed[name], program, name) for name in names)


def _as_declared(value: Any, program: Program, name: str) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if _tensor.has_dtype(value):
        return value
    declared = program.var(name)._type_name
    if "float" not in declared:
        natural = _tensor.asarray(value)
        if natural.size > 0 and _dtypes.kind_of(natural._type_name) > _dtypes.kind_of(declared):
            return natural  # Converting it would lose something, so the run refuses it.
    return _tensor.asarray(value, declared)
