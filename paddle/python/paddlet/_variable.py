"""A value in a program."""

import functools
import math
import operator
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NoReturn, cast

import numpy as np

from paddlet import _core, _devices, _dtypes, _indexing, _sizes, _views
from paddlet._array_methods import ArrayMethods
from paddlet._devices import DeviceLike, Place
from paddlet._dtypes import DTypeLike
from paddlet._guard import (
    current_recording,
    require_program_device,
    traced_device,
)
from paddlet._numbers import Number
from paddlet._numpy_dispatch import NumpyDispatch, implementation_of
from paddlet._sizes import ShapeLike


def _in_place(operation: Callable[[Any, Any], Any]) -> Callable[["Variable", Any], Any]:
    """In a trace it writes to the variable. In other programs it only rebinds the name."""

    def method(self: "Variable", other: Any) -> Any:
        result, recording = operation(self, other), current_recording()
        if recording is None or (self.ndim == 0 and self.name in recording.immutable):
            return result
        _views.write(self, result._cast_for_destination(self._type_name), recording)
        return self

    return method


def _product(x: "Variable", other: Any) -> Any:
    """What is written to `x` must have its shape, and not merely broadcast to it."""
    return x @ other if current_recording() is None else (x @ other).reshape(x.shape, copy=True)


class Variable(_core.VariableBase, NumpyDispatch, ArrayMethods):
    """A value in a program. Paddlet's functions and operators on it append ops to that program."""

    __slots__ = ("__weakref__", "_view", "_views")
    __module__ = "paddlet"

    _view: _views.View  # These two are set only where they apply.
    _views: "dict[int, weakref.ref[Variable]]"

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a variable with paddlet.data")

    @property
    def dtype(self) -> np.dtype[Any] | str:
        """See `Tensor.dtype`."""
        return _dtypes.dtype_of(self._type_name)

    @property
    def device(self) -> Place | None:
        """Under `jit`, the arguments' device. Otherwise None, since an executor will choose."""
        name = traced_device()
        return None if name is None else _devices.place_of(name)

    def to(self, device: DeviceLike | None) -> "Variable":
        """The variable itself. A program runs on one device, so any other is an error."""
        require_program_device(device)
        return self

    to_device = to

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._shape)

    @property
    def shape(self) -> tuple[Any, ...]:
        """A size that is known only in the run is a symbolic number."""
        recording = current_recording()
        known = recording and recording.known_sizes.get(self._shape_source)

        def symbolic(axis: int) -> Any:
            if known:
                return known[axis]
            return Number(int, functools.partial(self._size_of, axis), recording)

        return tuple(symbolic(i) if size == -1 else size for i, size in enumerate(self._shape))

    @property
    def size(self) -> Any:
        """The number of elements, which may be symbolic."""
        return math.prod(self.shape)

    @property
    def T(self) -> "Variable":
        """See `Tensor.T`."""
        return self.transpose()

    def transpose(self, *axes: ShapeLike | None) -> "Variable":
        """See `Tensor.transpose`."""
        order = _sizes.as_order(axes, self.ndim)
        inverse = sorted(range(len(order)), key=order.__getitem__)
        return self._viewed(
            lambda x: x._then("transpose2", "X", {"axis": order})._sized(
                [x.shape[i] for i in order]
            ),
            lambda _, view: view._then("transpose2", "X", {"axis": inverse}),
        )

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> "Variable":
        """See `Tensor.astype`."""
        name = _dtypes.name_of(dtype)
        # Outside a trace, `assign` to the result must not reach this variable.
        if name == self._type_name and not copy and current_recording() is not None:
            return self
        return _core.cast(self, name, None)

    def copy(self) -> "Variable":
        """See `Tensor.copy`."""
        return +self

    def __copy__(self) -> "Variable":
        return self.copy()

    def __deepcopy__(self, _: object) -> "Variable":
        return self.copy()

    def reshape(self, *shape: ShapeLike, copy: bool | None = None) -> "Variable":
        """See `Tensor.reshape`."""
        sizes = _sizes.as_symbolic_shape(_sizes.spread(shape))
        # An argument of a trace may be -1, where a size cannot.
        sizes = tuple(
            -1 if type(n) is Number and n._build is None and n == -1 else n for n in sizes
        )
        if copy:
            return self._reshaped(sizes)
        return self._viewed(
            lambda x: x._reshaped(sizes),
            lambda base, view: view._reshaped(base.shape),
            is_reshape=True,
        )

    def _reshaped(self, sizes: tuple[Any, ...]) -> "Variable":
        hints = _sizes.hints(sizes)
        if all(type(size) is int for size in sizes) and 0 not in hints:
            return self._then("reshape2", "X", {"shape": hints})
        # To that op, 0 means "as it was", and to this one, -1 means nothing.
        given = [size for size in sizes if type(size) is Number or size != -1]
        if len(given) == len(sizes) - 1 and 0 not in hints:
            rest = self.size // math.prod(given)
            sizes = tuple(rest if type(size) is int and size == -1 else size for size in sizes)
        attrs = {"shape": _sizes.hints(sizes)}
        return self._then("reshape_to", "X", attrs, _sizes.in_slot("Shape", sizes))._sized(sizes)

    def _sized(self, sizes: Sequence[Any]) -> "Variable":
        """Notes its shape, so that a trace can be specialised on just the sizes that it needs."""
        if recording := current_recording():
            recording.known_sizes[self.name] = sizes
        return self

    def _with_known_size(self, axis: int) -> "Variable":
        """For a layer. A trace is specialised on that size."""
        if (
            current_recording() is None
            or not -self.ndim <= axis < self.ndim
            or self._shape[axis] != -1
        ):
            return self
        sizes = list(self.shape)
        sizes[axis] = operator.index(sizes[axis])
        return self._reshaped(tuple(sizes))

    def _viewed(
        self,
        read: Callable[["Variable"], "Variable"],
        write: Callable[["Variable", "Variable"], "Variable"] | None,
        *,
        is_reshape: bool = False,
    ) -> "Variable":
        return _views.note(read(self), _views.View(self, read, write, is_reshape))

    def _then(
        self, type: str, slot: str, attrs: dict[str, Any], more: Sequence[tuple[str, Any]] = ()
    ) -> "Variable":
        result: Variable = _core.append_op(self._builder, type, [(slot, self), *more], attrs, None)
        return result

    def _refuse_value(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            f"the variable {self.name!r} has no value until its program runs, so Python cannot "
            "branch on it or convert it; use paddlet.where(condition, a, b) or paddlet.cond in "
            "place of `if`"
        )

    __bool__ = __int__ = __float__ = __index__ = __array__ = _refuse_value
    item = tolist = numpy = _refuse_value

    __iadd__ = _in_place(operator.add)
    __isub__ = _in_place(operator.sub)
    __imul__ = _in_place(operator.mul)
    __imatmul__ = _in_place(_product)
    __itruediv__ = _in_place(operator.truediv)
    __ifloordiv__ = _in_place(operator.floordiv)
    __imod__ = _in_place(operator.mod)
    __ipow__ = _in_place(operator.pow)
    __iand__ = _in_place(operator.and_)
    __ior__ = _in_place(operator.or_)
    __ixor__ = _in_place(operator.xor)
    __ilshift__ = _in_place(operator.lshift)
    __irshift__ = _in_place(operator.rshift)

    def _update(self, tensor: Any, function: str) -> "Variable":
        """The extension calls this for `tensor += self`, and the like."""
        recording = current_recording()
        target = self._stand_in_for(tensor)
        assert recording is not None
        result = _core.Function(function)(target, self, None)
        _views.write(target, result._cast_for_destination(target._type_name), recording)
        return target

    def _stand_in_for(self, tensor: Any) -> "Variable":
        """The variable to write to, for a tensor that is to get this one's value."""
        recording = current_recording()
        if recording is None or recording.stands_alone:
            raise TypeError("a program cannot write into a tensor; write `a = a + b`, not `a += b`")
        return recording.overwrite(tensor)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("a 0-D variable has no length")
        return operator.index(self.shape[0])

    def __getitem__(self, index: _indexing.Index) -> "Variable":
        index = tuple(map(_with_numbers, _indexing.entries_of(index)))
        if any(map(_indexing.is_advanced, index)):
            return cast(Variable, implementation_of(operator.getitem)(self, index))
        attrs, new_axes = _indexing.as_attributes(index, self.ndim)
        bounds = _sizes.in_slot("StartsTensorList", attrs["starts"])
        bounds += _sizes.in_slot("EndsTensorList", attrs["ends"])
        attrs |= {name: _sizes.hints(attrs[name]) for name in ("starts", "ends")}

        def read(x: Variable) -> Variable:
            part = x._then("strided_slice", "Input", attrs, bounds)
            return part._then("unsqueeze2", "X", {"axes": new_axes}) if new_axes else part

        def write(x: Variable, view: Variable) -> Variable:
            part = view._then("squeeze2", "X", {"axes": new_axes}) if new_axes else view
            names = {"strides": "steps", "decrease_axis": "decrease_axes"}
            renamed = {names.get(name, name): value for name, value in attrs.items()}
            return x._then("set_value", "Input", renamed, [("ValueTensor", part), *bounds])

        return self._viewed(read, write)

    def __setitem__(self, index: _indexing.Index, value: Any) -> None:
        if type(value) is Number and value._kind is int:
            value = value._beside(self._type_name, "assign")  # A plain int, if it does not fit.
        if isinstance(value, list | tuple) or type(value) in (bool, int, float):
            value = np.asarray(value, "float64" if self._type_name == "bfloat16" else self.dtype)
        source = self._builder.constant(value).astype(self._type_name, copy=False)
        index = tuple(map(_with_numbers, _indexing.entries_of(index)))
        if any(map(_indexing.is_advanced, index)):
            implementation_of(operator.setitem)(self, index, source)
            return
        target = self[index]
        if source.ndim > target.ndim:
            source = source._then("squeeze2", "X", {"axes": [*range(source.ndim - target.ndim)]})
        like = [("Y", target)]
        _views.write(target, source._then("expand_as_v2", "X", {}, like), current_recording())

    def __iter__(self) -> Iterator["Variable"]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        shape = str(self._shape).replace("-1", "?")
        return f"Variable({self.name!r}, shape={shape}, dtype={self._type_name})"


def _with_numbers(entry: Any) -> Any:
    """An entry of an index, with symbolic numbers for its 0-D integer variables."""
    if isinstance(entry, slice):
        return slice(_with_numbers(entry.start), _with_numbers(entry.stop), entry.step)
    if not isinstance(entry, Variable) or _indexing.is_advanced(entry):
        return entry
    now = entry.astype("int64")
    return Number(int, lambda: now, current_recording())


def require_variable(value: object, role: str) -> Variable:
    if not isinstance(value, Variable):
        raise TypeError(f"{role} is a {type(value).__name__}; expected a variable of a program")
    return value


def require_variables(values: Variable | Iterable[Variable], role: str) -> list[Variable]:
    """A lone variable would otherwise be taken for its rows."""
    listed = [values] if isinstance(values, Variable) else values
    return [require_variable(each, role) for each in listed]
