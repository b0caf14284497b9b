"""What Griffe, which reads the Python package without running it, cannot find out by itself."""

import ast
import inspect
import re
from typing import Any

import griffe


def fenced(docstring: str) -> str:
    """Markdown would take a bare example for a quotation."""
    return re.sub(r"(?m)^>>> .*(\n.+)*", r"```pycon\n\g<0>\n```", docstring)


class Paddlet(griffe.Extension):
    def on_attribute_instance(self, *, node: Any, attr: griffe.Attribute, **_: Any) -> None:
        """Some functions are made by an assignment."""
        match getattr(node, "value", None):
            case ast.Call(ast.Name("unary" | "binary" as maker), [_, ast.Constant(doc), *_]):
                operands = ["x"] if maker == "unary" else ["x1", "x2"]
                kinds = griffe.ParameterKind
                parameters = [
                    *(griffe.Parameter(name, kind=kinds.positional_only) for name in operands),
                    griffe.Parameter("out", kind=kinds.positional_or_keyword, default="None"),
                ]
                docstring = griffe.Docstring(fenced(inspect.cleandoc(doc)))
            case ast.Attribute(ast.Name("_shared"), name):  # The generator of paddlet.random.
                method = attr.parent["Generator"][name]
                parameters, docstring = list(method.parameters)[1:], method.docstring
            case ast.Name(name) if isinstance(
                original := attr.parent.members.get(name), griffe.Function
            ):
                parameters, docstring = list(original.parameters), original.docstring
            case _:
                return
        function = griffe.Function(
            attr.name, parameters=griffe.Parameters(*parameters), docstring=docstring
        )
        attr.parent.set_member(attr.name, function)

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = fenced(obj.docstring.value)

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        """The data types and the constants are NumPy's own objects."""
        for name, target in pkg.imports.items():
            if target.startswith("numpy."):
                pkg.del_member(name)
                pkg.set_member(name, griffe.Attribute(name, value=target))
