"""The Python package's functions, and the imports and `__all__` of the modules that offer them.

The text is laid out as ruff would lay it out.
"""

import ast
import json
import pathlib
import re
import textwrap

from records import NOTICE, Attr, Function, RecordError

PACKAGE = "paddle/python/paddlet"
DOCSTRINGS = "paddle/python/docstrings.md"
WIDTH = 100

# The files that offer each module's functions.
PUBLIC = {"": ["__init__.py"], "nn": ["nn/__init__.py", "nn/functional.py"]}

# What a module imports from these, it offers too.
OFFERED = {"paddlet._nn_ops", "paddlet.nn", "paddlet.nn.functional", "paddlet.nn._losses"}

# NumPy's forms of these do more than the op, such as promoting types.
BY_HAND = {"concat", "stack", "unstack", "flip"}

TYPES = {
    "bool": "bool",
    "int": "int",
    "float": "float",
    "scalar": "float",
    "string": "str",
    "dtype": "DTypeLike",
    "ints": "ShapeLike",
    "floats": "Sequence[float]",
    "strings": "Sequence[str]",
}
CONVERSIONS = {"ints": "as_shape", "dtype": "name_of"}

# What generated code may use, in groups of imports.
IMPORTS = [
    {"collections.abc": ["Iterable", "Sequence"], "typing": ["Any"]},
    {
        "paddlet._dtypes": ["DTypeLike", "name_of"],
        "paddlet._numpy_dispatch": ["implements_namesake"],
        "paddlet._run_op": ["as_list_operand", "run_op"],
        "paddlet._sizes": ["ShapeLike", "as_shape"],
        "paddlet._ufuncs": ["binary", "unary"],
    },
]


def files(functions: list[Function], root: pathlib.Path) -> dict[str, str]:
    additions = docstring_additions(root, functions)
    written = {}
    for module in sorted({function.module for function in functions}):
        own = [each for each in functions if each.module == module and each.name not in BY_HAND]
        private = f"_{module}_ops" if module else "_ops"
        if module not in PUBLIC:
            raise RecordError(f"{own[0].op.type}: the package has no module {module}")
        written[f"{PACKAGE}/{private}.py"] = private_module(own, additions)
        for public in (f"{PACKAGE}/{path}" for path in PUBLIC[module]):
            written[public] = with_exports((root / public).read_text(), private, own)
    return written


def qualified_name(function: Function) -> str:
    return f"{function.module}.{function.name}".lstrip(".")


def docstring_additions(root: pathlib.Path, functions: list[Function]) -> dict[str, str]:
    parts = re.split(r"^## (.*)$", (root / DOCSTRINGS).read_text(), flags=re.MULTILINE)
    additions = dict(zip(parts[1::2], map(str.strip, parts[2::2]), strict=True))
    for name in additions.keys() - map(qualified_name, functions):
        raise RecordError(f"{DOCSTRINGS} has a section on {name}, but no op has that function")
    return additions


def private_module(functions: list[Function], additions: dict[str, str]) -> str:
    docs = {each: docstring(each, additions.get(qualified_name(each))) for each in functions}
    ufuncs = "\n".join(ufunc(each, docs[each]) for each in functions if each.is_ufunc)
    others = [definition(each, docs[each]) for each in functions if not each.is_ufunc]
    code = "\n\n\n".join(filter(None, [ufuncs, *others]))
    gap = "\n\n" if ufuncs else "\n\n\n"
    header = f'"""The functions that are one op each.\n\n{NOTICE}\n"""'
    return f"{header}\n\n{imports(code)}{gap}{code}\n"


def imports(code: str) -> str:
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    groups = [
        [
            import_statement(module, [name for name in names if name in used])
            for module, names in group.items()
            if used.intersection(names)
        ]
        for group in IMPORTS
    ]
    return "\n\n".join("\n".join(group) for group in groups if group)


def import_statement(module: str, names: list[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    return line if len(line) <= WIDTH else exploded(f"from {module} import (", names, ")")


def docstring(function: Function, addition: str | None) -> str:
    if function.is_binary:
        names = {"X": "x1", "Y": "x2"}
    else:
        names = {slot.name: function.parameter(slot) for slot in function.inputs}
    paragraphs = [filled(function.summary(names))]
    if function.attrs:
        paragraphs.append("\n".join(filled(f"{a.name}: {a.doc}", "    ") for a in function.attrs))
    text = "\n\n".join(filter(None, [*paragraphs, addition])).replace("\\", "\\\\")
    if "\n" not in text:
        return f'"""{text}"""'
    return textwrap.indent(f'"""{text}\n"""', "    ").lstrip()


def filled(text: str, indent: str = "") -> str:
    return textwrap.fill(text, WIDTH - len('    """""",'), subsequent_indent=indent)


def ufunc(function: Function, doc: str) -> str:
    maker = "binary" if function.is_binary else "unary"
    head = " = ".join([function.name, *function.aliases, f"{maker}("])
    arguments = [json.dumps(function.name), doc]
    if function.module:
        arguments.append(json.dumps(function.module))
    return bracketed(head, arguments, ")")


def definition(function: Function, doc: str) -> str:
    parameters = [
        f"{function.parameter(slot)}: {'Iterable[Any]' if slot.is_list else 'Any'}"
        for slot in function.inputs
    ]
    parameters += map(attribute_parameter, function.attrs)
    if function.has_one_result:
        parameters += ["*", "out: Any = None"]
    result = "Any" if function.has_one_result else "tuple[Any, ...]"
    lines = [] if function.module else ["@implements_namesake"]
    lines += [bracketed(f"def {function.name}(", parameters, f") -> {result}:"), f"    {doc}"]
    text = "\n".join(lines + statements(function))
    aliases = " = ".join([*function.aliases, function.name])
    return f"{text}\n\n\n{aliases}" if function.aliases else text


def attribute_parameter(attr: Attr) -> str:
    declared = f"{attr.name}: {TYPES[attr.type]}"
    if attr.required:
        return declared
    if attr.is_optional:
        return f"{declared} | None = None"
    value = tuple(attr.default) if isinstance(attr.default, list) else attr.default
    return f"{declared} = " + repr(value).replace("'", '"')


def statements(function: Function) -> list[str]:
    inputs = []
    for slot in function.inputs:
        name = function.parameter(slot)
        inputs.append(f'"{slot.name}": ' + (f"as_list_operand({name})" if slot.is_list else name))
    attrs = [f'"{a.name}": {converted(a)}' for a in function.attrs if not a.is_optional]
    lines = [
        bracketed("inputs: dict[str, Any] = {", inputs, "}", "    "),
        bracketed("attrs: dict[str, Any] = {", attrs, "}", "    "),
    ]
    for attr in function.attrs:
        if attr.is_optional:
            lines.append(f"    if {attr.name} is not None:")
            lines.append(f'        attrs["{attr.name}"] = {converted(attr)}')
    call = f'run_op("{function.op.type}", inputs, attrs'
    if function.has_one_result:
        return [*lines, f"    return {call}, out)"]
    slots = json.dumps([slot.name for slot in function.outputs])
    first = "[0]" if function.outputs[0].is_list else ""
    return [*lines, f"    return tuple({call}, outputs={slots}){first})"]


def converted(attr: Attr) -> str:
    return f"{CONVERSIONS[attr.type]}({attr.name})" if attr.type in CONVERSIONS else attr.name


def bracketed(head: str, items: list[str], tail: str, indent: str = "") -> str:
    line = f"{indent}{head}{', '.join(items)}{tail}"
    return line if len(line) <= WIDTH and "\n" not in line else exploded(head, items, tail, indent)


def exploded(head: str, items: list[str], tail: str, indent: str = "") -> str:
    return "\n".join([indent + head, *(f"{indent}    {item}," for item in items), indent + tail])


def with_exports(source: str, private: str, functions: list[Function]) -> str:
    """A public module's text, with its import of `private` and its `__all__` brought up to date."""
    names = [name for function in functions for name in (function.name, *function.aliases)]
    statement = import_statement(f"paddlet.{private}", sorted(names, key=ruff_order))
    source = replaced(source, rf"^from paddlet\.{private} import (\([^)]*\)|.*)", statement)
    public = public_names(source, is_package=not functions[0].module)
    for name in names:
        if public.count(name) > 1:
            raise RecordError(f"the package would have two functions named {name}")
    exported = [json.dumps(name) for name in sorted(public, key=ruff_order)]
    return replaced(source, r"^__all__ = \[[^\]]*\]", exploded("__all__ = [", exported, "]"))


def replaced(source: str, pattern: str, text: str) -> str:
    result, count = re.subn(pattern, text, source, flags=re.MULTILINE)
    if count != 1:
        raise RecordError(f"a public module has {count} statements like {pattern}; expected 1")
    return result


def public_names(source: str, *, is_package: bool) -> list[str]:
    """What a module defines. The package's own module offers all that it imports, too."""
    body = ast.parse(source).body
    names = [node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names += [ast.unparse(node.target) for node in body if isinstance(node, ast.AnnAssign)]
    for node in body:
        if isinstance(node, ast.ImportFrom) and (is_package or node.module in OFFERED):
            names += [alias.name for alias in node.names]
    return [name for name in names if not name.startswith("_")]


def ruff_order(name: str) -> tuple[bool, list[str | int]]:
    """Classes come first, and numbers count by their value."""
    parts = re.split(r"(\d+)", name)
    return name[0].islower(), [int(part) if part.isdigit() else part for part in parts]
