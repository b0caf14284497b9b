"""Python numbers whose values may differ from run to run: sizes, and the arguments of a trace.

Arithmetic on them gives more of them. Beside an array, one becomes a value of the program. Where
Python needs its value, a trace is specialised on that, and any other program raises TypeError.
"""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from paddlet import _core, _dtypes

if TYPE_CHECKING:
    from paddlet._recording import Recording

_COMPARISONS = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}
_TYPE_NAMES = {bool: "bool", int: "int64", float: "float64"}


class Number:
    """A bool, int or float that is known only in the run."""

    __slots__ = ("_build", "_built", "_kind", "_recording", "_step")
    __module__ = "paddlet"

    def __init__(
        self,
        kind: type,
        build: Callable[[], Any] | None,
        recording: "Recording | None",
        step: int | None = None,
    ) -> None:
        self._kind = kind
        self._build = build  # Appends its ops. None if it depends on no size, and so can be fed.
        self._built: Any = None
        self._recording = recording
        self._step = step  # Where the trace computes it in Python, if it can.

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """A traced function must take the branch that it takes for a plain number."""
        return Number if self._recording is None else self._kind

    def _value(self) -> Any:
        if self._recording is None:
            raise TypeError(
                "this size is known only when the program runs, so Python cannot branch on it or "
                "convert it; declare the size, or use paddlet.jit"
            )
        return self._recording.specialize(self._step)

    def _is_stale(self) -> bool:
        """Whether it has left its trace."""
        return self._recording is not None and not self._recording.is_current()

    def _as_array(self, dtype: str | None = None) -> Any:
        """A 0-D variable, by default of 64 bits."""
        dtype = dtype or _TYPE_NAMES[self._kind]
        if self._is_stale():
            return _core.number(self._value(), dtype)
        if self._build is None:
            assert self._recording is not None
            assert self._step is not None
            return self._recording.feed(self._step, dtype)
        # One that was built in a loop or a branch has no value outside it.
        if self._built is None or not self._built._builder.has(self._built.name):
            self._built = self._build()
        return self._built.astype(dtype, copy=False)

    def _beside(self, partner: str, function: str) -> Any:
        """The operand that gives what a plain number would, beside an array of that type."""
        if self._is_stale():
            return self._value()
        own = _TYPE_NAMES[self._kind]
        if function.startswith("logical_"):
            return (self != 0)._as_array()
        if _dtypes.kind_of(own) > _dtypes.kind_of(partner):
            partner = "float32" if self._kind is float else own
        if function == "divide" and "float" not in partner:
            partner = "float32"
        if self._kind is not int:
            return self._as_array(partner)
        low, high = _range_of(partner)
        if self._recording and self._step is not None and not self._recording.stands_alone:
            return self._as_array(partner) if low <= self <= high else self._value()
        # Its value is not at hand, so a narrow type might not hold it.
        if high >= 2**31 - 1:
            return self._as_array(partner)
        return self._as_array() if "float" in partner or function in _COMPARISONS else self._value()

    @staticmethod
    def _apply(name: str, operands: list[Any], out: Any) -> Any:
        """The extension calls this for an elementwise function that is given a Number."""
        function = _core.Function(name)
        if all(map(is_number, operands)) and out is None:
            return _derive(lambda *values: function(*values, None), operands)
        first = int(name == "where")  # A condition's type does not count.
        types = [_type_of(each) for each in operands[first:] if not is_number(each)]
        if out is not None or (not types and not first):
            return function(*map(plain, operands), out)
        partner = functools.reduce(_core.promote, types, "bool")
        if first and type(operands[0]) is Number:
            operands[0] = (operands[0] != 0)._as_array()
        if not types and any(_kind_of(each) is float for each in operands[first:]):
            partner = "float32"
        lifted = (x._beside(partner, name) if type(x) is Number else x for x in operands)
        return function(*lifted, None)

    def __bool__(self) -> bool:
        return bool((self if self._kind is bool else self != 0)._value())

    def __index__(self) -> int:
        return operator.index(self._value())

    def __int__(self) -> int:
        return int(self._value())

    def __float__(self) -> float:
        return float(self._value())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._value(), digits)

    def __hash__(self) -> int:
        return hash(self._value())

    def __format__(self, spec: str) -> str:
        return format(repr(self) if self._recording is None else self._value(), spec)

    def __repr__(self) -> str:
        return "?" if self._recording is None else repr(self._value())

    def __reduce__(self) -> tuple[Any, ...]:
        return self._kind, (self._value(),)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self._kind, name):
            raise AttributeError(f"{self._kind.__name__!r} object has no attribute {name!r}")
        return getattr(self._value(), name)

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self._value(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(each, _core.VariableBase | _core.TensorBase) for each in inputs):
            return NotImplemented
        return getattr(ufunc, method)(*map(plain, inputs), **options)

    if TYPE_CHECKING:  # The operators are added below.

        def __le__(self, other: Any) -> Any: ...
        def __ge__(self, other: Any) -> Any: ...
        def __eq__(self, other: object) -> Any: ...
        def __ne__(self, other: object) -> Any: ...
        def __floordiv__(self, other: Any) -> Any: ...
        def __rfloordiv__(self, other: Any) -> Any: ...
        def __mod__(self, other: Any) -> Any: ...
        def __rmod__(self, other: Any) -> Any: ...


def unlent(value: Any) -> Any:
    """What a place really holds, if a trace has put a Number there for now."""
    if type(value) is Number and value._recording is not None and value._step is not None:
        return value._recording.steps[value._step].value
    return value


def plain(value: Any) -> Any:
    """A Number's value, and anything else as it is."""
    return value._value() if type(value) is Number else value


def is_number(value: object) -> bool:
    """Whether it is Python's own, which has no dtype."""
    return type(value) in (Number, bool, int, float)


def _kind_of(number: Any) -> type:
    return number._kind if type(number) is Number else type(number)


def _type_of(array: Any) -> str:
    known = array if isinstance(array, _core.VariableBase) else _core.as_tensor(array, True)
    return known._type_name


@functools.cache
def _range_of(name: str) -> tuple[int, int]:
    """The ints that a type takes."""
    if "int" in name:
        return int(np.iinfo(name).min), int(np.iinfo(name).max)
    return (-65504, 65504) if name == "float16" else (-(2**63), 2**63 - 1)


def _derive(function: Callable[..., Any], operands: Sequence[Any], in_program: Any = None) -> Any:
    """`function` of numbers. `in_program` does the same to variables, if that differs."""
    numbers = [each for each in operands if type(each) is Number]
    recording = numbers[0]._recording
    if any(each._is_stale() or each._recording is not recording for each in numbers):
        return function(*map(plain, operands))
    if recording is not None and all(each._step is not None for each in numbers):
        step, value = recording.compute(function, operands)
    else:
        step, value = (
            None,
            function(*(_kind_of(x)(1) if type(x) is Number else x for x in operands)),
        )
    if type(value) not in _TYPE_NAMES:
        return function(*map(plain, operands))

    # Python's numbers have 64 bits, and its bools count as ints.
    kinds = {type(value), *map(_kind_of, operands)}
    dtype = "float64" if float in kinds else "int64" if int in kinds else "bool"

    def build() -> Any:
        arrays = (x._as_array(dtype) if type(x) is Number else x for x in operands)
        return (in_program or function)(*arrays)

    has_size = any(each._build is not None for each in numbers)
    # A float that a trace computes in Python is fed, so that no int on the way can overflow.
    if type(value) is float and recording and step is not None and not recording.stands_alone:
        has_size = False
    return Number(type(value), build if has_size else None, recording, step)


def _power(base: Any, exponent: Any) -> Any:
    """A square root is exact, as Python's own power is."""
    is_root = type(exponent) is float and exponent == 0.5
    return _core.Function("sqrt")(base, None) if is_root else base**exponent


def _binary(function: Callable[[Any, Any], Any], is_reflected: bool) -> Callable[..., Any]:
    def method(self: Number, other: Any) -> Any:
        if isinstance(other, _core.VariableBase | _core.TensorBase):
            return NotImplemented
        operands = (other, self) if is_reflected else (self, other)
        if not is_number(other) or function in (operator.lshift, operator.rshift):
            return function(*map(plain, operands))
        return _derive(function, operands, _power if function is operator.pow else None)

    return method


def _unary(function: Callable[[Any], Any], in_program: Any = None) -> Callable[..., Any]:
    return lambda self: _derive(function, [self], in_program)


def _rounding(name: str) -> Callable[..., Any]:
    return _unary(getattr(math, name), lambda x: _core.Function(name)(x, None).astype("int64"))


for _name in [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
]:
    setattr(Number, f"__{_name}__", _binary(getattr(operator, f"__{_name}__"), False))
    setattr(Number, f"__r{_name}__", _binary(getattr(operator, f"__{_name}__"), True))
for _name in ["eq", "ne", "lt", "le", "gt", "ge"]:
    setattr(Number, f"__{_name}__", _binary(getattr(operator, _name), False))
for _name in ["neg", "pos", "abs", "invert"]:
    setattr(Number, f"__{_name}__", _unary(getattr(operator, _name)))
for _name in ["floor", "ceil", "trunc"]:
    setattr(Number, f"__{_name}__", _rounding(_name))
