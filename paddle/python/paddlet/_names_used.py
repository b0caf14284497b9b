"""Reads a function's bytecode for the names through which it can reach other objects."""

import dataclasses
import dis
import functools
import types

ITEMS = "[]"  # Among the names that are stored to, it stands for any container's items.

_MUTATORS = {
    *("append", "appendleft", "extend", "insert", "pop", "popleft", "popitem", "remove", "clear"),
    *("update", "setdefault", "reverse", "sort"),
}
_COUNTING = {
    *("LOAD_CONST", "LOAD_COMMON_CONSTANT", "LOAD_SMALL_INT"),
    *("COPY", "SWAP", "BINARY_OP", "BINARY_SUBSCR"),
    *("DUP_TOP_TWO", "ROT_TWO", "ROT_THREE", "INPLACE_ADD"),  # Python 3.10's.
}


@dataclasses.dataclass
class Names:
    globals: set[str] = dataclasses.field(default_factory=set)
    cells: set[str] = dataclasses.field(default_factory=set)
    attributes: set[str] = dataclasses.field(default_factory=set)
    stored: set[str] = dataclasses.field(default_factory=set)  # "name", ".attribute" or ITEMS.
    tallies: set[str] = dataclasses.field(default_factory=set)  # Only counted up, or appended to.
    imports: set[str] = dataclasses.field(default_factory=set)


@functools.lru_cache(maxsize=4096)
def names_used(code: types.CodeType) -> Names:
    """Those of inner functions too."""
    names = Names()
    instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    position = 0
    while position < len(instructions):
        if length := _tally_at(instructions, position):
            names.tallies.add(instructions[position].argval)
            if instructions[position + 1].argval == "append":
                names.attributes.add("append")  # The object may not be a list.
            position += length
            continue
        opname, name = instructions[position].opname, instructions[position].argval
        position += 1
        is_attribute = opname.endswith(("_ATTR", "LOAD_METHOD", "IMPORT_FROM"))
        if opname.startswith(("STORE", "DELETE")):
            is_item = opname.endswith(("_SUBSCR", "_SLICE"))
            names.stored.add(ITEMS if is_item else f".{name}" if is_attribute else str(name))
        elif is_attribute and name in _MUTATORS:
            names.stored.add(ITEMS)
        if opname.endswith(("_GLOBAL", "LOAD_NAME")):
            names.globals.add(name)
        elif opname.endswith("DEREF"):
            names.cells.add(name)
        elif is_attribute:
            names.attributes.add(name)
        elif opname == "IMPORT_NAME":
            names.imports.add(name)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            for field, found in vars(names_used(constant)).items():
                getattr(names, field).update(found)
    return names


def _tally_at(instructions: list[dis.Instruction], start: int) -> int:
    """The length of `name += 1`, `name[0] += 1` or `name.append`, if one starts there."""
    load, following = instructions[start], instructions[start + 1 : start + 12]
    if load.opname not in ("LOAD_GLOBAL", "LOAD_DEREF") or not following:
        return 0
    if following[0].opname in ("LOAD_METHOD", "LOAD_ATTR") and following[0].argval == "append":
        return 2
    adds = False
    for length, each in enumerate(following, 2):
        stores_back = (each.opname, each.argval) == (
            load.opname.replace("LOAD", "STORE"),
            load.argval,
        )
        if stores_back or each.opname == "STORE_SUBSCR":
            return length if adds else 0
        if each.opname not in _COUNTING:
            break
        adds |= each.opname == "INPLACE_ADD" or each.argrepr == "+="
    return 0
