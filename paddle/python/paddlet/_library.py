"""Calls the C++ library's layers, losses, schedules and array functions."""

from collections.abc import Mapping
from typing import Any

from paddlet import _core
from paddlet._program import plain_attributes


def call_for_all(name: str, arrays: Mapping[str, Any], /, **settings: Any) -> list[Any]:
    """`arrays` is by role, and a role with a * before it has several. None means not given."""
    pairs = [
        (role.lstrip("*"), array)
        for role, given in arrays.items()
        if given is not None
        for array in (given if role.startswith("*") else [given])
    ]
    chosen = plain_attributes({key: value for key, value in settings.items() if value is not None})
    return _core.call(name, [role for role, _ in pairs], [array for _, array in pairs], chosen)


def call(name: str, arrays: Mapping[str, Any], /, **settings: Any) -> Any:
    (result,) = call_for_all(name, arrays, **settings)
    return result
