"""Casts the operands of NumPy's own functions, so that they give the types that NumPy would."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from paddlet import _core, _dtypes
from paddlet._numbers import Number

# They take any types, and only ask what is zero.
_LOGICAL = (np.logical_and, np.logical_or, np.logical_xor, np.logical_not)

# The parameters that are promoted together.
_OPERANDS: dict[object, tuple[str, ...]] = {
    np.where: ("x", "y"),
    np.clip: ("a", "a_min", "a_max", "min", "max"),
    np.append: ("arr", "values"),
    np.diff: ("a", "prepend", "append"),
    np.searchsorted: ("a", "v"),
    np.isin: ("element", "test_elements"),
    np.average: ("a", "weights"),
    **dict.fromkeys([np.dot, np.inner, np.outer, np.tensordot, np.kron, np.cross], ("a", "b")),
    **dict.fromkeys([np.isclose, np.allclose, np.array_equal], ("a", "b")),
}

# Their first parameter is several arrays.
_JOINING = (np.concatenate, np.stack, np.vstack, np.hstack, np.column_stack)

# NumPy gives float64 for integers, where Paddlet's own give float32.
_AVERAGING = (
    *(np.var, np.std, np.median, np.quantile, np.percentile, np.average, np.nanmean),
    *(np.linalg.norm, np.linalg.vector_norm, np.linalg.matrix_norm),
)


def _as_operand(value: Any) -> Any:
    is_ready = type(value) in (bool, int, float, Number) or isinstance(value, _core.VariableBase)
    return value if is_ready else _core.as_tensor(value, True)


def _as_array(value: Any) -> Any:
    """For the functions to which a Python number has 64 bits."""
    return _core.as_tensor(value, True) if type(value) in (bool, int, float) else value


def _type_of(operand: Any) -> Any:
    """A dtype, or for a Python int or float, which takes its partner's type, its class."""
    kind = operand._kind if type(operand) is Number else type(operand)
    return np.dtype(bool) if kind is bool else kind if kind in (int, float) else operand.dtype


def _cast(operand: Any, dtype: np.dtype[Any]) -> Any:
    if type(operand) in (bool, int, float, Number) or operand.dtype == dtype:
        return operand
    return _core.cast(operand, _dtypes.name_of(dtype), None)


def _lacks_dtype(types: Sequence[Any]) -> bool:
    """Without ml_dtypes, NumPy has no rule for bfloat16."""
    return any(isinstance(each, str) for each in types)


def for_ufunc(ufunc: np.ufunc, inputs: Sequence[Any], out: tuple[Any, ...] | None) -> Sequence[Any]:
    operands = list(map(_as_operand, inputs))
    types = list(map(_type_of, operands))
    if ufunc in _LOGICAL or _lacks_dtype(types):
        return operands
    # This also refuses an `out` that NumPy would.
    outs = [getattr(each, "dtype", None) for each in out or (None,) * ufunc.nout]
    resolved = ufunc.resolve_dtypes(
        (*types, *(x if isinstance(x, np.dtype) else None for x in outs))
    )
    if ufunc is np.reciprocal and resolved[0].kind in "iu":
        raise TypeError(
            "numpy.reciprocal truncates for integers, and Paddlet's does not; use 1 / x"
        )
    return list(map(_cast, operands, resolved))


def for_function(function: Callable[..., Any], arguments: dict[str, Any]) -> None:
    """Changes the arguments, which are by the names of Paddlet's parameters."""
    if function in (np.sum, np.prod, np.mean, np.cumsum) and arguments.get("dtype") is None:
        # NumPy works in the type of `out`.
        wanted = getattr(arguments.get("out"), "dtype", None)
        if wanted == np.float64:
            arguments["dtype"] = wanted
    if function is np.mean:
        if arguments.get("dtype") is None and "float" not in _as_operand(arguments["a"])._type_name:
            arguments["dtype"] = "float64"
    elif function in _JOINING or function is np.einsum:
        name = "operands" if function is np.einsum else next(iter(arguments))
        arguments[name] = _promoted(list(map(_as_array, arguments.get(name, ()))))
    elif function in _OPERANDS:
        names = [name for name in _OPERANDS[function] if arguments.get(name) is not None]
        values = [arguments[name] for name in names]
        if function not in (np.where, np.clip, np.isclose, np.allclose):
            values = list(map(_as_array, values))
        arguments.update(zip(names, _promoted(values), strict=True))
    if function in _AVERAGING:
        name = next(iter(arguments))
        if "float" not in (first := _as_operand(arguments[name]))._type_name:
            arguments[name] = first.astype("float64")


def _promoted(values: Sequence[Any]) -> list[Any]:
    operands = list(map(_as_operand, values))
    types = list(map(_type_of, operands))
    if not types or _lacks_dtype(types):
        return operands
    dtype = np.result_type(*(each() if isinstance(each, type) else each for each in types))
    if not any(hasattr(each, "dtype") for each in operands):
        return [
            each._as_array(dtype.name) if type(each) is Number else dtype.type(each)
            for each in operands
        ]
    return [_cast(each, dtype) for each in operands]
