"""Has PaddlePaddle 2.6 export a network, and quantise it after training as PaddleSlim does.

Usage, with tests/paddle/python on the path: python -m benchmarks.models.quantise NAME FOLDER
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import paddle
from paddle.static.quantization import PostTrainingQuantization

from . import networks


def main(name: str, folder: str) -> None:
    with tempfile.TemporaryDirectory() as original:
        networks.main(name, original)
        feed = dict(np.load(Path(original, "feed.npz")))
        np.savez(Path(folder, "feed.npz"), **feed)
        paddle.enable_static()
        inputs = [paddle.static.data(name, x.shape) for name, x in feed.items()]
        samples = [[x[0] for x in feed.values()]]
        loader = paddle.io.DataLoader(samples, inputs, paddle.CPUPlace(), return_list=False)
        quantiser = PostTrainingQuantization(
            paddle.static.Executor(),
            original,
            model_filename="model.pdmodel",
            params_filename="model.pdiparams",
            data_loader=loader,
            algo="abs_max",
            quantizable_op_type=["conv2d", "depthwise_conv2d", "matmul_v2"],
            activation_quantize_type="moving_average_abs_max",
            onnx_format=True,
        )
        quantiser.quantize()
        quantiser.save_quantized_model(folder, "model.pdmodel", "model.pdiparams")


if __name__ == "__main__":
    main(*sys.argv[1:])
