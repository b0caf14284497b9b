"""What a layer and its functional form have in common."""

from typing import Any, TypeAlias

Sides: TypeAlias = int | tuple[int, int]


def pair(sides: Sides) -> tuple[int, ...]:
    return tuple(sides) if isinstance(sides, tuple | list) else (sides, sides)


def window_of(stride: Sides, padding: Sides, dilation: Sides, groups: int) -> dict[str, Any]:
    sides = {"stride": pair(stride), "padding": pair(padding), "dilation": pair(dilation)}
    return {**sides, "groups": groups}
