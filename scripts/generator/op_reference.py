"""docs/ops.md."""

import json
import re
import textwrap

from records import NOTICE, Attr, Function, Op, Slot

WIDTH = 120

INTRODUCTION = f"""\
# Ops

<!-- {NOTICE} -->

These are all of Paddlet's ops. Each runs on the CPU and, in a build with CUDA, on a GPU.
`paddlet ops TYPE` describes one op, with the types that its kernels take, and knows plugins too.

You can call any op by its type: with `run_op` and `append_op` in [Python](python.md#any-op), or
with `RunOp` and `AppendOp` in [C++](cpp.md#any-op). If an op has a function of its own, its entry
names it. Functions that use several ops, such as `sum`, `matmul` and the layers, are in
[the API references](reference.md).

Each entry lists the op's input and output *slots*, which hold tensors, and its *attributes*, which
are constants. A *composite* op is built from other ops. "In PIR" gives the op's names in
PaddlePaddle 3's JSON format.
"""

GRADIENTS = {"yes": "yes", "zero": "zero", "none": "none; differentiating through it is an error"}


def files(ops: list[Op]) -> dict[str, str]:
    ordered = sorted(ops, key=lambda op: op.type)
    links = ", ".join(f"[`{op.type}`](#{op.type})" for op in ordered)
    index = textwrap.fill(links, WIDTH, break_long_words=False, break_on_hyphens=False)
    return {"docs/ops.md": "\n".join([INTRODUCTION, index + "\n", *map(entry, ordered)])}


def entry(op: Op) -> str:
    facts = {
        "Inputs": ", ".join(map(slot_text, op.inputs)),
        "Outputs": ", ".join(map(slot_text, op.outputs)),
        "Kind": "composite" if op.is_composite else "elementwise" if op.is_elementwise else "",
        "Gradient": GRADIENTS[op.gradient],
        "Accuracy": f"within {op.ulps} ULP" if op.ulps else "",
        "Mixed precision": op.precision,
        "In PIR": code_list(op.pir),
        "In `.pdmodel` files also": code_list(op.aliases),
        "Python": python_names(op.function) if op.function else "",
        "C++": f"`{op.function.cpp_name}`" if op.function else "",
    }
    lines = [f"## {op.type}", "", escaped(op.doc), ""]
    lines += [f"- {label}: {text}" for label, text in facts.items() if text]
    if op.attrs:
        lines += ["", "| Attribute | Type | Default | Meaning |", "|---|---|---|---|"]
        lines += map(attribute_row, op.attrs.values())
    return "\n".join(lines) + "\n"


def slot_text(slot: Slot) -> str:
    return f"`{slot.name}`" + ("" if slot.arity == "one" else f" ({slot.arity})")


def python_names(function: Function) -> str:
    prefix = f"pl.{function.module}." if function.module else "pl."
    return code_list([prefix + name for name in (function.name, *function.aliases)])


def attribute_row(attr: Attr) -> str:
    default = f"`{json.dumps(attr.default)}`"
    if attr.default is None:
        default = "required" if attr.required else "none"
    meaning = escaped(attr.doc)
    if attr.choices:
        meaning += f" One of {code_list(list(map(json.dumps, attr.choices)))}."
    return f"| `{attr.name}` | {attr.type} | {default} | {meaning} |"


def code_list(words: list[str]) -> str:
    return ", ".join(f"`{word}`" for word in dict.fromkeys(words))


def escaped(text: str) -> str:
    """Help is plain text, apart from what it has in backquotes."""
    return re.sub(r"`[^`]*`|[*|~<\[]", lambda m: m[0] if len(m[0]) > 1 else "\\" + m[0], text)
