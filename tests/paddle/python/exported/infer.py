"""Runs saved models with Paddle Inference, as plainly as it can be made to.

Usage, from the folder above:
    python -m exported.infer [--defaults] [PROGRAM INPUTS.npz OUTPUTS.npz]...

--defaults leaves Paddle's passes and oneDNN on.
A failure leaves its message in OUTPUTS.txt, and the other models still run.
"""

import pathlib
import shutil
import sys
import tempfile

import numpy as np
import paddle
from paddle import inference


def execute(program, inputs):
    """Paddle Inference refuses a JSON program that has no weights."""
    paddle.enable_static()
    executor = paddle.static.Executor()
    loaded, _, fetches = paddle.static.load_inference_model(str(program.with_suffix("")), executor)
    return executor.run(loaded, dict(inputs), fetches)


def infer(program, inputs, defaults):
    weights = program.with_suffix(".pdiparams")
    if program.suffix == ".json" and not weights.exists():
        return execute(program, inputs)
    if weights.exists():
        config = inference.Config(str(program), str(weights))
    else:  # Some releases refuse an empty file of weights, but not a folder with none.
        folder = pathlib.Path(tempfile.mkdtemp(dir=program.parent))
        shutil.copy(program, folder / "__model__")
        config = inference.Config(str(folder))
    config.disable_glog_info()
    if not defaults:
        config.disable_mkldnn()
        config.switch_ir_optim(False)
    predictor = inference.create_predictor(config)
    for name, array in inputs.items():
        predictor.get_input_handle(name).copy_from_cpu(array)
    predictor.run()
    return [
        predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()
    ]


def main(arguments):
    defaults = "--defaults" in arguments
    paths = [pathlib.Path(argument) for argument in arguments if argument != "--defaults"]
    for program, inputs, outputs in zip(paths[::3], paths[1::3], paths[2::3], strict=True):
        try:
            np.savez(outputs, *infer(program, np.load(inputs), defaults))
        except Exception as error:
            outputs.with_suffix(".txt").write_text(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
