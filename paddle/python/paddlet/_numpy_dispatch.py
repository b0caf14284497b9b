"""Makes NumPy's functions call Paddlet's when they are given a tensor or a variable."""

import inspect
from collections.abc import Callable, Collection
from typing import Any, NoReturn, TypeVar

import numpy as np

from paddlet import _numpy_promotion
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


def _refuse(what: str) -> NoReturn:
    raise TypeError(
        f"Paddlet does not support {what}; numpy.asarray(tensor) gives NumPy the elements"
    )


class NumpyDispatch:
    __slots__ = ()

    def __matmul__(self, other: Any) -> Any:
        return implementation_of(np.matmul)(self, other)

    def __rmatmul__(self, other: Any) -> Any:
        return implementation_of(np.matmul)(other, self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(map(_has_its_own_dispatch, (*inputs, *options.get("out", ())))):
            return NotImplemented
        function = _IMPLEMENTATIONS.get(ufunc)
        if function is None or method != "__call__":
            _refuse(f"numpy.{ufunc.__name__}" + ("" if method == "__call__" else f".{method}"))
        out = options.pop("out", None)
        for name, value in options.items():
            if name not in _NEUTRAL or not _is_neutral(value, _NEUTRAL[name]):
                _refuse(f"{name}= in numpy.{ufunc.__name__}")
        return function(*_numpy_promotion.for_ufunc(ufunc, inputs, out), out=out)

    def __array_function__(
        self, func: Callable[..., Any], types: Collection[type], args: Any, kwargs: Any
    ) -> Any:
        if not all(issubclass(kind, NumpyDispatch | np.ndarray) for kind in types):
            return NotImplemented
        name = f"{func.__module__}.{func.__name__}"
        function = _IMPLEMENTATIONS.get(func)
        if function is None:
            _refuse(name)
        try:
            bound = inspect.signature(function).bind(*args, **kwargs)
        except TypeError as error:
            _refuse(f"{name} with these arguments ({error})")
        _numpy_promotion.for_function(func, bound.arguments)
        return function(*bound.args, **bound.kwargs)


def _has_its_own_dispatch(obj: object) -> bool:
    return hasattr(obj, "__array_ufunc__") and not isinstance(
        obj, NumpyDispatch | np.ndarray | Number
    )


def _is_neutral(value: object, neutral: object) -> bool:
    return type(value) is type(neutral) and value == neutral
