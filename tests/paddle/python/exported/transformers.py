"""The kinds of transformer in text, vision, speech and formula models, at small sizes."""

import paddle
from paddle import nn
from paddle.nn import functional as F

from exported.case import BATCH, Input, cases_in, floats

CASES = {}
case = cases_in(CASES)

WIDTH, HEADS = 32, 4
HEAD = WIDTH // HEADS
LENGTH = (9, 14)


def by_head(x):
    return x.reshape([0, 0, HEADS, HEAD]).transpose([0, 2, 1, 3])


def attend(scores, values):
    return (F.softmax(scores / HEAD**0.5) @ values).transpose([0, 2, 1, 3]).flatten(2)


class Projections(nn.Layer):
    def __init__(self):
        super().__init__()
        self.all = nn.Linear(WIDTH, 3 * WIDTH)

    def forward(self, x):
        return [by_head(part) for part in self.all(x).chunk(3, -1)]


class Bert(nn.Layer):
    """With ERNIE's positions and mask, a pooler, and the mean that sentence encoders take."""

    def __init__(self):
        super().__init__()
        self.words, self.places, self.kinds = (nn.Embedding(n, WIDTH) for n in (20, 16, 2))
        self.norm, self.pooler = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH)
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 64, activation="gelu")
        self.layers = nn.TransformerEncoder(layer, 2)

    def forward(self, ids, kinds):
        ones = paddle.ones_like(ids)
        x = self.words(ids) + self.places(ones.cumsum(1) - ones) + self.kinds(kinds)
        is_word = (ids != 0).astype("float32")
        x = self.layers(self.norm(x), (is_word.unsqueeze([1, 2]) - 1) * 1e4)
        mean = (x * is_word.unsqueeze(-1)).sum(1) / is_word.sum(1, keepdim=True).clip(min=1e-9)
        return x, F.tanh(self.pooler(x[:, 0])), F.normalize(mean)


@case(Input((BATCH, LENGTH), "int64", (0, 20)), Input((BATCH, LENGTH), "int64", (0, 2)))
def bert():
    return Bert()


class Swin(nn.Layer):
    """A block with shifted windows, on an image that it must pad, and the merging of patches."""

    SIDE, SHIFT = 4, 2

    def __init__(self):
        super().__init__()
        self.patches, self.norm = nn.Conv2D(3, WIDTH, 2, 2), nn.LayerNorm(WIDTH)
        self.projections, self.merge = Projections(), nn.Linear(4 * WIDTH, WIDTH)
        self.biases = self.create_parameter([(2 * self.SIDE - 1) ** 2, HEADS])

    def windows(self, x, rows, columns):
        depth = x.shape[-1]
        x = x.reshape([-1, rows, self.SIDE, columns, self.SIDE, depth])
        return x.transpose([0, 1, 3, 2, 4, 5]).reshape([-1, self.SIDE**2, depth])

    def relative_bias(self):
        places = paddle.stack(paddle.meshgrid([paddle.arange(self.SIDE)] * 2)).flatten(1)
        apart = places.unsqueeze(2) - places.unsqueeze(1) + (self.SIDE - 1)
        index = (apart[0] * (2 * self.SIDE - 1) + apart[1]).flatten()
        return self.biases.index_select(index).t().reshape([HEADS, self.SIDE**2, self.SIDE**2])

    def mask(self, rows, columns):
        regions = paddle.zeros([1, rows * self.SIDE, columns * self.SIDE, 1])
        regions[:, -self.SHIFT :] = 2
        regions[:, :, -self.SHIFT :] = regions[:, :, -self.SHIFT :] + 1
        regions = self.windows(regions, rows, columns)
        return (regions != regions.transpose([0, 2, 1])).astype("float32").unsqueeze(1) * -100

    def forward(self, image):
        x = self.patches(image).transpose([0, 2, 3, 1])
        height, width = paddle.shape(x)[1], paddle.shape(x)[2]
        rows, columns = (height + self.SIDE - 1) // self.SIDE, (width + self.SIDE - 1) // self.SIDE
        none = paddle.zeros_like(rows)
        margins = paddle.stack([none, columns * self.SIDE - width, none, rows * self.SIDE - height])
        y = F.pad(self.norm(x), margins.flatten().astype("int32"), data_format="NHWC")
        q, k, v = self.projections(self.windows(y.roll([-self.SHIFT] * 2, [1, 2]), rows, columns))
        area = [HEADS, self.SIDE**2, self.SIDE**2]
        scores = (q.matmul(k, transpose_y=True) + self.relative_bias()).reshape(
            [-1, rows * columns, *area]
        )
        y = attend((scores + self.mask(rows, columns)).reshape([-1, *area]), v)
        y = y.reshape([-1, rows, columns, self.SIDE, self.SIDE, WIDTH]).transpose(
            [0, 1, 3, 2, 4, 5]
        )
        y = y.reshape([-1, rows * self.SIDE, columns * self.SIDE, WIDTH])
        x = x + y.roll([self.SHIFT] * 2, [1, 2])[:, :height, :width]
        return self.merge(paddle.concat([x[:, i::2, j::2] for i in (0, 1) for j in (0, 1)], -1))


@case(floats(BATCH, 3, (16, 20), (12, 28)))
def swin():
    return Swin()


class Conformer(nn.Layer):
    """Subsampling, and a block with relative positions and a mask from the lengths."""

    def __init__(self):
        super().__init__()
        self.subsample, self.embed = nn.Conv2D(1, 4, 3, 2), nn.Linear(4 * 5, WIDTH)
        self.feed = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.Swish())
        self.projections, self.norm = Projections(), nn.LayerNorm(WIDTH)
        self.expand = nn.Conv1D(WIDTH, 2 * WIDTH, 1)
        self.mix = nn.Sequential(
            nn.Conv1D(WIDTH, WIDTH, 5, padding=2, groups=WIDTH), nn.BatchNorm1D(WIDTH), nn.Swish()
        )

    def forward(self, frames, lengths):
        x = self.embed(
            F.relu(self.subsample(frames.unsqueeze(1))).transpose([0, 2, 1, 3]).flatten(2)
        )
        count = paddle.shape(x)[1]
        x = x + self.feed(x) / 2
        angles = paddle.arange(count).astype("float32").unsqueeze(1) * paddle.logspace(
            0, -4, HEAD // 2
        )
        q, k, v = self.projections(x)
        by_place = paddle.einsum("bhtd,sd->bhts", q, paddle.concat([angles.sin(), angles.cos()], 1))
        by_place = F.pad(by_place, [1, 0, 0, 0]).reshape([0, 0, count + 1, count])[:, :, 1:]
        is_padding = F.sequence_mask(lengths // 2, count).unsqueeze([1, 2]) == 0
        scores = (q.matmul(k, transpose_y=True) + by_place).masked_fill(is_padding, -float("inf"))
        x = x + attend(scores, v)
        x = x + self.mix(F.glu(self.expand(x.transpose([0, 2, 1])), 1)).transpose([0, 2, 1])
        return F.log_softmax(self.norm(x))


@case(floats(BATCH, (21, 30), 11), Input((BATCH,), "int64", (8, 20)))
def conformer():
    return Conformer()


class GreedyDecoder(nn.Layer):
    """With rotary embeddings and a cache that grows. It lists its tokens in a tensor array."""

    def __init__(self):
        super().__init__()
        self.words, self.projections = nn.Embedding(20, WIDTH), Projections()
        self.gate, self.head = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, 20)

    def step(self, ids, keys, values):
        x = self.words(ids) * 4
        seen = paddle.shape(keys)[2]
        places = paddle.arange(paddle.shape(ids)[1]).astype("float32") + seen.astype("float32")
        angles = paddle.outer(places, paddle.logspace(0, -3, HEAD // 2)).tile([1, 2])
        q, k, v = self.projections(x * paddle.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6))
        q, k = (
            y * angles.cos()
            + paddle.concat([-y[..., HEAD // 2 :], y[..., : HEAD // 2]], -1) * angles.sin()
            for y in (q, k)
        )
        keys, values = paddle.concat([keys, k], 2), paddle.concat([values, v], 2)
        is_later = paddle.arange(paddle.shape(keys)[2]).astype("float32") > places.unsqueeze(1)
        x = x + attend(q.matmul(keys, transpose_y=True) - is_later.astype("float32") * 1e9, values)
        gate, up = self.gate(x[:, -1:]).chunk(2, -1)
        return self.head(F.silu(gate) * up), keys, values

    def forward(self, prompt, count):
        empty = paddle.zeros([paddle.shape(prompt)[0], HEADS, 0, HEAD])
        scores, keys, values = self.step(prompt, empty, empty)
        tokens, i = [], paddle.zeros([1], "int64")
        while i < count:
            token = scores.argmax(-1)
            tokens.append(token)
            scores, keys, values = self.step(token, keys, values)
            i = i + 1
        return paddle.concat(tokens, 1), scores, keys


@case(Input((BATCH, (3, 5)), "int64", (0, 20)), Input((1,), "int64", [[6], [2]]))
def greedy_decoder():
    return GreedyDecoder()
