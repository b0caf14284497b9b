"""Copies a program that has no weights, and makes some up for it.

Usage, from the folder above: python -m exported.seed PROGRAM FOLDER GAIN
"""

import json
import math
import pathlib
import shutil
import struct
import sys

import numpy as np
from paddle.base.proto import framework_pb2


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


def made_up(name, shape, gain, random):
    """Going by the names that PaddlePaddle's layers give their weights."""
    if len(shape) > 1:
        is_linear = len(shape) == 2 and "gru" not in name
        inputs = shape[0] if is_linear or "transpose" in name else math.prod(shape[1:])
        return random.normal(0, (1 if len(shape) == 2 else gain) / math.sqrt(inputs), shape)
    is_factor = ".w_0" in name or ("norm" in name and ".w_2" in name)
    return random.uniform(-0.1, 0.1, shape) + is_factor


def record(array):
    description = framework_pb2.VarType.TensorDesc(data_type="FP32", dims=array.shape)
    header = description.SerializeToString()
    return struct.pack("<IQIi", 0, 0, 0, len(header)) + header + array.astype("<f4").tobytes()


def main(program, folder, gain):
    random = np.random.default_rng(1)
    shapes = sorted(declared_shapes(program).items())
    weights = b"".join(record(made_up(name, shape, gain, random)) for name, shape in shapes)
    shutil.copyfile(program, folder / program.name)
    (folder / program.name).with_suffix(".pdiparams").write_bytes(weights)


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), float(sys.argv[3]))
