"""Arguments and results, which may be tuples, lists and dicts of arrays."""

import copy
from collections.abc import Callable
from typing import Any

from paddlet._numbers import Number


def is_array(value: object) -> bool:
    if isinstance(value, list):
        return bool(value) and all(
            isinstance(item, int | float) or (isinstance(item, list) and is_array(item))
            for item in value
        )
    return (
        type(value) is not Number
        and not isinstance(value, type)
        and (hasattr(value, "__array__") or hasattr(value, "__dlpack__"))
    )


def map_leaves(
    function: Callable[[Any], Any], tree: Any, is_leaf: Callable[[Any], bool] = lambda _: False
) -> Any:
    """Rebuilds tuples, lists and dicts around the function's results."""
    if isinstance(tree, dict):
        mapped = copy.copy(tree)  # Of its own kind, such as a defaultdict.
        for key, value in tree.items():
            mapped[key] = map_leaves(function, value, is_leaf)
        return mapped
    if not isinstance(tree, tuple | list) or is_leaf(tree):
        return function(tree)
    items = [map_leaves(function, item, is_leaf) for item in tree]
    return getattr(tree, "_make", type(tree))(items)


def leaves(tree: Any) -> list[Any]:
    found: list[Any] = []
    map_leaves(found.append, tree)
    return found


def compares_by_identity(obj: object) -> bool:
    equal: object = type(obj).__eq__
    return equal is object.__eq__
