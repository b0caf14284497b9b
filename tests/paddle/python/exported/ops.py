"""Each op over a spread of its attributes. A case has an output for each use."""

import itertools

import numpy as np
import paddle
from paddle import nn
from paddle.nn import functional as F

from exported.case import BATCH, Input, cases_in, floats, numbers

CASES = {}
case = cases_in(CASES)

IMAGE = floats(BATCH, 4, (9, 12), (10, 7))
CUBE = floats(BATCH, 6, (5, 7))
FIXED = floats(3, 4, 5)


def spread(**choices):
    return [
        dict(zip(choices, chosen, strict=True)) for chosen in itertools.product(*choices.values())
    ]


class Each(nn.Layer):
    """Gives the input to every layer, with its channels last for those that want them there."""

    def __init__(self, layers):
        super().__init__()
        self.all = nn.LayerList(layers)
        self.wants_channels_last = [
            "NHWC" in (getattr(layer, "_data_format", ""), getattr(layer, "data_format", ""))
            for layer in layers
        ]

    def forward(self, x):
        return [
            layer(x.transpose([0, 2, 3, 1]) if is_last else x)
            for layer, is_last in zip(self.all, self.wants_channels_last, strict=True)
        ]


def each(function, uses):
    return lambda *inputs: [function(*inputs, **use) for use in uses]


LAYOUTS = ["NCHW", "NHWC"]
PADDINGS = [0, [1, 2], [2, 0, 1, 3], "SAME", "VALID"]


@case(IMAGE)
def conv2d():
    uses = spread(stride=[1, [2, 3]], padding=PADDINGS, dilation=[1, [2, 1]], groups=[1, 2, 4])
    uses += spread(padding=PADDINGS, groups=[1, 4], data_format=["NHWC"])
    pointwise = [nn.Conv2D(4, 6, 1, **use) for use in spread(stride=[1, 2], padding=[0, 1])]
    return Each([nn.Conv2D(4, 8, [3, 2], **use) for use in uses] + pointwise)


@case(IMAGE)
def conv2d_transpose():
    uses = spread(stride=[1, [2, 3]], padding=PADDINGS, dilation=[1, [2, 1]], groups=[1, 2, 4])
    uses += spread(stride=[3], output_padding=[[1, 2]], groups=[1, 4], data_format=LAYOUTS)
    return Each([nn.Conv2DTranspose(4, 4, [3, 2], **use) for use in uses])


@case(floats(BATCH, 4, 5, 6), floats(4, 3, 3, 3), numbers([11, 14], [12, 13]))
def conv2d_transpose_to_a_size():
    return lambda x, weight, size: [
        F.conv2d_transpose(x, weight, stride=2, output_size=given) for given in ([12, 14], size)
    ]


@case(IMAGE)
def pool2d():
    uses = spread(
        kernel_size=[3, [4, 3]],
        stride=[1, [2, 3]],
        padding=[0, [1, 2], [2, 0, 1, 2]],
        ceil_mode=[False, True],
    )
    uses += spread(
        kernel_size=[[3, 2]], stride=[2], padding=["SAME", "VALID", 1], data_format=LAYOUTS
    )
    sizes = spread(output_size=[1, [3, 4], [5, 13]], data_format=LAYOUTS)
    return Each(
        [nn.MaxPool2D(**use) for use in uses]
        + [nn.AvgPool2D(exclusive=flag, **use) for use in uses for flag in (True, False)]
        + [nn.AdaptiveAvgPool2D(**use) for use in sizes]
    )


@case(IMAGE)
def adaptive_max_pool2d():
    return each(F.adaptive_max_pool2d, spread(output_size=[1, [3, 4]]))


@case(IMAGE)
def norms():
    return Each(
        [nn.BatchNorm2D(4, **use) for use in spread(epsilon=[1e-5, 9e-4], data_format=LAYOUTS)]
        + [nn.GroupNorm(n, 4, 0.01, data_format=layout) for n in (1, 2, 4) for layout in LAYOUTS]
        + [nn.GroupNorm(2, 4, weight_attr=False, bias_attr=False)]
        + [nn.InstanceNorm2D(4), nn.InstanceNorm2D(4, 0.1, weight_attr=False, bias_attr=False)]
    )


@case(floats(BATCH, 6, 5))
def norms_of_sequences():
    return Each(
        [
            nn.LayerNorm(5),
            nn.LayerNorm([6, 5], 5e-4),
            nn.LayerNorm(5, weight_attr=False, bias_attr=False),
            nn.BatchNorm1D(6),
            nn.InstanceNorm1D(6),
            nn.Sequential(nn.Flatten(), nn.BatchNorm1D(30)),
        ]
    )


SIZES = [{"size": size} for size in ([1, 1], [5, 4], [20, 23])] + [
    {"scale_factor": scale} for scale in (2, 0.5, [1.75, 0.625], [3.0, 1.0])
]


@case(IMAGE)
def interpolation():
    ways = spread(mode=["nearest"], data_format=LAYOUTS)
    ways += spread(mode=["bilinear"], align_corners=[False, True], align_mode=[0, 1])
    ways += spread(mode=["bilinear"], data_format=["NHWC"])
    return Each([nn.Upsample(**size, **way) for size in SIZES for way in ways])


@case(floats(1, 1, (29, 37), (31, 38)))
def nearest_by_inexact_scales():
    return each(F.interpolate, spread(scale_factor=[0.3, 0.6, 0.7, 1.1, 1.7, 2.3, 1 / 3]))


@case(IMAGE, numbers([5, 8], [14, 3]), numbers([1.5, 2], [2.25, 0.5], dtype="float32"))
def interpolation_by_tensors():
    return lambda x, size, scale: [
        F.interpolate(x, mode=mode, **given)
        for mode in ("nearest", "bilinear")
        for given in ({"size": size}, {"size": [size[1], 6]}, {"scale_factor": scale})
    ]


@case(IMAGE, numbers([1, 0, 2, 3, 0, 1], [0, 2, 0, 1, 1, 1]))
def pad():
    modes = ["constant", "reflect", "replicate", "circular"]
    return lambda x, amounts: (
        [F.pad(x, [1, 2, 3, 0], **use) for use in spread(mode=modes, data_format=LAYOUTS)]
        + [F.pad(x, [0, 1, 1, 0, 2, 2, 0, 3], value=1.5)]
        + [
            F.pad(x.reshape([0, 2, 2, 1, -1]).tile([1, 1, 1, 4, 1]), given, mode, -2.5, "NCDHW")
            for given in ([2, 1, 0, 3, 1, 1], amounts)
            for mode in modes
        ]
    )


@case(floats(BATCH, 3, 4, 4), floats(3, 4, 4), floats(4, 4), floats(4))
def matmul():
    flags = spread(transpose_x=[False, True], transpose_y=[False, True])
    return lambda *operands: (
        [
            paddle.matmul(x, y, **use)
            for x in operands
            for y in operands
            for use in (flags if min(x.ndim, y.ndim) > 1 else flags[:1])
        ]
        + [paddle.bmm(operands[1], operands[1]), F.linear(operands[0], operands[2], operands[3])]
    )


@case(CUBE)
def softmax():
    return lambda x: [
        function(x * 9, axis) for function in (F.softmax, F.log_softmax) for axis in (0, 1, -1)
    ]


@case(CUBE)
def activations():
    functions = [
        *(F.relu, F.relu6, F.sigmoid, F.tanh, F.hardswish, F.hardsigmoid, F.swish, F.silu, F.gelu),
        *(F.hardtanh, F.leaky_relu, F.softplus, F.mish, paddle.sin, paddle.cos),
        lambda x: F.softplus(x, 2.5, 3),
        lambda x: F.gelu(x, approximate=True),
        lambda x: F.leaky_relu(x, 0.3),
        lambda x: F.hardsigmoid(x, 0.3, 0.25),
        lambda x: F.dropout(x, 0.3, training=False, mode="downscale_in_infer"),
        lambda x: F.dropout(x, 0.3, training=False),
    ]
    return lambda x: [function(x * 4) for function in functions]


@case(floats(BATCH, 36, (3, 4), (5, 2)))
def pixel_shuffle():
    return lambda x: [
        F.pixel_shuffle(x, 2),
        F.pixel_shuffle(x.transpose([0, 2, 3, 1]), 3, "NHWC"),
    ]


@case(IMAGE)
def prelu():
    return Each([nn.PReLU(), nn.PReLU(4), nn.PReLU(4, data_format="NHWC")])


@case(CUBE, floats(6, 1))
def arithmetic():
    binary = [
        *(paddle.add, paddle.subtract, paddle.multiply, paddle.divide, paddle.maximum),
        *(paddle.minimum, paddle.fmax, paddle.fmin, paddle.equal, paddle.not_equal),
        *(paddle.less_than, paddle.less_equal, paddle.greater_than, paddle.greater_equal),
    ]
    unary = [
        *(paddle.abs, paddle.exp, paddle.erf, paddle.floor, paddle.ceil, paddle.round),
        *(paddle.trunc, paddle.sign, paddle.square, paddle.isnan, paddle.isinf, paddle.isfinite),
    ]
    positive = [paddle.sqrt, paddle.rsqrt, paddle.log, paddle.log1p, paddle.reciprocal]
    logical = [paddle.logical_and, paddle.logical_or, paddle.logical_xor, paddle.bitwise_and]
    return lambda x, y: (
        [function(x, y) for function in binary]
        + [function(x) for function in unary]
        + [function(x.abs() + 1) for function in positive]
        + [function(x > 0, y > 0) for function in logical]
        + [x.abs() ** y, x**3, 2 - x, x / 3, -x, paddle.logical_not(x > 0), paddle.add_n([x, x, x])]
        + [x.clip(-0.5), x.clip(max=0.5), x.clip(y.min(), y.max()), paddle.where(x > 0, x, x * 2)]
        + [paddle.scale(x, 2, 1, bias_after_scale=False), x.astype("int32"), x.astype("float64")]
    )


@case(Input((BATCH, 9), "int64", (-50, 50)), numbers([7], [-4], dtype="int64"))
def integer_arithmetic():
    return lambda x, y: [
        *(x // y, x % y, x * 3 + 1, 5 - x, x / y, x.clip(-9, 9), paddle.scale(x, 2.5, 1.5)),
        *(x.sum(), x.astype("int32").sum(1), x.cumsum(1), x.astype("int32").cumsum(0)),
    ]


@case(CUBE)
def reductions():
    uses = spread(axis=[None, 1, [0, -1]], keepdim=[False, True])
    return lambda x: (
        [
            function(x, **use)
            for function in (paddle.sum, paddle.mean, paddle.max, paddle.min, paddle.prod)
            for use in uses
        ]
        + [function(x > 1, **use) for function in (paddle.any, paddle.all) for use in uses]
        + [
            function(x, **use)
            for function in (paddle.argmax, paddle.argmin)
            for use in spread(axis=[None, 1, -1], keepdim=[False, True], dtype=["int32", "int64"])
        ]
        + [x.cumsum(), x.cumsum(1), x.sum(0, "float64")]
    )


@case(Input((BATCH, (3, 5)), "int64", (0, 7)))
def embedding():
    return Each([nn.Embedding(7, 4), nn.Embedding(7, 4, padding_idx=3), nn.Embedding(7, 2, -1)])


class Recurrent(nn.Layer):
    def __init__(self, layers):
        super().__init__()
        self.all = nn.LayerList(layers)

    def forward(self, x, lengths):
        return paddle.utils.flatten(
            [layer(x, sequence_length=given) for layer in self.all for given in (None, lengths)]
        )


@case(floats(3, (4, 6), 5), numbers([4, 1, 3], [2, 6, 5]))
def rnn():
    uses = spread(num_layers=[1, 2], direction=["forward", "bidirect"])
    return Recurrent(
        [kind(5, 3, **use) for kind in (nn.LSTM, nn.GRU, nn.SimpleRNN) for use in uses]
        + [nn.SimpleRNN(5, 3, activation="relu"), nn.LSTM(5, 4, 2, dropout=0.5)]
    )


@case(CUBE, numbers([3], [2]))
def reshapes():
    return lambda x, n: [
        *(x.reshape([0, -1]), x.reshape([-1, 2, 3]), x.reshape([0, n, -1])),
        x.reshape(paddle.shape(x).flip(0)),
        *(x.flatten(), x.flatten(1), x.flatten(0, -2), x.transpose([2, 0, 1]), x.flip([0, -1])),
        *(
            x.unsqueeze(1),
            x.unsqueeze([0, -1]),
            x.unsqueeze([3, 1]),
            x.unsqueeze([0, 2]).squeeze(2),
        ),
        *(x.unsqueeze(-1).squeeze([1, -1]), x[:1, :1].expand([2, 3, 4, -1]), x.tile([2, 1, 3])),
        *(x.tile(paddle.concat([n, n + 1])), x[:, :1].expand_as(x), x[:, :1].expand([-1, n, -1])),
        *(paddle.shape(x), paddle.numel(x)),
    ]


@case(floats(1, 4, 1, 5))
def squeeze_all():
    return lambda x: [x.squeeze(), x.sum().squeeze(), x.sum().unsqueeze(0), x.sum().flatten()]


@case(CUBE, CUBE, numbers([1], [2]))
def joins():
    return lambda x, y, n: [
        *(paddle.concat([x, y, x], axis) for axis in (0, 1, -1, n)),
        *(paddle.stack([x, y], axis) for axis in (0, 2, -1)),
        *paddle.split(x, 3, 1),
        *paddle.split(x, [1, -1, 2], -1),
        *paddle.split(x, [n, -1], 1),
        *paddle.unstack(x, 1),
        *paddle.unbind(x, 1),
    ]


@case(floats(3, (6, 8), 5), numbers(1, -1), numbers([1, 0], [-3, 2]))
def slices():
    return lambda x, i, starts: [
        *(x[1], x[-1, 2], x[1, 2, 3], x[:, 1:-1], x[..., -3:], x[1:99, None], x[:, i]),
        *(x[:, i:], x[::2], x[:, ::-1], x[:, -2:0:-2, 1::3], x[1, ::-2], x[:, 4:0:-1], x[:, i::2]),
        x[: i + 3, ::-1],
        paddle.slice(x, [1, 2], starts, [5, 4]),
        paddle.strided_slice(x, [1, 2], starts, [5, 4], [2, 1]),
        paddle.strided_slice(x, [1], [3], [-1], [-1]),
    ]


@case(FIXED, floats(5), numbers(1, -1))
def set_value():
    at = np.s_
    return lambda x, row, i: [
        paddle.static.setitem(x + 0, where, value)
        for where, value in [
            *((1, 2.5), (at[:, 1:3], row), (at[:, i * i], row), (at[::2, :, 1], row[:4])),
            *((at[..., None, 2], -1), (at[1, 2, 3], row[0]), (at[i + 1 :, 1::2], x[0, :2])),
            *((at[:, ::-1], x), (at[..., ::-2], 2.5), (at[::-1, 3:0:-1], row)),
        ]
    ]


@case(
    FIXED, Input(((4, 2),), "int64", (0, 3)), Input((BATCH, 2), "int32", (0, 3)), numbers([1], [2])
)
def indexing():
    return lambda x, index, pairs, n: [
        *(paddle.gather(x, index, axis) for axis in (0, 1, 2, n)),
        *(paddle.gather(x, index[0], 1), paddle.gather(x, index.unsqueeze(1))),
        *(paddle.index_select(x, index, 1), paddle.gather_nd(x, pairs)),
        *(F.one_hot(index, 5), F.one_hot(pairs, n + 3), x.tril(), x.triu(1), x.tril(-2)),
        *(
            result
            for use in spread(k=[1, 3, n], axis=[0, -1], largest=[True, False])
            for result in paddle.topk(x, **use)
        ),
    ]


@case(CUBE, numbers([3], [2]))
def creation():
    return lambda x, n: [
        *(paddle.full([2, 3], 1.5), paddle.full([n, 2], 7, "int64"), paddle.zeros(paddle.shape(x))),
        *(paddle.full([2], 2**53 - 1, "int64"), paddle.full([2], float("-inf"))),
        *(paddle.full([2], True, "bool"), paddle.full([2, 2], x.max()), paddle.full([], 3.0)),
        *(paddle.ones_like(x), paddle.full_like(x, 4, "int32"), paddle.zeros_like(n)),
        *(
            paddle.arange(5),
            paddle.arange(n, 9, dtype="int32"),
            paddle.arange(0.5, 3, 0.5, "float32"),
        ),
        *(paddle.eye(3, 4), paddle.assign([[1.5, 0.1]]), paddle.assign([2**40, -3])),
        *(paddle.assign([True, False]), paddle.assign(x)),
    ]


@case(floats(1, 2, 4, 4))
def nearest_pixels_at_ties():
    def run(x):
        grid = F.affine_grid(paddle.to_tensor([[[1.0, 0, 0], [0, 1, 0]]]), [1, 2, 2, 2], False)
        return [F.grid_sample(x, grid, "nearest", mode, False) for mode in ("zeros", "reflection")]

    return run


@case(CUBE, numbers(3, 0))
def loops():
    def run(x, n):
        def inner(j, total):
            return j + 1, total * 0.5 + x

        def outer(i, total, rows):
            _, total = paddle.static.nn.while_loop(lambda j, _: j < i, inner, [i * 0, total])
            return i + 1, total.tanh(), paddle.concat([rows, total[:, :1]], 1)

        zero = paddle.zeros([], "int32")
        rows = x[:, : paddle.shape(x)[1] // 6]
        return paddle.static.nn.while_loop(lambda i, *_: i < n, outer, [zero, x + 1, rows])

    return run


@case(CUBE, numbers(3, 0))
def branches():
    def run(x, n):
        cond = paddle.static.nn.cond
        first, second = cond(n > 1, lambda: (x * 2, x.sum(1)), lambda: (x - 1, x.max(2)))
        nested = cond(n < 5, lambda: cond(n > 0, lambda: x.exp(), lambda: x), lambda: x * 0)
        constant = cond(n > 1, lambda: x.sum([0, 2]), lambda: paddle.zeros([6]))
        return first, second, nested, constant

    return run


@case(FIXED, numbers([1], [-1], dtype="int64"), numbers([0.5], [-2], dtype="float32"))
def computed_attributes():
    return lambda x, axis, value: [
        *(x.sum(axis, keepdim=True), x.prod(axis, keepdim=True), x.max(axis, keepdim=True)),
        *(x.cumsum(axis), F.pad(x, [0, 1, 2, 0, 0, 0], value=value)),
    ]
