"""Runs the ops that have attributes, which the elementwise functions do not."""

from typing import Any

from paddlet import _core
from paddlet._program import Program, Variable, guarded_program
from paddlet._tensor import Tensor, asarray


def run_op(type: str, inputs: dict[str, Any], attrs: dict[str, Any], out: Any = None) -> Any:
    """Appends the op if a program is being built, and otherwise runs it now."""
    builders = [value._builder for value in inputs.values() if isinstance(value, Variable)]
    program = Program._around(builders[0]) if builders else guarded_program()
    if program is not None:
        if out is not None:
            raise TypeError("out= cannot be used while a program is being built or traced")
        return program.append_op(type, inputs, attrs)
    tensors = {slot: asarray(value) for slot, value in inputs.items()}
    return prepare_op(type, tensors, attrs, type_of_out(out)).run(tuple(tensors.values()), (out,))[
        0
    ]


def type_of_out(out: Any) -> str | None:
    if out is None:
        return None
    return (out if isinstance(out, Tensor) else asarray(out))._type_name


def prepare_op(
    type: str, inputs: dict[str, Tensor], attrs: dict[str, Any], out_type: str | None
) -> _core.PreparedProgram:
    program = Program()
    declared = {
        slot: program._builder.input(slot.lower(), tensor._type_name, tensor.shape)
        for slot, tensor in inputs.items()
    }
    result = program.append_op(type, declared, attrs)
    if out_type is not None:
        result = result._cast_for_destination(out_type)
    executor = _core.Executor("cpu")
    executor.skip_passes(["all"])  # Folding would only turn the op into a copy.
    return executor.prepare(program._builder, [result.name])
