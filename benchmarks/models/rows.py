"""What is timed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Row:
    name: str
    model: str
    shape: Shape | None  # None for a stream, in which every image has a new size.

    def shapes(self) -> list[Shape]:
        """One pass. A stream's images have sides from 256 to 960, as PaddleOCR's do."""
        if self.shape:
            return [self.shape]
        sides = range(256, 961, 32)
        sizes = [(1, 3, height, width) for height in sides for width in sides]
        return [sizes[i] for i in np.random.default_rng(0).permutation(len(sizes))]


def image(shape: Shape) -> Array:
    """Dashes on a plain ground. On noise, a detector's every answer would be 0."""
    batch, channels, height, width = shape
    cells = np.random.default_rng(0).random((batch, 1, height // 8 + 1, width // 2 + 1), np.float32)
    cells[:, :, 1::3] = cells[:, :, 2::3] = 1
    plane = np.sign(cells - 0.5).repeat(8, 2).repeat(2, 3)[:, :, :height, :width]
    return np.ascontiguousarray(plane.repeat(channels, 1))


ROWS = [
    Row("v2 classifier, 1", "ppocr_v2_cls", (1, 3, 48, 192)),
    Row("v2 classifier, 16", "ppocr_v2_cls", (16, 3, 48, 192)),
    Row("v3 detector", "ppocr_v3_det_en", (1, 3, 640, 640)),
    Row("v2 recogniser, 8", "ppocr_v2_rec_en", (8, 3, 32, 320)),
    Row("v5 detector", "pir_ppocr_v5_det", (1, 3, 640, 640)),
    Row("v5 recogniser, 8", "pir_ppocr_v5_rec", (8, 3, 48, 320)),
    Row("ResNet-18", "resnet18", (1, 3, 224, 224)),
    Row("MobileNetV3-Large", "mobilenet_v3_large", (1, 3, 224, 224)),
    Row("v3 detector, new sizes", "ppocr_v3_det_en", None),
]
