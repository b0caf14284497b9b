"""What is timed."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
Feed = dict[str, Array]


class Source(Enum):
    OCR = auto()  # The folder of real models.
    NETWORKS = auto()  # networks.py.
    QUANTISED = auto()  # Those, by quantise.py.
    CORPUS = auto()


@dataclass(frozen=True)
class Row:
    name: str
    source: Source
    model: str
    shape: Shape | None = None  # Of the image, unless the model comes with inputs.
    is_stream: bool = False  # Every image has a new size.
    gives_boxes: bool = False
    in_float32: str | None = None  # For narrow weights, the row of the same network without them.
    tolerance: float = 1e-4  # Relative to the largest result, if that is above 1.

    def shapes(self) -> list[Shape | None]:
        """One pass. A stream's images have sides from 256 to 960, as PaddleOCR's do."""
        if not self.is_stream:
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


def feed_for(program: Path, shape: Shape | None) -> Feed:
    """An image for a PaddleOCR model, or the inputs that are saved beside the program."""
    return {"x": image(shape)} if shape else dict(np.load(program.with_name("feed.npz")))


_OCR, _NETWORKS, _QUANTISED, _CORPUS = Source
ROWS = [
    Row("v2 classifier, 1", _OCR, "ppocr_v2_cls", (1, 3, 48, 192)),
    Row("v2 classifier, 16", _OCR, "ppocr_v2_cls", (16, 3, 48, 192)),
    Row("v3 detector", _OCR, "ppocr_v3_det_en", (1, 3, 640, 640)),
    Row("v3 detector, new sizes", _OCR, "ppocr_v3_det_en", is_stream=True),
    Row("v2 recogniser, 8", _OCR, "ppocr_v2_rec_en", (8, 3, 32, 320)),
    Row("v5 detector", _OCR, "pir_ppocr_v5_det", (1, 3, 640, 640)),
    Row("v5 recogniser, 8", _OCR, "pir_ppocr_v5_rec", (8, 3, 48, 320)),
    Row("ResNet-18", _NETWORKS, "resnet18"),
    Row("ResNet-50", _NETWORKS, "resnet50"),
    Row("ResNeXt-50", _NETWORKS, "resnext50"),
    Row("MobileNetV1", _NETWORKS, "mobilenet_v1"),
    Row("MobileNetV2", _NETWORKS, "mobilenet_v2"),
    Row("MobileNetV3-Large", _NETWORKS, "mobilenet_v3_large"),
    Row("U-Net", _NETWORKS, "unet"),
    Row("encoder, 4 of 96 tokens", _NETWORKS, "short_encoder"),
    Row("encoder, 1,024 tokens", _NETWORKS, "long_encoder"),
    Row("MLP", _NETWORKS, "mlp"),
    Row("BERT-base", _NETWORKS, "bert"),
    Row("ViT-B/16", _NETWORKS, "vit"),
    Row("decoder token", _NETWORKS, "decoder"),
    Row("PP-YOLOE-s", _CORPUS, "det_ppyoloe_s_mot", gives_boxes=True),
    Row("PicoDet-s", _CORPUS, "det_picodet_s_416", gives_boxes=True),
    Row("PicoDet, no NMS", _CORPUS, "det_picodet_lcnet_no_postprocess"),
    Row("YOLOv3", _CORPUS, "det_yolov3_darknet53", gives_boxes=True),
    Row("BlazeFace", _CORPUS, "face_blazeface_fluid", gives_boxes=True),
    Row("MobileFaceNet", _CORPUS, "face_mobilefacenet"),
    Row("ShuffleNet", _CORPUS, "cls_shufflenet_fluid"),
    Row("PP-LCNetV2", _CORPUS, "cls_pplcnet_v2"),
    Row("BiSeNetV2", _CORPUS, "seg_bisenet_v2"),
    Row("DeepLabV3+", _CORPUS, "seg_deeplabv3p_r101"),
    Row("MODNet", _CORPUS, "seg_modnet_matting"),
    Row("SVTR recogniser", _CORPUS, "ocr_v3_rec_svtr"),
    Row("v4 server detector", _CORPUS, "ocr_v4_det_server"),
    Row("decoder token, float16", _NETWORKS, "decoder_float16", in_float32="decoder token"),
    # One rounding that tips spreads through all the later layers, in any runtime.
    Row("ResNet-50, int8", _QUANTISED, "resnet50_int8", in_float32="ResNet-50", tolerance=0.3),
    Row(
        "MobileNetV2, int8",
        _QUANTISED,
        "mobilenet_v2_int8",
        in_float32="MobileNetV2",
        tolerance=0.3,
    ),
]
