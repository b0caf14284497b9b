"""Copies a program that has no weights, and makes some up for it.

Usage, from the folder above: python -m exported.seed PROGRAM FOLDER INPUT.npy
"""

import json
import math
import pathlib
import shutil
import struct
import sys
import tempfile

import numpy as np
from paddle.base.proto import framework_pb2

import paddlet as pl


def declared_shapes(program):
    if program.suffix == ".json":
        ops = json.loads(program.read_text())["program"]["regions"][0]["blocks"][0]["ops"]
        return {op["A"][3]: op["O"]["TT"]["D"][1] for op in ops if op["#"] == "p"}
    variables = framework_pb2.ProgramDesc.FromString(program.read_bytes()).blocks[0].vars
    return {
        var.name: list(var.type.dense_tensor.tensor.dims)
        for var in variables
        if var.persistable and var.type.HasField("dense_tensor")
    }


def made_up(name, shape, random):
    """Going by the names that PaddlePaddle's layers give their weights."""
    if len(shape) > 1:
        is_linear = len(shape) == 2 and "gru" not in name
        inputs = shape[0] if is_linear or "transpose" in name else math.prod(shape[1:])
        return random.normal(0, 1 / math.sqrt(inputs), shape)
    is_factor = ".w_0" in name or ("norm" in name and ".w_2" in name)
    return random.uniform(-0.1, 0.1, shape) + is_factor


def record(array):
    description = framework_pb2.VarType.TensorDesc(data_type="FP32", dims=array.shape)
    header = description.SerializeToString()
    return struct.pack("<IQIi", 0, 0, 0, len(header)) + header + array.astype("<f4").tobytes()


def calibrate(model, weights, x):
    """Scales each layer's weights in turn, so that its results neither fade nor saturate."""
    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/model.json")
        ops = json.loads(pathlib.Path(folder, "model.json").read_text())["ops"]
    layers = [
        (weight, op["outputs"].get("Output") or op["outputs"]["Out"])
        for op in ops
        if "conv" in op["type"] or "matmul" in op["type"]
        if (weight := op["inputs"].get("Filter") or op["inputs"]["Y"]) in weights
    ]
    program, executor = model.program, pl.Executor()
    for name, array in weights.items():
        executor.scope[name] = array
    for weight, result in layers:
        (sums,) = executor.run(program, {"x": x}, [result])
        # Near 1, hard_swish would magnify any change of scale from layer to layer. And among
        # thousands of classes, a softmax needs large sums to tell any apart.
        wanted = 3 if weights[weight].ndim == 4 or sums.shape[-1] > 1000 else 1
        weights[weight] *= wanted / np.sqrt(np.mean(sums**2))
        executor.scope[weight] = weights[weight]


def main(program, folder, sample):
    random = np.random.default_rng(1)
    shapes = sorted(declared_shapes(program).items())
    weights = {name: made_up(name, shape, random).astype("f") for name, shape in shapes}

    def encoded():
        return b"".join(map(record, weights.values()))

    calibrate(pl.load(program.read_bytes(), encoded()), weights, np.load(sample))
    shutil.copyfile(program, folder / program.name)
    (folder / program.name).with_suffix(".pdiparams").write_bytes(encoded())


if __name__ == "__main__":
    main(*map(pathlib.Path, sys.argv[1:]))
