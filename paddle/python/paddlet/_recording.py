"""What a trace notes beside its program: the arrays that it holds, and its work on numbers."""

import dataclasses
import functools
import operator
import zlib
from collections.abc import Callable, Sequence
from typing import Any

from paddlet import _core
from paddlet._guard import guarded_program
from paddlet._numbers import Number
from paddlet._program import Program
from paddlet._tensor import Tensor
from paddlet._variable import Variable

# An array up to this size is cheap to copy and to compare.
SMALL_BYTES = 1 << 18

Call = tuple[Sequence[Any], Sequence[Any]]
"""The arrays among a call's arguments, and the numbers."""


class NeedsSizes(BaseException):
    """Starts the trace again with these sizes fixed: pairs of an array and an axis, or all.

    It is no Exception, so that the traced function does not catch it.
    """

    def __init__(self, sizes: frozenset[tuple[int, int]] | None = None) -> None:
        self.sizes = sizes


def same_number(a: Any, b: Any) -> bool:
    """As values, 0.0 would equal -0.0, and NaN would not equal itself."""
    return type(a) is type(b) and (a.hex() == b.hex() if type(a) is float else bool(a == b))


@dataclasses.dataclass
class Step:
    """A function of earlier steps' values, or if it has no operands, of the call."""

    function: Callable[..., Any]
    operands: list[int]
    value: Any  # In the traced call.
    sizes: frozenset[tuple[int, int]]  # Those that it depends on.
    is_fixed: bool = False  # The trace serves only this value.


def evaluate(steps: list[Step], call: Call) -> list[Any] | None:
    """The steps' values, or None if the trace does not serve the call."""
    values: list[Any] = []
    for step in steps:
        try:
            value = step.function(*([values[i] for i in step.operands] or [call]))
        except (ArithmeticError, ValueError, TypeError):
            return None  # Tracing again raises it where the function would.
        if type(value) is not type(step.value):
            return None
        if step.is_fixed and not same_number(value, step.value):
            return None
        values.append(value)
    return values


@dataclasses.dataclass
class Held:
    """An array from outside the arguments, which the program takes as an input."""

    source: Any
    tensor: Tensor
    contents: object  # Its bytes or their checksum, when it was read.
    snapshot: Tensor | None
    variable: Variable


def contents_of(tensor: Tensor) -> bytes:
    return tensor._storable().tobytes()


class Recording:
    """Attached to a program while a function is traced into it."""

    def __init__(self, device: str, call: Call, *, stands_alone: bool, checks_large: bool) -> None:
        self.program = Program()
        self.program._recording = self
        if not stands_alone:
            self.program._builder.share_names()  # With the function's other traces.
        self.device = device
        self.steps: list[Step] = []
        self.inputs: list[Held | int] = []  # After the arguments'. An int is a step.
        self.known_sizes: dict[str, Sequence[Any]] = {}  # By variable.
        self.immutable: set[str] = set()  # The arguments that were NumPy scalars.
        self.written: set[str] = set()
        self.reshaped: set[str] = set()  # Written through a reshape, which must be a view.
        # By id: a variable or a container, and the caller's object that it stands for.
        self.originals: dict[int, tuple[Any, Any]] = {}
        self.overwritten: list[Tensor] = []  # Held tensors that the program writes to.
        self.has_all_numbers = False
        self.stands_alone = stands_alone  # The program will run without this recording.
        self._call = call
        self._checks_large = checks_large
        self._held: dict[int, Held] = {}
        self._fed: dict[tuple[int, str], Variable] = {}
        self._own_reads = 0

    def is_current(self) -> bool:
        return guarded_program() is self.program and self.program._recording is self

    def reads(self) -> int:
        """How often the thread has read a tensor, other than for this recording."""
        return _core.accesses()[0] - self._own_reads

    def number(self, get: Callable[[Call], Any]) -> Number:
        """A number that each call supplies."""
        step = self._add(Step(get, [], get(self._call), frozenset()))
        return Number(type(self.steps[step].value), None, self, step)

    def size(self, array: int, axis: int, build: Callable[[], Variable]) -> Number:
        def get(call: Call) -> int:
            return int(call[0][array].shape[axis])

        step = Step(get, [], get(self._call), frozenset({(array, axis)}))
        return Number(int, build, self, self._add(step))

    def compute(self, function: Callable[..., Any], operands: Sequence[Any]) -> tuple[int, Any]:
        """Returns the step and its value."""
        indices = [
            each._step if type(each) is Number else self._constant(each) for each in operands
        ]
        steps = [self.steps[i] for i in indices if i is not None]
        value = function(*(step.value for step in steps))
        sizes = functools.reduce(operator.or_, (step.sizes for step in steps))
        return self._add(Step(function, [i for i in indices if i is not None], value, sizes)), value

    def specialize(self, index: int | None) -> Any:
        """The step's value. The trace then serves only calls in which it is the same."""
        if index is None:
            if self.has_all_numbers or not self.is_current():
                raise TypeError(
                    "this size is known only when the program runs, so Python cannot branch on it "
                    "or convert it"
                )
            raise NeedsSizes
        step = self.steps[index]
        if self.program._recording is self:
            if self.stands_alone and step.sizes:
                raise NeedsSizes(step.sizes)
            step.is_fixed = True
        return step.value

    def feed(self, index: int, dtype: str) -> Variable:
        """The step's value, as an input of the program."""
        if (index, dtype) not in self._fed:
            convert = Number(type(None), None, self, index), dtype
            step, _ = self.compute(_core.number, convert)
            self._fed[index, dtype] = self._input(dtype, ())
            self.inputs.append(step)
        return self._fed[index, dtype]

    def hold(self, source: Any) -> Variable | None:
        """The extension calls this for an array that meets a variable. None means a constant."""
        if (
            self.stands_alone
            or isinstance(source, list | tuple | range | int)
            or type(source) is float
        ):
            return None
        tensor = _core.as_tensor(source, True)
        held = self._held.get(id(source))
        is_small = tensor.nbytes <= SMALL_BYTES
        if held is None or (is_small and held.contents != self._contents(tensor, source)):
            variable = self._input(tensor._type_name, tensor.shape)
            snapshot = self._unnoticed(tensor.copy) if is_small else None
            held = Held(source, tensor, self._contents(tensor, source), snapshot, variable)
            self._held[id(source)] = held
            self.inputs.append(held)
        return held.variable

    def overwrite(self, tensor: Tensor) -> Variable:
        """The variable that takes the tensor's place. The run writes its last value back."""
        if not tensor._is_writable:
            raise ValueError("the output array is read-only")
        variable = self.hold(tensor)
        assert variable is not None
        self.originals[id(variable)] = variable, tensor
        self.overwritten.append(tensor)
        _core.set_pending(self.overwritten)
        return variable

    def detach(self) -> None:
        self.program._recording = None
        _core.set_pending([])

    def close(self) -> None:
        """An array that the function went on to change must be fed as it was."""
        for held in self.inputs:
            if isinstance(held, Held) and held.contents != self._contents(held.tensor, held.source):
                if held.snapshot is None:
                    raise ValueError(
                        f"the function changed an array of shape {held.tensor.shape} after using "
                        "it with a variable, but a trace reads it last; change a copy"
                    )
                held.source = held.tensor = held.snapshot
        self._call = ((), ())
        self._held.clear()
        self.originals.clear()

    def _contents(self, tensor: Tensor, source: Any) -> object:
        if tensor.nbytes <= SMALL_BYTES:
            return self._unnoticed(lambda: contents_of(tensor))
        # A function that has not written to a tensor so far is taken not to.
        if tensor._device_name != "cpu" or (source is tensor and not self._checks_large):
            return None
        return zlib.adler32(self._unnoticed(lambda: tensor._storable().ravel("K").view("u1").data))

    def _unnoticed(self, read: Callable[[], Any]) -> Any:
        before = self.reads()
        _core.set_pending([])
        result = read()
        _core.set_pending(self.overwritten if self.program._recording is self else [])
        self._own_reads += self.reads() - before
        return result

    def _input(self, dtype: str, shape: Sequence[int]) -> Variable:
        # No parameter can have a name with a space.
        return self.program._builder.input(f"captured {len(self.inputs)}", dtype, shape)

    def _constant(self, value: Any) -> int:
        return self._add(Step(lambda _: value, [], value, frozenset()))

    def _add(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1
