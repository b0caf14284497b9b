"""Where tensors live and programs run."""

import dataclasses
import functools
import operator
from typing import Any, TypeAlias

from paddlet import _core


@dataclasses.dataclass(frozen=True)
class CPUPlace:
    """The CPU, whose name is "cpu"."""

    __module__ = "paddlet"

    def __str__(self) -> str:
        return "cpu"


@dataclasses.dataclass(frozen=True)
class CUDAPlace:
    """An NVIDIA GPU, whose name is "cuda:N". The first is also "cuda"."""

    __module__ = "paddlet"

    index: int = 0

    def __post_init__(self) -> None:
        if operator.index(self.index) < 0:
            raise ValueError(f"the device's index is {self.index}; expected 0 or more")

    def __str__(self) -> str:
        return f"cuda:{operator.index(self.index)}"


Place: TypeAlias = CPUPlace | CUDAPlace
DeviceLike: TypeAlias = Place | str
_DEVICE_TYPES = (str, CPUPlace, CUDAPlace)


def name_of(device: DeviceLike) -> str:
    """The one spelling that the extension uses."""
    if not isinstance(device, _DEVICE_TYPES):
        raise TypeError(
            f'the device is {device!r}; expected a CPUPlace, a CUDAPlace, "cpu" or "cuda:N"'
        )
    return _parse(str(device))


_parse = functools.lru_cache(maxsize=64)(_core.parse_place)


@functools.cache
def place_of(name: str) -> Place:
    return CPUPlace() if name == "cpu" else CUDAPlace(int(name.removeprefix("cuda:")))


def common(arrays: tuple[Any, ...], outs: tuple[Any, ...], device: DeviceLike | None = None) -> str:
    """The device of a call's arrays, which must be `device` if that is given."""
    return _core.common_place(arrays, outs, None if device is None else name_of(device))


def devices() -> list[Place]:
    """The CPU, then each GPU that can be used. `paddlet devices` says why there is none.

    >>> pl.devices()[0]
    CPUPlace()
    """
    return [place_of(name) for name in _core.available_places()]


def synchronize(device: DeviceLike) -> None:
    """Waits for the work given to a device. Only a stopwatch needs this: reading a value waits."""
    _core.wait(name_of(device))
