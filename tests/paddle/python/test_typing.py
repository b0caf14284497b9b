"""The installed package's types."""

import ast
import functools
import operator
import pathlib
import sys

from checks import run
from paddlet import _core

# What Python adds to a class by itself.
UNDECLARED = ["__new__", "__init__", "__buffer__", "__release_buffer__"]

# With --strict, an ignore that silences no error is an error itself.
USER_CODE = """
import numpy as np
from typing_extensions import assert_type

import paddlet as pl

x = pl.asarray(np.ones(3), dtype=pl.float32)
x //= 2
assert_type(7 // x[::2].reshape(-1, 1).astype(pl.bfloat16), pl.Tensor)
assert_type(pl.floor_divide([1, 2], 2), pl.Tensor)
assert_type(divmod(x, 2), tuple[pl.Tensor, pl.Tensor])
assert_type(x.shape, tuple[int, ...])
pl.add(x, 1, out=np.asarray(x))
np.floor_divide(x, 2)
np.from_dlpack(x)

with pl.program_guard(pl.Program()) as program:
    y = pl.data("y", [None, 3], "int32")
    assert_type(pl.maximum(0, y + 1), pl.Variable)
pl.Executor(pl.CPUPlace()).run(program, feed={"y": x}, fetch_list=[y, "y"])

@pl.jit
def double(a: pl.Tensor) -> pl.Tensor:
    return a * 2

double(x, out=x)

pl.floor_divde(x, 2)  # type: ignore[attr-defined]
pl.add(x)  # type: ignore[call-overload]
x.astype(3)  # type: ignore[arg-type]
"""


def test_user_code_type_checks():
    assert "Success" in run(sys.executable, "-m", "mypy", "--strict", "-c", USER_CODE)


def arity(function):
    """None if it takes any number of arguments."""
    return None if function.args.vararg else len(function.args.posonlyargs + function.args.args)


def declared(body):
    """The stub's names, and the arity of those that are functions and no operators."""
    names = {}
    for node in body:
        if isinstance(node, ast.AnnAssign):
            names[node.target.id] = None
        elif isinstance(node, ast.FunctionDef):
            is_property = "property" in map(ast.unparse, node.decorator_list)
            is_operator = node.name.startswith("__") and node.name != "__init__"
            names[node.name] = None if is_property or is_operator else arity(node)
        elif isinstance(node, ast.ClassDef):
            inherited = [names.get(ast.unparse(base), {}) for base in node.bases]
            names[node.name] = functools.reduce(operator.or_, inherited, declared(node.body))
    return names


def defined(owner):
    """The same of the extension. mypy's stubtest does not take nanobind's functions for any."""
    names = {}
    for name, value in vars(owner).items():
        if isinstance(value, type):
            names[name] = defined(value)
        elif hasattr(value, "__nb_signature__"):
            [(signature, *_)] = value.__nb_signature__
            names[name] = arity(ast.parse(f"{signature}: ...").body[0])
        elif not name.startswith("__") or (callable(value) and name not in UNDECLARED):
            names[name] = None
    return names


def test_the_stub_matches_the_extension():
    stub = declared(ast.parse(pathlib.Path(_core.__file__).with_name("_core.pyi").read_text()).body)
    del stub["_Operators"]
    assert stub == defined(_core)
