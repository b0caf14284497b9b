"""The op records, as `paddlet ops --json` prints them, and the functions that they ask for."""

import dataclasses
import re
from typing import Any

NOTICE = "Written by scripts/generate from the op records. Do not edit."


class RecordError(Exception):
    """A record asks for something that cannot be generated."""


@dataclasses.dataclass(frozen=True)
class Slot:
    name: str
    arity: str

    @property
    def is_list(self) -> bool:
        return self.arity.endswith("list")

    @property
    def is_optional(self) -> bool:
        return self.arity.startswith("optional")


@dataclasses.dataclass(frozen=True)
class Attr:
    name: str
    type: str
    required: bool
    doc: str
    default: Any = None
    choices: list[str] = dataclasses.field(default_factory=list)

    @property
    def is_optional(self) -> bool:
        """Whether it has no value when it is left out."""
        return not self.required and self.default is None


class Op:
    def __init__(self, record: dict[str, Any]) -> None:
        self.type: str = record["type"]
        self.doc: str = record["doc"]
        self.inputs = [Slot(**slot) for slot in record["inputs"]]
        self.outputs = [Slot(**slot) for slot in record["outputs"]]
        self.attrs = {attr["name"]: Attr(**attr) for attr in record["attrs"]}
        self.gradient: str = record["gradient"]
        self.precision: str = record["precision"]
        self.is_elementwise: bool = record["elementwise"]
        self.is_composite: bool = record["composite"]
        self.ulps: int | None = record.get("ulps")
        self.pir: list[str] = record["pir"]
        self.aliases: list[str] = record["aliases"]
        self.function = Function(self, record["api"]) if "api" in record else None


class Function:
    """An op's function. Its parameters are the required inputs, and then some attributes."""

    def __init__(self, op: Op, api: dict[str, Any]) -> None:
        self.op = op
        self.module, _, self.name = api["name"].rpartition(".")
        self.aliases: list[str] = api["aliases"]
        self.cpp_name: str = api["cpp_name"] or self.name.title().replace("_", "")
        # Its operands are X or scalar_x, and Y or scalar_y.
        self.is_binary = [slot.name for slot in op.inputs] == ["X", "Y"] and "scalar_x" in op.attrs
        self.inputs = [slot for slot in op.inputs if self.is_binary or not slot.is_optional]
        self.outputs = [slot for slot in op.outputs if not slot.is_optional]
        self._require(
            all(name in op.attrs for name in api["attrs"]),
            f"has the parameters {api['attrs']}; expected some of the attributes {list(op.attrs)}",
        )
        self.attrs = [op.attrs[name] for name in api["attrs"]]
        self._check()

    @property
    def is_unary(self) -> bool:
        return self.inputs == [Slot("X", "one")]

    @property
    def has_one_result(self) -> bool:
        return len(self.outputs) == 1 and not self.outputs[0].is_list

    @property
    def is_ufunc(self) -> bool:
        is_plain = self.op.is_elementwise and not self.attrs and self.has_one_result
        return is_plain and (self.is_unary or self.is_binary)

    def parameter(self, slot: Slot) -> str:
        """The name of an input's parameter."""
        if slot == Slot("X", "list"):
            return "arrays"
        return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", slot.name).lower()

    def summary(self, names: dict[str, str]) -> str:
        """The op's help, with `names` in place of slots."""
        text = re.sub(r"\b[A-Z]\w*", lambda word: names.get(word[0], word[0]), self.op.doc)
        return f"{text} Within {self.op.ulps} ULP." if self.op.ulps else text

    def _check(self) -> None:
        missing = [a.name for a in self.op.attrs.values() if a.required and a not in self.attrs]
        self._require(not missing, f"has no parameter for the required attributes {missing}")
        have_defaults = [not attr.required for attr in self.attrs]
        self._require(
            have_defaults == sorted(have_defaults), "has a required parameter after an optional one"
        )
        self._require(
            all(attr.type != "block" for attr in self.attrs), "cannot take a block as a parameter"
        )
        self._require(not (self.is_binary and self.attrs), "cannot take attributes and numbers")
        self._require(
            len(self.outputs) == 1 or not any(slot.is_list for slot in self.outputs),
            "cannot return a list beside other outputs",
        )

    def _require(self, holds: bool, problem: str) -> None:
        if not holds:
            raise RecordError(f"{self.op.type}: the function {self.name} {problem}")
