"""Products of vectors, matrices and tensors."""

import math
from typing import Any, SupportsIndex

import numpy as np

from paddlet import _sizes
from paddlet._elementwise import positive
from paddlet._manipulation import moveaxis, ravel
from paddlet._numpy_dispatch import implements
from paddlet._operands import axes_in, promoted
from paddlet._ops import not_equal
from paddlet._run_op import run_op
from paddlet._tensor import asarray


def _factors(*arrays: Any) -> list[Any]:
    return promoted(map(asarray, arrays))


@implements(np.matmul)
def matmul(x1: Any, x2: Any, /, out: Any = None) -> Any:
    """The matrix product, which `@` gives too. Leading axes broadcast.

    >>> pl.matmul([[1, 2], [3, 4]], [1, 1])
    Tensor([3, 7], dtype=int64)
    """
    x, y = _factors(x1, x2)
    if x._type_name == "bool":
        return not_equal(matmul(x.astype("int64"), y), 0, out)
    return run_op("matmul_v2", {"X": x, "Y": y}, {}, out)


@implements(np.tensordot)
def tensordot(a: Any, b: Any, /, axes: Any = 2) -> Any:
    """Sums products over so many last axes of `a` and first of `b`, or over two lists of axes."""
    x, y = _factors(a, b)
    listed = axes if isinstance(axes, list | tuple) else (range(-axes, 0), range(axes))
    left, right = axes_in(listed[0], x.ndim), axes_in(listed[1], y.ndim)
    if len(left) != len(right):
        raise ValueError(f"axes is {axes}; expected as many of one array's as of the other's")
    count = len(left)
    x, y = moveaxis(x, left, range(-count, 0)), moveaxis(y, right, range(count))
    rows, inner, columns = x.shape[: x.ndim - count], y.shape[:count], y.shape[count:]
    if _sizes.are_known_to_differ(x.shape[len(rows) :], inner):
        raise ValueError(f"the axes to sum over have the sizes {x.shape[len(rows) :]} and {inner}")
    depth = math.prod(inner)
    product = matmul(x.reshape(math.prod(rows), depth), y.reshape(depth, math.prod(columns)))
    return product.reshape((*rows, *columns))


@implements(np.dot)
def dot(a: Any, b: Any, /) -> Any:
    """Sums products over the last axis of `a` and the last but one of `b`, or its only one."""
    x, y = _factors(a, b)
    if 0 in (x.ndim, y.ndim):
        return x * y
    return matmul(x, y) if y.ndim <= 2 else tensordot(x, y, (-1, -2))


@implements(np.inner)
def inner(a: Any, b: Any, /) -> Any:
    """Sums products over the last axis of each."""
    x, y = _factors(a, b)
    return x * y if 0 in (x.ndim, y.ndim) else tensordot(x, y, (-1, -1))


@implements(np.outer)
def outer(a: Any, b: Any, /) -> Any:
    """A matrix of each element of `a` times each of `b`."""
    return ravel(a)[:, None] * ravel(b)


@implements(np.vecdot, np.linalg.vecdot)
def vecdot(x1: Any, x2: Any, /, out: Any = None, *, axis: SupportsIndex = -1) -> Any:
    """The dot products of the vectors along an axis. The other axes broadcast."""
    x, y = (moveaxis(each, axis, -1) for each in _factors(x1, x2))
    products = matmul(x[..., None, :], y[..., None])[..., 0, 0]
    return products if out is None else positive(products, out)


@implements(np.cross)
def cross(a: Any, b: Any, /, *, axis: SupportsIndex = -1) -> Any:
    """The cross products of the vectors of three along an axis. The other axes broadcast."""
    x, y = (moveaxis(each, axis, -1) for each in _factors(a, b))
    if 2 in _sizes.hints([x.shape[-1], y.shape[-1]]):
        raise NotImplementedError("the vectors have two elements; expected three")
    x, y = (each.reshape((*each.shape[:-1], 3)) for each in (x, y))
    after, before = [1, 2, 0], [2, 0, 1]
    return moveaxis(x[..., after] * y[..., before] - x[..., before] * y[..., after], -1, axis)


@implements(np.kron)
def kron(a: Any, b: Any, /) -> Any:
    """A copy of `b` for each element of `a`, times it."""
    x, y = _factors(a, b)
    return run_op("kron", {"X": x, "Y": y})


@implements(np.einsum)
def einsum(subscripts: str, /, *operands: Any, optimize: Any = False) -> Any:
    """Sums of products in Einstein's notation. Operands are joined in pairs, from the left.

    >>> pl.einsum("ij,j->i", [[1, 2], [3, 4]], [1, 1])
    Tensor([3, 7], dtype=int64)
    """
    if not isinstance(subscripts, str):
        raise NotImplementedError("the subscripts must be a string")
    return run_op("einsum", {"Operands": _factors(*operands)}, {"equation": subscripts})
