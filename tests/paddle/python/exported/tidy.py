"""Makes exported models fit to keep: no tracebacks, no pickles, and .npy files for C++ to read.

Usage, from the folder above: python -m exported.tidy FOLDER
"""

import pathlib
import sys

import numpy as np
from paddle.base.proto import framework_pb2


def drop_tracebacks(path):
    program = framework_pb2.ProgramDesc.FromString(path.read_bytes())
    for op in (op for block in program.blocks for op in block.ops):
        for attribute in [each for each in op.attrs if each.name == "op_callstack"]:
            op.attrs.remove(attribute)
    path.write_bytes(program.SerializeToString())


def main(folder):
    for path in list(folder.rglob("*")):
        if path.name == "__model__" or path.suffix == ".pdmodel":
            drop_tracebacks(path)
        elif path.suffix == ".info":
            path.unlink()
        elif path.name == "inputs_0.npz" and path.parent.name in ("classifier", "decoder"):
            for i, array in enumerate(np.load(path).values()):
                np.save(path.with_name(f"x{i}.npy"), array)
            np.save(path.with_name("y.npy"), np.load(path.with_name("outputs_0.npz"))["arr_0"])


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
