"""Has PaddlePaddle export the networks that come from no model zoo, with seeded weights.

Usage, with tests/paddle/python on the path: python -m benchmarks.models.networks NAME FOLDER
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import paddle
from paddle import Tensor, nn
from paddle.nn import functional as F
from paddle.vision import models

from exported.__main__ import export_layer
from exported.case import Case, Input, floats


def _encoder(width: int, heads: int, depth: int, *, norm_first: bool = False) -> nn.Layer:
    layer = nn.TransformerEncoderLayer(
        width, heads, 4 * width, dropout=0, activation="gelu", normalize_before=norm_first
    )
    return nn.TransformerEncoder(layer, depth)


def _mlp() -> nn.Layer:
    hidden = [each for _ in range(3) for each in (nn.Linear(1024, 1024), nn.ReLU())]
    return nn.Sequential(nn.Linear(784, 1024), nn.ReLU(), *hidden, nn.Linear(1024, 10))


class _UNet(nn.Layer):
    """It goes up once by a 4x4 transposed convolution, and twice by bilinear resizing."""

    def __init__(self) -> None:
        super().__init__()
        pairs = ((3, 32), (32, 64), (64, 128), (128, 256))
        self.down = nn.LayerList(self._block(*pair) for pair in pairs)
        self.widen = nn.Conv2DTranspose(256, 128, 4, 2, 1)
        self.up = nn.LayerList(self._block(*pair) for pair in ((256, 128), (192, 64), (96, 32)))
        self.head = nn.Conv2D(32, 2, 1)

    @staticmethod
    def _block(inputs: int, outputs: int) -> nn.Layer:
        return nn.Sequential(
            *(nn.Conv2D(inputs, outputs, 3, padding=1), nn.BatchNorm2D(outputs), nn.Silu()),
            *(nn.Conv2D(outputs, outputs, 3, padding=1), nn.BatchNorm2D(outputs), nn.Silu()),
        )

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for level, block in enumerate(self.down):
            x = block(F.max_pool2d(x, 2) if level else x)
            skips.append(x)
        for level, block in enumerate(self.up):
            skip = skips[2 - level]
            x = F.interpolate(x, skip.shape[2:], mode="bilinear") if level else self.widen(x)
            x = block(paddle.concat([x, skip], 1))
        return self.head(x)


class _Bert(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(30522, 768), nn.Embedding(512, 768)
        self.norm, self.layers = nn.LayerNorm(768), _encoder(768, 12, 12)

    def forward(self, ids: Tensor) -> Tensor:
        x = self.norm(self.words(ids) + self.places(paddle.arange(ids.shape[1])))
        return self.layers(x, (ids == 0).astype("float32").unsqueeze([1, 2]) * -1e4)


class _Vit(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2D(3, 768, 16, 16)
        self.token = self.create_parameter([1, 1, 768])
        self.places = self.create_parameter([1, 197, 768])
        self.layers = _encoder(768, 12, 12, norm_first=True)
        self.head = nn.Sequential(nn.LayerNorm(768), nn.Linear(768, 1000))

    def forward(self, image: Tensor) -> Tensor:
        x = paddle.concat([self.token, self.patches(image).flatten(2).transpose([0, 2, 1])], 1)
        return self.head(self.layers(x + self.places)[:, 0])


class _StoredLinear(nn.Layer):
    """It keeps its weights as `dtype`, and computes in float32."""

    def __init__(self, inputs: int, outputs: int, dtype: str) -> None:
        super().__init__()
        values = (paddle.randn([inputs, outputs]) / inputs**0.5).astype(dtype).numpy()
        self.weight = self.create_parameter(
            values.shape, dtype=dtype, default_initializer=nn.initializer.Constant(0)
        )
        self.weight.set_value(values)
        self.bias = self.create_parameter([outputs], is_bias=True)

    def forward(self, x: Tensor) -> Tensor:
        return x @ self.weight.astype("float32") + self.bias


class _DecoderBlock(nn.Layer):
    def __init__(self, dtype: str) -> None:
        super().__init__()
        linear = partial(_StoredLinear, dtype=dtype)
        self.project = nn.Sequential(nn.LayerNorm(768), linear(768, 3 * 768))
        self.merge = linear(768, 768)
        self.feed = nn.Sequential(
            nn.LayerNorm(768), linear(768, 3072), nn.GELU(approximate=True), linear(3072, 768)
        )

    def forward(self, x: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        q, k, v = (part.reshape([1, 12, 1, 64]) for part in self.project(x).chunk(3, -1))
        scores = q.matmul(paddle.concat([keys, k], 2), transpose_y=True) / 8
        x = x + self.merge((F.softmax(scores) @ paddle.concat([values, v], 2)).reshape([1, 1, 768]))
        return x + self.feed(x)


class _Decoder(nn.Layer):
    """GPT-2's small size: from a token's embedding and the cache, the next token's scores."""

    def __init__(self, dtype: str) -> None:
        super().__init__()
        self.blocks = nn.LayerList(_DecoderBlock(dtype) for _ in range(12))
        self.head = nn.Sequential(nn.LayerNorm(768), _StoredLinear(768, 50257, dtype))

    def forward(self, x: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        for index, block in enumerate(self.blocks):
            x = block(x, keys[index], values[index])
        return self.head(x)


_IMAGE = (floats(1, 3, 224, 224),)
_TOKEN = (floats(1, 1, 768), *[floats(12, 1, 12, 127, 64)] * 2)
_NETWORKS = {
    "resnet18": Case(models.resnet18, _IMAGE),
    "resnet50": Case(models.resnet50, _IMAGE),
    "resnext50": Case(models.resnext50_32x4d, _IMAGE),
    "mobilenet_v1": Case(models.mobilenet_v1, _IMAGE),
    "mobilenet_v2": Case(models.mobilenet_v2, _IMAGE),
    "mobilenet_v3_large": Case(models.mobilenet_v3_large, _IMAGE),
    "unet": Case(_UNet, (floats(1, 3, 128, 128),)),
    "short_encoder": Case(partial(_encoder, 384, 6, 4), (floats(4, 96, 384),)),
    "long_encoder": Case(partial(_encoder, 256, 4, 2), (floats(1, 1024, 256),)),
    "mlp": Case(_mlp, (floats(1, 784),)),
    "bert": Case(_Bert, (Input((1, 128), "int64", (0, 30522)),)),
    "vit": Case(_Vit, _IMAGE),
    "decoder": Case(partial(_Decoder, "float32"), _TOKEN),
    "decoder_float16": Case(partial(_Decoder, "float16"), _TOKEN),
}


def main(name: str, folder: str) -> None:
    paddle.seed(1)
    random = np.random.default_rng(1)
    inputs = [given.sample(random, 0) for given in _NETWORKS[name].inputs]
    with paddle.no_grad():
        export_layer(_NETWORKS[name], f"{folder}/model", [inputs], random)
    np.savez(Path(folder, "feed.npz"), **{f"x{i}": x for i, x in enumerate(inputs)})


if __name__ == "__main__":
    main(*sys.argv[1:])
