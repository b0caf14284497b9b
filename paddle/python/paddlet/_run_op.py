"""Runs an op whose attributes change from call to call, so that no plan is worth keeping."""

from typing import Any

from paddlet import _core
from paddlet._program import Program, Variable, guarded_program
from paddlet._tensor import asarray


def run_op(type: str, inputs: dict[str, Any], attrs: dict[str, Any], out: Any = None) -> Any:
    """Appends the op if a program is being built, and otherwise runs it now."""
    builders = [value._builder for value in inputs.values() if isinstance(value, Variable)]
    program = Program._around(builders[0]) if builders else guarded_program()
    if program is not None:
        if out is not None:
            raise TypeError("out= cannot be used while a program is being built or traced")
        return program.append_op(type, inputs, attrs)

    program = Program()
    tensors = {slot: asarray(value) for slot, value in inputs.items()}
    declared = {
        slot: program._builder.input(slot.lower(), tensor._type_name, tensor.shape)
        for slot, tensor in tensors.items()
    }
    result = program.append_op(type, declared, attrs)
    if out is not None:
        result = result._cast_for_destination(asarray(out)._type_name)
    prepared = _core.Executor("cpu").prepare(program._builder, [result.name])
    return prepared.run(tuple(tensors.values()), (out,))[0]
