"""Has PaddlePaddle 2.6 export a tiny model of sequences, and saves its answers for a batch.

Usage, from the folder above: python -m exported.sequences FOLDER
"""

import pathlib
import sys

import numpy as np
import paddle
from paddle import static

OFFSETS = [0, 2, 3, 7]


def network(words):
    x = static.nn.sequence_conv(static.nn.embedding(words, [9, 4]), 3, act="tanh")
    attention = static.nn.sequence_softmax(static.nn.fc(x, 1))

    def double(i, y):
        return i + 1, static.nn.sequence_concat([y, y * 2])

    _, steps = static.nn.while_loop(lambda i, _: i < 2, double, [paddle.zeros([1]), x * 1])
    return [static.nn.sequence_pool(x * attention, "sum"), steps]


def main(folder):
    paddle.enable_static()
    paddle.seed(1)
    words, executor = static.data("words", [-1], "int64", lod_level=1), static.Executor()
    outputs = network(words)
    executor.run(static.default_startup_program())
    static.save_inference_model(str(folder / "model"), [words], outputs, executor)
    ids = np.int64([3, 1, 4, 1, 5, 8, 2])
    batch = paddle.base.create_lod_tensor(ids, [np.diff(OFFSETS).tolist()], paddle.CPUPlace())
    pooled, steps = executor.run(feed={"words": batch}, fetch_list=outputs, return_numpy=False)
    saved = {"words": ids, "offsets": OFFSETS, "pooled": pooled, "steps": steps}
    for name, array in (saved | {"step_offsets": steps.lod()[0]}).items():
        np.save(folder / f"{name}.npy", np.array(array))


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
