"""Has PaddlePaddle 1.8, on Python 3.7, export its own spellings of the ops.

Usage, from the folder above: python -m exported.fluid FOLDER
"""

import pathlib
import sys

import numpy as np
from paddle import fluid
from paddle.fluid import layers


def raw(op_type, inputs, **attrs):
    """For the oldest ops, which no layer of 1.8 makes any more."""
    block = fluid.default_main_program().current_block()
    out = block.create_var(name=fluid.unique_name.generate(op_type), dtype="float32")
    block.append_op(type=op_type, inputs=inputs, outputs={"Out": out}, attrs=attrs)
    return out


def classifier(x, _ids, _count):
    x = layers.batch_norm(layers.conv2d(x, 4, 3, padding=1), "relu", is_test=True)
    pooled = layers.pool2d(x, pool_type="avg", global_pooling=True)
    return [layers.fc(layers.reshape(pooled, [0, 4]), 3, act="softmax")]


def networks(x, ids, _count):
    corner = layers.reshape(x[:, :, :2, :2], [0, 3, 2, 2])
    resized = [
        resize(x, align_corners=corners, **size)
        for resize in (layers.resize_nearest, layers.resize_bilinear)
        for corners in (False, True)
        for size in ({"scale": 1.3}, {"out_shape": [3, 1]})
    ]
    return [
        *resized,
        layers.conv2d_transpose(x, 2, filter_size=2, stride=2),
        layers.pool2d(x, 6, "max", 3),
        *(layers.pad2d(x, [1, 0, 2, 1], mode, 1.5) for mode in ("constant", "reflect", "edge")),
        *(layers.prelu(corner, mode) for mode in ("all", "channel")),
        *(
            layers.dropout(x, 0.3, True),
            layers.swish(x, 1.5),
            layers.relu6(x, 0.5),
            layers.brelu(x),
        ),
        layers.hard_swish(x, 2.0, 3.0, 1.0),
        layers.layer_norm(corner),
        layers.matmul(x, x, transpose_y=True, alpha=0.5),
        layers.embedding(layers.abs(ids), [9, 2], padding_idx=7),
    ]


def spellings(x, ids, _count):
    divisor = layers.fill_constant([1], "int64", 3)
    half = layers.cast(ids, "float32") * 0.5
    return [
        raw("reshape", {"X": x}, shape=[0, -1]),
        raw("transpose", {"X": x}, axis=[0, 2, 3, 1]),
        raw("flatten", {"X": x}, axis=2),
        raw("squeeze", {"X": raw("unsqueeze", {"X": x}, axes=[1, 3])}, axes=[1]),
        *(layers.flatten(x, 3), layers.expand(x, [1, 1, 2, 1]), layers.reverse(x, [1, 3])),
        *(layers.one_hot(layers.abs(ids), 9), *layers.topk(x, 2), layers.argmax(x, 1)),
        *(layers.mean(x), layers.reduce_sum(x), layers.reduce_max(x, 1), layers.shape(x)[2]),
        *(layers.pow(x, 2.0), layers.zeros_like(x)),
        *(layers.cast(test(x), "int32") for test in (layers.has_nan, layers.isfinite)),
        layers.fill_constant_batch_size_like(x, [2, -1], "int64", 5, output_dim_idx=1),
        *(layers.elementwise_floordiv(ids, divisor), layers.elementwise_mod(ids, divisor)),
        *(layers.round(half), layers.elementwise_mod(half, layers.cast(divisor, "float32"))),
        layers.strided_slice(x, [3], [2], [-1], [-1]),
        layers.elementwise_add(x, layers.assign(np.array([1, 2, 3], "float32")), axis=1),
    ]


def control_flow(x, _ids, count):
    i = layers.zeros([1], "int64")
    total = layers.assign(x)
    goes_on = layers.less_than(i, count)
    with layers.While(goes_on).block():
        layers.assign(layers.tanh(total + x), total)
        layers.less_than(layers.increment(i), count, cond=goes_on)
    return [layers.cond(count > 1, lambda: total * 2, lambda: total - 1), i]


def export(model, folder, weights_file):
    random = np.random.RandomState(1)
    runs = [
        [
            random.randn(batch, 3, 4, width).astype("float32"),
            np.array([[-7], [7], [5], [-1], [3]], "int64")[: batch + 3],
            np.array([count], "int64"),
        ]
        for batch, width, count in ((2, 5, 3), (1, 4, 0))
    ]
    program, startup, executor = fluid.Program(), fluid.Program(), fluid.Executor(fluid.CPUPlace())
    startup.random_seed = 1
    with fluid.program_guard(program, startup), fluid.unique_name.guard():
        declared = [([-1, 3, 4, -1], "float32"), ([-1, 1], "int64"), ([1], "int64")]
        inputs = [fluid.data(f"x{i}", *how) for i, how in enumerate(declared)]
        outputs = model(*inputs)
        executor.run(startup)
        read = {name for op in program.global_block().ops for name in op.input_arg_names}
        names = [x.name for x in inputs if x.name in read]
        fluid.io.save_inference_model(
            str(folder), names, outputs, executor, program, params_filename=weights_file
        )
    for run, arrays in enumerate(runs):
        feed = {name: arrays[int(name[1:])] for name in names}
        np.savez(folder / f"inputs_{run}.npz", *arrays)
        np.savez(folder / f"outputs_{run}.npz", *executor.run(program, feed, outputs))


if __name__ == "__main__":
    for each in (classifier, networks, spellings, control_flow):
        place = pathlib.Path(sys.argv[1], each.__name__)
        export(each, place, "__params__" if each is networks else None)
