"""Matrix products."""

from typing import Any

import numpy as np

from paddlet import _core
from paddlet._numpy_dispatch import implements
from paddlet._run_op import run_op
from paddlet._tensor import asarray


@implements(np.matmul)
def matmul(x1: Any, x2: Any, /, out: Any = None) -> Any:
    """The matrix product, which `@` gives too. Leading axes broadcast.

    >>> pl.matmul([[1, 2], [3, 4]], [1, 1])
    Tensor([3, 7], dtype=int64)
    """
    x, y = asarray(x1), asarray(x2)
    if x._type_name != y._type_name:
        common = _core.promote(x._type_name, y._type_name)
        x, y = x.astype(common, copy=False), y.astype(common, copy=False)
    return run_op("matmul_v2", {"X": x, "Y": y}, {}, out)
