"""Functions that make arrays. Inside `program_guard` or `jit`, they append to the program."""

import operator
from typing import Any, SupportsIndex

import numpy as np

from paddlet import _core, _devices, _dtypes, _sizes, _trees
from paddlet._devices import DeviceLike
from paddlet._dtypes import DTypeLike
from paddlet._elementwise import where
from paddlet._guard import guarded_program
from paddlet._numbers import Number
from paddlet._numpy_dispatch import NumpyDispatch, implementation_of, implements
from paddlet._ops import floor
from paddlet._run_op import place_of_call, run_op, run_with_sizes
from paddlet._sizes import ShapeLike
from paddlet._tensor import asarray, has_dtype
from paddlet._variable import Variable


def array(
    object: Any,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    device: DeviceLike | None = None,
) -> Any:
    """`asarray`, but by default it copies. A list of tensors or variables is stacked."""
    if isinstance(object, list | tuple) and any(
        isinstance(leaf, NumpyDispatch) for leaf in _trees.leaves(object)
    ):
        return asarray(
            implementation_of(np.stack)([array(item) for item in object]), dtype, device=device
        )
    return asarray(object, dtype, device=device, copy=copy)


@_core.shortcut_to_eye
def eye(
    N: SupportsIndex,
    M: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    out: Any = None,
) -> Any:
    """An `N` by `M` matrix of zeros with ones on diagonal `k`, by default float32.

    >>> pl.eye(2, 3, k=1, dtype=pl.int8)
    Tensor([[0, 1, 0],
            [0, 0, 1]], dtype=int8)
    """
    if out is None and any(map(_sizes.is_symbolic, (N, M))):
        indices = arange(N, device=device)[:, None] + k == arange(N if M is None else M)
        return indices.astype(_or_float32(dtype))
    rows = _sizes.as_size(N)
    columns = rows if M is None else _sizes.as_size(M)
    if rows < 0 or columns < 0:
        raise ValueError(f"the shape is {(rows, columns)}; expected sizes of 0 or more")
    place = None if device is None else place_of_call(device)
    diagonal = max(-rows, min(operator.index(k), columns))
    return _core.eye(rows, columns, diagonal, _or_float32(dtype), out, place)


def full(
    shape: ShapeLike,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    out: Any = None,
) -> Any:
    """An array of one value. The default type is bool, int64 or float32, by the value's kind.

    >>> pl.full(2, 1.5)
    Tensor([1.5, 1.5], dtype=float32)
    """
    sizes = _sizes.as_symbolic_shape(shape)
    hints = _sizes.hints(sizes)
    if any(type(size) is int and size < 0 for size in sizes):
        raise ValueError(f"the shape is {sizes}; expected sizes of 0 or more")
    if type(fill_value) is Number and fill_value._kind is float:
        dtype = _or_float32(dtype)
    if (
        has_dtype(fill_value)
        or type(fill_value) is Number
        or not isinstance(fill_value, int | float)
    ):
        inputs = {"X": asarray(fill_value, dtype, device=device)}
        return run_with_sizes(
            "expand_v2", inputs, {"shape": hints}, "expand_shapes_tensor", sizes, out, device
        )
    if dtype is None and isinstance(fill_value, int):
        dtype = type(fill_value)
    name = _or_float32(dtype)
    # An integer attribute has only 64 bits.
    if "float" in name and not -(2**63) <= fill_value < 2**64:
        fill_value = float(fill_value)
    attrs = {"shape": hints, "value": fill_value, "dtype": name}
    return run_with_sizes("fill_constant", {}, attrs, "ShapeTensorList", sizes, out, device)


def zeros(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    out: Any = None,
) -> Any:
    """An array of zeros, by default float32."""
    return full(shape, 0, _or_float32(dtype), device=device, out=out)


def ones(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    out: Any = None,
) -> Any:
    """An array of ones, by default float32."""
    return full(shape, 1, _or_float32(dtype), device=device, out=out)


def empty(
    shape: ShapeLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Any:
    """An array whose elements are not set, by default float32."""
    if guarded_program() is not None:
        return zeros(shape, dtype, device=device)
    return _core.empty(_sizes.as_shape(shape), _or_float32(dtype), _devices.common((), (), device))


def arange(
    start: Any,
    /,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    out: Any = None,
) -> Any:
    """`start`, `start + step` and so on, ending before `stop`. Numbers give int64 or float32.

    >>> pl.arange(5, 0, -2)
    Tensor([5, 3, 1], dtype=int64)
    """
    bounds = {"start": 0, "end": start} if stop is None else {"start": start, "end": stop}
    bounds["step"] = step
    if Number in map(type, bounds.values()):
        if dtype is None and not any(
            type(x) is not Number and has_dtype(x) for x in bounds.values()
        ):
            kinds = [x._kind if type(x) is Number else type(x) for x in bounds.values()]
            dtype = "float32" if float in kinds else "int64"
        bounds = {name: asarray(x) if type(x) is Number else x for name, x in bounds.items()}
    inputs = {name.title(): value for name, value in bounds.items() if has_dtype(value)}
    attrs = {name: value for name, value in bounds.items() if not has_dtype(value)}
    if dtype is not None:
        attrs["dtype"] = _dtypes.name_of(dtype)
    return run_op("range", inputs, attrs, out, device)


def linspace(
    start: Any,
    stop: Any,
    /,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Any:
    """`num` evenly spaced numbers from `start` to `stop`, computed in float64. The default type is
    float32.

    >>> pl.linspace(0, 1, 3)
    Tensor([0.0, 0.5, 1.0], dtype=float32)
    """
    (count,) = _sizes.as_symbolic_shape([num])
    if type(count) is int and count < 0:
        raise ValueError(f"num is {count}; expected 0 or more")
    first, last = (asarray(x, "float64", device=device) for x in (start, stop))
    steps = arange(count, device=device)[(..., *[None] * max(first.ndim, last.ndim))]
    parts = count - 1 if endpoint else count
    values = where(steps == 0, first, steps * ((last - first) / parts) + first)
    values = where((steps == parts) & (steps > 0), last, values)
    name = _or_float32(dtype)
    return (values if "float" in name else floor(values)).astype(name)


def logspace(
    start: Any,
    stop: Any,
    /,
    num: SupportsIndex = 50,
    endpoint: bool = True,
    base: float = 10.0,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Any:
    """`base` to the power of each number of `linspace`."""
    exponents = linspace(start, stop, num, endpoint, dtype="float64", device=device)
    return (base**exponents).astype(_or_float32(dtype))


@implements(np.full_like)
def full_like(
    a: Any, /, fill_value: Any, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Any:
    """An array of one value, with the shape of `a`, and by default its type and device.

    >>> pl.full_like([1, 2], 7)
    Tensor([7, 7], dtype=int64)
    """
    model: Any = asarray(a)
    dtype = model._type_name if dtype is None else dtype
    if not isinstance(model, Variable):
        return full(
            model.shape, fill_value, dtype, device=model.device if device is None else device
        )
    value = asarray(fill_value, dtype)
    return where(model.to(device), value, value)  # Broadcasting finds the shape at run time.


@implements(np.zeros_like)
def zeros_like(
    a: Any, /, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Any:
    """An array of zeros, with the shape of `a`, and by default its type and device."""
    return full_like(a, 0, dtype, device=device)


@implements(np.ones_like)
def ones_like(
    a: Any, /, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Any:
    """An array of ones, with the shape of `a`, and by default its type and device."""
    return full_like(a, 1, dtype, device=device)


@implements(np.empty_like)
def empty_like(
    a: Any, /, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Any:
    """An array that is not filled, with the shape of `a`, and by default its type and device."""
    model: Any = asarray(a)
    if isinstance(model, Variable):
        return zeros_like(model, dtype, device=device)
    dtype = model._type_name if dtype is None else dtype
    return empty(model.shape, dtype, device=model.device if device is None else device)


def _or_float32(dtype: DTypeLike | None) -> str:
    return "float32" if dtype is None else _dtypes.name_of(dtype)
