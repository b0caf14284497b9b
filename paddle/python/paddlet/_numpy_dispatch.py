"""Makes NumPy's functions call Paddlet's when they are given a tensor or a variable.

NumPy does the work itself where Paddlet has no such function, or raises NotImplementedError.
"""

import inspect
from collections.abc import Callable, Collection
from typing import Any, TypeVar

import numpy as np

from paddlet import _core, _dtypes, _numpy_promotion, _trees
from paddlet._numbers import Number

_F = TypeVar("_F", bound=Callable[..., Any])

_IMPLEMENTATIONS: dict[object, Callable[..., Any]] = {}

# The keywords of a ufunc that change nothing when they have these values.
_NEUTRAL = {"where": True, "casting": "same_kind", "order": "K", "dtype": None, "subok": True}


def implements(*numpy_functions: object) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        _IMPLEMENTATIONS.update(dict.fromkeys(numpy_functions, function))
        return function

    return register


def implements_namesake(function: _F) -> _F:
    """For NumPy's function of the same name, if there is one."""
    namesake = vars(np).get(function.__name__)
    return function if namesake is None else implements(namesake)(function)


def implementation_of(numpy_function: object) -> Callable[..., Any]:
    return _IMPLEMENTATIONS[numpy_function]


def _for_numpy(arguments: Any, what: str) -> Any:
    """With NumPy's views in place of the tensors, for what Paddlet lacks."""

    def view(value: Any) -> Any:
        if isinstance(value, _core.VariableBase):
            raise TypeError(
                f"Paddlet does not support {what}, and a variable has no elements for NumPy"
            )
        if isinstance(value, _core.TensorBase) and value._device_name != "cpu":
            raise TypeError(
                f"Paddlet does not support {what}; numpy.asarray(tensor) copies the elements from "
                "the GPU for NumPy"
            )
        return np.asarray(value) if isinstance(value, _core.TensorBase) else value

    return _trees.map_leaves(view, arguments)


class NumpyDispatch:
    __slots__ = ()

    def __matmul__(self, other: Any) -> Any:
        return implementation_of(np.matmul)(self, other)

    def __rmatmul__(self, other: Any) -> Any:
        return implementation_of(np.matmul)(other, self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(map(_has_its_own_dispatch, (*inputs, *options.get("out", ())))):
            return NotImplemented
        function = _IMPLEMENTATIONS.get(ufunc) if method == "__call__" else None
        keywords = [f"{x}= in " for x in options if x != "out" and not _is_neutral(x, options[x])]
        if function is not None and not keywords and all(map(_has_known_type, inputs)):
            out = options.get("out")
            return function(*_numpy_promotion.for_ufunc(ufunc, inputs, out), out=out)
        what = f"{''.join(keywords[:1])}numpy.{ufunc.__name__}.{method}".removesuffix(".__call__")
        inputs, options = _for_numpy((inputs, options), what)
        return getattr(ufunc, method)(*inputs, **options)

    def __array_function__(
        self, func: Callable[..., Any], types: Collection[type], args: Any, kwargs: Any
    ) -> Any:
        if not all(issubclass(kind, NumpyDispatch | np.ndarray) for kind in types):
            return NotImplemented
        what = f"{func.__module__}.{func.__name__}"
        if function := _IMPLEMENTATIONS.get(func):
            try:
                bound = _bind(function, args, kwargs)
                _numpy_promotion.for_function(func, bound.arguments)
                return function(*bound.args, **bound.kwargs)
            except NotImplementedError as error:
                what += f" with these arguments ({error})"
        args, kwargs = _for_numpy((args, kwargs), what)
        return np.empty(0).__array_function__(func, (np.ndarray,), args, kwargs)


def _bind(function: Callable[..., Any], args: Any, kwargs: Any) -> inspect.BoundArguments:
    if not all(map(_has_known_type, _trees.leaves((args, kwargs)))):
        raise NotImplementedError("a type is neither bool, an integer nor a float")
    try:
        bound = inspect.signature(function).bind(*args, **kwargs)
        if (dtype := bound.arguments.get("dtype")) is not None:
            _dtypes.name_of(dtype)
    except TypeError as error:
        raise NotImplementedError(error) from None
    return bound


def _has_known_type(value: object) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.name in _dtypes.NAMES and not hasattr(value, "mask")
    return not isinstance(value, complex)


def _has_its_own_dispatch(obj: object) -> bool:
    return hasattr(obj, "__array_ufunc__") and not isinstance(
        obj, NumpyDispatch | np.ndarray | Number
    )


def _is_neutral(keyword: str, value: object) -> bool:
    return (
        keyword in _NEUTRAL
        and type(value) is type(_NEUTRAL[keyword])
        and value == _NEUTRAL[keyword]
    )
