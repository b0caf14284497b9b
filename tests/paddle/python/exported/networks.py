"""Whole networks. `TINY` are small enough to keep, and `FULL` are at their real sizes."""

import paddle
from paddle import nn
from paddle.nn import functional as F
from paddle.vision import models

from exported.case import BATCH, Case, Input, cases_in, floats

TINY = {}
FULL = {}
tiny = cases_in(TINY)
full = cases_in(FULL)


@tiny(floats(BATCH, 3, (8, 12), (8, 6)))
def classifier():
    return nn.Sequential(
        *(nn.Conv2D(3, 4, 3, padding=1), nn.BatchNorm2D(4), nn.Hardswish(), nn.MaxPool2D(2)),
        *(nn.AdaptiveAvgPool2D(1), nn.Flatten(), nn.Linear(4, 3), nn.Softmax()),
    )


class Decoder(nn.Layer):
    """Python's own control flow, on tensors."""

    def __init__(self):
        super().__init__()
        self.step = nn.Linear(3, 3)

    def forward(self, x, count):
        i = paddle.zeros([1], "int64")
        while i < count:
            x = F.tanh(self.step(x))
            if x.sum() > 0:  # noqa: SIM108  PaddlePaddle rewrites the statement.
                x = x - 0.5
            else:
                x = x * 2
            i = i + 1
        return x


@tiny(floats(BATCH, 3), Input((1,), "int64", [[5], [0]]))
def decoder():
    return Decoder()


for _name in (
    *("resnet18", "mobilenet_v1", "mobilenet_v2", "mobilenet_v3_small", "mobilenet_v3_large"),
    *("shufflenet_v2_x1_0", "squeezenet1_1", "densenet121", "googlenet"),
):
    FULL[_name] = Case(getattr(models, _name), (floats(BATCH, 3, 224, 224),))


class Encoder(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(1000, 64, padding_idx=0)
        self.positions = nn.Embedding(64, 64)
        self.layers = nn.TransformerEncoder(
            nn.TransformerEncoderLayer(64, 4, 256, activation="gelu"), 3
        )

    def forward(self, ids):
        x = self.words(ids) + self.positions(paddle.arange(paddle.shape(ids)[1]).astype("int64"))
        mask = (ids > 100).unsqueeze([1, 2])
        return self.layers(x, mask)


@full(Input((BATCH, (17, 40)), "int64", (0, 1000)))
def transformer_encoder():
    return Encoder()


class Tagger(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(1000, 32)
        self.lstm = nn.LSTM(32, 48, num_layers=2, direction="bidirect")
        self.tags = nn.Linear(96, 10)

    def forward(self, ids):
        return self.tags(self.lstm(self.words(ids))[0])


@full(Input((BATCH, (17, 40)), "int64", (0, 1000)))
def lstm():
    return Tagger()
