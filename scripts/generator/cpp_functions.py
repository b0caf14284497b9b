"""operators/functions.h and .cc."""

import json
import textwrap

from records import NOTICE, Attr, Function

TYPES = {
    "bool": "bool",
    "int": "int64_t",
    "float": "double",
    "scalar": "Scalar",
    "string": "std::string",
    "dtype": "DataType",
    "ints": "std::vector<int64_t>",
    "floats": "std::vector<double>",
    "strings": "std::vector<std::string>",
}
BY_VALUE = ("bool", "int", "float", "dtype")

HEADER = """\
// The functions that are one op each. docs/ops.md describes the ops.
//
// {notice}

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "framework/builder/program.h"
#include "platform/base/export.h"

namespace paddle {{

{body}

}}  // namespace paddle
"""

SOURCE = """\
// {notice}

#include "operators/functions.h"

#include "operators/call.h"

namespace paddle {{

using operators::Call;
using operators::CallBinary;

{body}

}}  // namespace paddle
"""


def files(functions: list[Function]) -> dict[str, str]:
    ordered = sorted(functions, key=lambda function: function.cpp_name)
    return {
        name: template.format(notice=NOTICE, body="\n\n".join(map(write, ordered)))
        for name, template, write in [
            ("operators/functions.h", HEADER, declaration),
            ("operators/functions.cc", SOURCE, definition),
        ]
    }


def declaration(function: Function) -> str:
    summary = function.summary({slot.name: function.parameter(slot) for slot in function.inputs})
    comment = textwrap.fill(summary, 80, initial_indent="// ", subsequent_indent="// ")
    return f"{comment}\nPADDLET_API {signature(function, with_defaults=True)};"


def definition(function: Function) -> str:
    return f"{signature(function, with_defaults=False)} {{ {body(function)} }}"


def signature(function: Function, *, with_defaults: bool) -> str:
    parameters = [] if function.inputs else ["const Program& program"]
    for slot in function.inputs:
        kind = "Operand" if function.is_binary else "std::vector<Var>" if slot.is_list else "Var"
        parameters.append(f"const {kind}& {function.parameter(slot)}")
    for attr in function.attrs:
        kind = f"std::optional<{TYPES[attr.type]}>" if attr.is_optional else TYPES[attr.type]
        declared = f"{kind} {attr.name}" if attr.type in BY_VALUE else f"const {kind}& {attr.name}"
        has_default = with_defaults and not attr.required
        parameters.append(f"{declared} = {default(attr)}" if has_default else declared)
    return f"{result_type(function)} {function.cpp_name}({', '.join(parameters)})"


def result_type(function: Function) -> str:
    if len(function.outputs) > 1:
        return f"std::array<Var, {len(function.outputs)}>"
    return "Var" if function.has_one_result else "std::vector<Var>"


def default(attr: Attr) -> str:
    if attr.is_optional:
        return "std::nullopt"
    if attr.type == "dtype":
        name = attr.default.title().replace("Uint", "UInt").replace("Bfloat", "BFloat")
        return f"DataType::k{name}"
    text = json.dumps(attr.default)
    return f"{{{text[1:-1]}}}" if isinstance(attr.default, list) else text


def body(function: Function) -> str:
    op_type = json.dumps(function.op.type)
    if function.is_binary:
        return f"return CallBinary({op_type}, x, y);"
    if function.is_unary and function.has_one_result and not function.attrs:
        return f"return x.Then({op_type});"
    call = "Call()" if function.inputs else "Call(program)"
    for slot in function.inputs:
        call += f'.With("{slot.name}", {function.parameter(slot)})'
    for attr in function.attrs:
        call += f'.{"OptionalAttr" if attr.is_optional else "Attr"}("{attr.name}", {attr.name})'
    if function.has_one_result:
        return f"return {call}.Append({op_type});"
    slots = ", ".join(json.dumps(slot.name) for slot in function.outputs)
    call += f".Append({op_type}, {{{slots}}})"
    if len(function.outputs) == 1:
        return f"return {call}[0];"
    results = ", ".join(f"outputs[{index}][0]" for index in range(len(function.outputs)))
    return f"const auto outputs = {call}; return {{{results}}};"
