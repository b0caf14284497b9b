"""An op as PaddlePaddle's unit tests describe one, on its way to being a program."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from paddlet import _core
from paddlet._program import plain_attributes
from paddlet._tensor import Tensor, asarray

# How PaddlePaddle's files number the types: float16, float32, bfloat16, and float64.
_NARROW_FLOAT_CODES, _FLOAT64_CODE = (4, 5, 22), 6


def as_tensor(value: Any) -> Tensor:
    tensor = asarray(value)
    if tensor._type_name != "uint16":
        return tensor
    halves = _core.empty(tensor.shape, "bfloat16", "cpu")
    halves._bits()[...] = tensor
    return halves


def as_numbers(tensor: Tensor) -> npt.NDArray[Any]:
    return (tensor.astype("float64") if "float" in tensor._type_name else tensor).numpy()


def _variables(slot: str, value: Any) -> list[tuple[str, Any]]:
    is_named = isinstance(value, list) and all(isinstance(each, tuple) for each in value)
    return list(value) if is_named else [(slot, value)]


def _widened(attrs: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _FLOAT64_CODE if name.endswith("dtype") and value in _NARROW_FLOAT_CODES else value
        for name, value in attrs.items()
    }


class SavedOp:
    def __init__(
        self,
        type: str,
        inputs: Mapping[str, Any],
        attrs: Mapping[str, Any],
        outputs: Mapping[str, Any],
        *,
        in_float64: bool,
    ) -> None:
        self._type, self._in_float64 = type, in_float64
        given = plain_attributes({name: x for name, x in attrs.items() if x is not None})
        self._attrs = _widened(given) if in_float64 else given
        self.feed: dict[str, Tensor] = {}
        self.expected: dict[str, Tensor] = {}
        self.inputs = self._declare(inputs, self.feed)
        self.outputs = self._declare(outputs, self.expected)
        self.feed = {f"{name}.lod": asarray([], "int64") for name in self.feed} | self.feed
        self.feed["paddlet.random_step"] = asarray(0)

    def _declare(self, slots: Mapping[str, Any], values: dict[str, Tensor]) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for slot, given in slots.items():
            for name, value in _variables(slot, given) if given is not None else []:
                array, levels = value if isinstance(value, tuple) else (value, [])
                tensor = as_tensor(array)
                # An output may have its input's name, as if it were written in place.
                name += "'" if values is self.expected and name in self.feed else ""
                names.setdefault(slot, []).append(name)
                is_widened = self._in_float64 and "float" in tensor._type_name
                values[name] = tensor.astype("float64") if is_widened else tensor
                if len(levels) > 0:
                    values[f"{name}.lod"] = asarray(np.cumsum([0, *levels[-1]]), "int64")
        return names

    def input_names(self, given: Iterable[str]) -> list[str]:
        """Each may be a slot or a variable."""
        return _names(given, self.inputs, "input")

    def output_names(self, given: Iterable[str]) -> list[str]:
        return _names(given, self.outputs, "output")

    def programs(self, fetched: list[str]) -> tuple[_core.Builder, _core.Builder]:
        """With the inputs' sizes declared, and with them unknown."""

        def declarations(
            slots: dict[str, list[str]], values: dict[str, Tensor], *, is_sized: bool
        ) -> dict[str, list[Any]]:
            def declared(name: str) -> tuple[Any, ...]:
                x, offsets = values[name], values.get(f"{name}.lod")
                has_lod = offsets is not None and offsets.size > 0
                # A vector of integers may be a shape, whose length is a rank.
                is_known = is_sized or (x.ndim == 1 and "int" in x._type_name)
                return name, x._type_name, x.shape if is_known else [-1] * x.ndim, has_lod

            return {slot: list(map(declared, names)) for slot, names in slots.items()}

        outputs = declarations(self.outputs, self.expected, is_sized=True)
        declared, unknown = (
            _core.import_op(
                self._type,
                declarations(self.inputs, self.feed, is_sized=is_sized),
                outputs,
                self._attrs,
                fetched,
            )
            for is_sized in (True, False)
        )
        checked = [name for name in declared.outputs if name in self.expected]
        return _core.with_outputs(declared, checked), _core.with_outputs(unknown, checked)


def _names(given: Iterable[str], slots: dict[str, list[str]], role: str) -> list[str]:
    known = [name for names in slots.values() for name in names]
    found = [name for each in given for name in slots.get(each, [each])]
    for name in found:
        if name not in known:
            raise ValueError(f"the test has no {role} {name!r}{_core.suggest(name, known)}")
    return found
