"""What the array API standard lets a library ask about Paddlet."""

from typing import Any

from paddlet import _devices, _dtypes
from paddlet._devices import CPUPlace, DeviceLike, Place
from paddlet._type_functions import isdtype


class NamespaceInfo:
    """The answers are the same for every device."""

    def capabilities(self) -> dict[str, bool | int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 16}

    def default_device(self) -> Place:
        return CPUPlace()

    def devices(self) -> list[Place]:
        return _devices.devices()

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, Any]:
        names = {"real floating": "float32", "integral": "int64", "indexing": "int64"}
        return {kind: _dtypes.dtype_of(name) for kind, name in names.items()}

    def dtypes(self, *, device: DeviceLike | None = None, kind: Any = None) -> dict[str, Any]:
        """Those that the standard has, which leaves out the 16-bit floats."""
        names = [name for name in _dtypes.NAMES if not name.endswith("float16")]
        return {x: _dtypes.dtype_of(x) for x in names if kind is None or isdtype(x, kind)}
