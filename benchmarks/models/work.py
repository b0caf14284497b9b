"""How much arithmetic a model has, and how quickly this machine could do it."""

import ctypes
import json
import math
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import paddlet as pl

from ..elementwise.yardsticks import COMPILER
from .rows import Feed, Shape

_PRODUCTS = re.compile("conv2d|matmul|^mul$|^rnn$")


def _names(slots: dict[str, Any]) -> list[str]:
    return [
        name for value in slots.values() for name in ([value] if isinstance(value, str) else value)
    ]


def _multiply_adds(op: dict[str, Any], shapes: dict[str, Shape]) -> int:
    inputs, outputs = op["inputs"], op["outputs"]
    if op["type"] == "rnn":
        weights = sum(
            math.prod(shapes[name]) for name in inputs["WeightList"] if len(shapes[name]) == 2
        )
        return math.prod(shapes[inputs["Input"]][:2]) * weights
    if op["type"] == "mul":
        return math.prod(shapes[outputs["Out"]]) * shapes[inputs["Y"]][0]
    if "matmul" in op["type"]:
        return math.prod(shapes[outputs["Out"]]) * shapes[inputs["X"]][-1]
    features = inputs["Input"] if "transpose" in op["type"] else outputs["Output"]
    return math.prod(shapes[features]) * math.prod(shapes[inputs["Filter"]][1:])


def multiply_adds(program: Path, feed: Feed) -> int:
    """By the ops' definitions, of which Winograd's method does only a part."""
    model, executor = pl.load(program), pl.Executor()
    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/model.json")
        ops = json.loads(Path(folder, "model.json").read_text())["ops"]
    ops = [op for op in ops if _PRODUCTS.search(op["type"])]
    for name, weight in model.weights.items():
        executor.scope[name] = weight
    names = sorted({name for op in ops for name in _names(op["inputs"]) + _names(op["outputs"])})
    values = executor.run(model.program, feed, names)
    shapes = {name: value.shape for name, value in zip(names, values, strict=True)}
    return sum(_multiply_adds(op, shapes) for op in ops)


def peak_rate(isa: str | None) -> float:
    """Multiply-adds in a second on one core, from a loop that does nothing else."""
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("peak_rate.cc"), Path(folder, "peak_rate.so")
        flags = [
            "-O2",
            f"-march={'haswell' if isa else 'native'}",
            "-ffp-contract=fast",
            "-shared",
            "-fPIC",
        ]
        subprocess.run([COMPILER, *flags, source, "-o", library], check=True)
        loop = ctypes.CDLL(str(library)).MultiplyAndAdd
    loop.restype = ctypes.c_int64

    def sample() -> float:
        start = time.perf_counter()
        return loop(ctypes.c_int64(10**7)) / (time.perf_counter() - start)

    return statistics.median(sample() for _ in range(15))
