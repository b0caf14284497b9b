"""Makes Python functions, with NumPy's signatures, of the extension's elementwise ones."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias, overload

import numpy as np
import numpy.typing as npt

from paddlet import _core
from paddlet._numpy_dispatch import implements_namesake
from paddlet._tensor import Tensor
from paddlet._variable import Variable


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


Number: TypeAlias = bool | int | float
Array: TypeAlias = Tensor | npt.NDArray[Any] | np.generic | Sequence[Any] | SupportsDLPack
Operand: TypeAlias = Array | Number


class UnaryFunction(Protocol):
    @overload
    def __call__(self, x: Variable, /) -> Variable: ...
    @overload
    def __call__(self, x: Array, /, out: None = None) -> Tensor: ...
    @overload
    def __call__(self, x: Operand, /, out: Array | None = None) -> Any: ...


class BinaryFunction(Protocol):
    @overload
    def __call__(self, x1: Variable, x2: Variable | Operand, /) -> Variable: ...
    @overload
    def __call__(self, x1: Operand, x2: Variable, /) -> Variable: ...
    @overload
    def __call__(self, x1: Array, x2: Operand, /, out: None = None) -> Tensor: ...
    @overload
    def __call__(self, x1: Operand, x2: Array, /, out: None = None) -> Tensor: ...
    @overload
    def __call__(self, x1: Operand, x2: Operand, /, out: Array | None = None) -> Any: ...


def unary(name: str, doc: str, module: str = "") -> UnaryFunction:
    native = _core.Function(f"{module}.{name}" if module else name)

    def function(x: Any, /, out: Any = None) -> Any:
        return native(x, out)

    return _publish(native, function, name, doc, module)


def binary(name: str, doc: str, module: str = "") -> BinaryFunction:
    native = _core.Function(f"{module}.{name}" if module else name)

    def function(x1: Any, x2: Any, /, out: Any = None) -> Any:
        return native(x1, x2, out)

    return _publish(native, function, name, doc, module)


def _publish(
    native: _core.Function, function: Callable[..., Any], name: str, doc: str, module: str
) -> Callable[..., Any]:
    function.__name__ = function.__qualname__ = name
    function.__module__ = f"paddlet.{module}" if module else "paddlet"
    function.__doc__ = inspect.cleandoc(doc)
    shortcut = native.shortcut(function)
    return shortcut if module else implements_namesake(shortcut)
