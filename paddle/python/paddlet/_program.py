"""Programs, and the declarations of their variables."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

import numpy as np

from paddlet import _core, _dtypes, _sizes, _views
from paddlet._dtypes import DTypeLike
from paddlet._guard import (
    GUARDED_PROGRAM,
    current_recording,
    guarded_program,
)
from paddlet._numbers import plain
from paddlet._variable import Variable, require_variable, require_variables

if TYPE_CHECKING:
    from paddlet._recording import Recording


class Program:
    """Ops to be run later, by an `Executor`.

    >>> program = pl.Program()
    >>> with pl.program_guard(program):
    ...     x = pl.data("x", [-1], "int32")
    ...     program.output("q", x // 2)
    >>> pl.Executor(pl.CPUPlace()).run(program, feed={"x": [7, -7]}, fetch_list=["q"])
    [array([ 3, -4], dtype=int32)]
    """

    __module__ = "paddlet"

    def __init__(self) -> None:
        self._builder = _core.Builder()
        self._recording: Recording | None = None  # Set while `jit` builds the program.

    @property
    def input_names(self) -> list[str]:
        """The names of the inputs, in order."""
        return self._builder.inputs

    @property
    def output_names(self) -> list[str]:
        """The names of the outputs, in order."""
        return self._builder.outputs

    @property
    def startup(self) -> "Program":
        """The program that gives parameters and other state their first values."""
        return Program._around(self._builder.startup())

    @property
    def random_seed(self) -> int:
        """It starts as 0, and cannot change once the program has random numbers."""
        return self._builder.random_seed

    @random_seed.setter
    def random_seed(self, seed: int) -> None:
        self._builder.random_seed = seed

    def for_inference(self, outputs: "Variable | Iterable[Variable]") -> "Program":
        """A new program with only what `outputs` need.

        It drops nothing out, normalises by the running statistics, and stores no state but the
        counts of its random numbers.
        """
        names = map(self._builder.name_of, require_variables(outputs, "an output"))
        variables = list(map(self.var, names))
        return Program._around(_core.for_inference(variables))

    def use_mixed_precision(self, dtype: DTypeLike) -> None:
        """Makes the ops so far run in float16 or bfloat16 where that suits them."""
        _core.use_mixed_precision(self._builder, _dtypes.name_of(dtype))

    def var(self, name: str) -> Variable:
        """The variable of that name."""
        return self._builder.find(name)

    def output(self, name: str, value: Any) -> None:
        """Names `value`, and adds it to what a run returns when it has no `fetch_list`."""
        self._builder.output(name, self._variable(value))

    @overload
    def append_op(
        self,
        type: str,
        inputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
        *,
        outputs: None = None,
    ) -> Variable: ...
    @overload
    def append_op(
        self,
        type: str,
        inputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
        *,
        outputs: Sequence[str],
    ) -> list[Any]: ...
    def append_op(
        self,
        type: str,
        inputs: Mapping[str, Any] | None = None,
        attrs: Mapping[str, Any] | None = None,
        *,
        outputs: Sequence[str] | None = None,
    ) -> Any:
        """Appends any op that `paddlet ops` lists, and returns its first output.

        A slot that takes several tensors is given a list with a variable or an array in it. With
        `outputs`, it returns a list with a value for each of those slots. A list slot gives a list.

        >>> program = pl.Program()
        >>> y = program.append_op("scale", {"X": np.array([1.0, 2.0])}, {"scale": 3, "bias": 1})
        >>> pl.Executor().run(program, fetch_list=[y])
        [array([4., 7.])]
        """
        operands, slots = operands_of(inputs or {}), output_slots(outputs)
        return _core.append_op(self._builder, type, operands, plain_attributes(attrs or {}), slots)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the program as JSON, which `paddlet run` reads too."""
        self._builder.save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Program":
        """Reads and checks a JSON program."""
        return cls._around(_core.Builder.load(path))

    @classmethod
    def _around(cls, builder: _core.Builder) -> "Program":
        program = cls()
        program._builder = builder
        return program

    def _variable(self, value: Any) -> Variable:
        return value if isinstance(value, Variable) else self._builder.constant(value)

    def __str__(self) -> str:
        return self._builder.to_json()

    def __getstate__(self) -> dict[str, Any]:
        return {
            "main": str(self),
            "startup": str(self.startup),
            "random_seed": self.random_seed,
            "own_names": self._builder.own_names,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._builder = _core.Builder.parse(
            state["main"], state["startup"], state.get("own_names", [])
        )
        self.random_seed = state["random_seed"]
        self._recording = None


def operands_of(inputs: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Each operand with its slot. A list of plain numbers is one operand."""
    return [
        (slot, operand)
        for slot, value in inputs.items()
        for operand in (value if _is_list_of_operands(value) else [value])
    ]


def _is_list_of_operands(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(
        isinstance(item, Variable | _core.TensorBase | np.ndarray) for item in value
    )


def output_slots(outputs: Sequence[str] | None) -> Sequence[str] | None:
    if outputs is None:
        return None
    if not isinstance(outputs, list | tuple) or not all(isinstance(each, str) for each in outputs):
        raise TypeError(f'outputs is {outputs!r}; expected a list of slots, such as ["Out"]')
    return outputs


def plain_attributes(attrs: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _plain(value) for name, value in attrs.items()}


def _plain(attribute: Any) -> Any:
    if type(attribute) in (int, bool, float, str):
        return attribute
    if isinstance(attribute, np.dtype | type):
        return _dtypes.name_of(attribute)
    if isinstance(attribute, np.generic | np.ndarray):
        return attribute.tolist()
    if isinstance(attribute, Sequence) and not isinstance(attribute, str):
        return [item if type(item) is int else _plain(item) for item in attribute]
    return plain(attribute)


_DEFAULT_PROGRAM = Program()


def require_program(program: object) -> Program:
    if not isinstance(program, Program):
        raise TypeError(f"got a {type(program).__name__}; expected a paddlet.Program")
    return program


def default_main_program() -> Program:
    """The program of this thread's innermost `program_guard`, or else the process's own."""
    return guarded_program() or _DEFAULT_PROGRAM


@contextlib.contextmanager
def program_guard(main_program: Program) -> Iterator[Program]:
    """Directs `data`, and functions that take no array such as `eye`, to a program."""
    token = GUARDED_PROGRAM.set(require_program(main_program))
    try:
        yield main_program
    finally:
        GUARDED_PROGRAM.reset(token)


def _declared(shape: Iterable[SupportsIndex | None]) -> tuple[int, ...]:
    return _sizes.as_shape(_sizes.hints(-1 if size is None else size for size in shape))


def data(
    name: str, shape: Iterable[SupportsIndex | None], dtype: DTypeLike = "float32"
) -> Variable:
    """Declares an input of the current program. A size of -1 or None may differ between runs."""
    return default_main_program()._builder.input(name, _dtypes.name_of(dtype), _declared(shape))


def persistable(
    name: str, shape: Iterable[SupportsIndex | None], dtype: DTypeLike = "float32"
) -> Variable:
    """Declares a variable that lives in the executor's scope, from one run to the next.

    >>> with pl.program_guard(pl.Program()) as program:
    ...     count = pl.persistable("count", [], "int64")
    ...     pl.assign(count + 1, count)
    >>> executor = pl.Executor()
    >>> executor.scope["count"] = 41
    >>> executor.run(program)
    []
    >>> executor.scope["count"]
    Tensor(42, dtype=int64)
    """
    builder = default_main_program()._builder
    return builder.persistable(name, _dtypes.name_of(dtype), _declared(shape))


def assign(x: Any, output: Variable) -> None:
    """Overwrites `output`. Ops appended from now on read the new value."""
    require_variable(output, "output")
    value = Program._around(output._builder)._variable(x)
    if recording := current_recording():
        _views.write(output, value, recording)
    else:
        output._builder.assign(output, value)
        _views.detach(output)
