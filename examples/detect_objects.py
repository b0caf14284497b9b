"""Finds the objects in an image with one of PaddleDetection's models, and draws a box round each.

    pip install . pillow
    python examples/detect_objects.py MODEL photo.jpg --out boxes.png

MODEL was exported with its last step, NMS, as PicoDet, PP-YOLOE and YOLOv3 are by default.
"""

import argparse
import pathlib
import sys

import numpy as np
from numpy.typing import NDArray
from photos import open_upright
from PIL import Image, ImageDraw

import paddlet as pl

MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]  # ImageNet's.
SIDE = 640  # Of what the model is shown, unless it says.


def detect(model: pl.Model, image: Image.Image, standardises: bool) -> NDArray[np.floating]:
    """Gives a row of (class, score, left, top, right, bottom) for each object."""
    declared = model.program.var("image").shape[2:]
    height, width = (size if isinstance(size, int) else SIDE for size in declared)
    pixels = np.asarray(image.resize((width, height), Image.Resampling.BICUBIC)) / 255
    known = {
        "image": ((pixels - MEAN) / DEVIATION if standardises else pixels).transpose(2, 0, 1),
        "im_shape": [height, width],
        "im_size": [image.height, image.width],
        "scale_factor": [height / image.height, width / image.width],
    }
    if unknown := set(model.input_names) - set(known):
        raise ValueError(f"the model has the inputs {sorted(unknown)}, which are not a detector's")
    feed = {n: np.array([known[n]], str(model.program.var(n).dtype)) for n in model.input_names}
    rows = model.run(feed)[0]
    if rows.size <= 1:  # Old models say that they found nothing with [[-1]].
        return np.empty((0, 6))
    if rows.shape[1:] != (6,):
        raise ValueError(f"the model gives the shape {rows.shape}; export it with NMS")
    return rows


def draw_objects(options: argparse.Namespace) -> None:
    names = (
        dict(enumerate(options.labels.read_text("utf-8-sig").splitlines()))
        if options.labels
        else {}
    )
    image = open_upright(options.image)
    rows = detect(pl.load(options.model, device=options.device), image, not options.plain_pixels)
    pen = ImageDraw.Draw(image)
    for label, score, left, top, right, bottom in rows[rows[:, 1] >= options.threshold].tolist():
        caption = f"{names.get(int(label), int(label))} {score:.2f}"
        print(caption, *map(round, (left, top, right, bottom)))
        pen.rectangle((left, top, max(left, right), max(top, bottom)), outline="red", width=2)
        pen.text((left + 4, top + 2), caption, "white", stroke_width=1, stroke_fill="black")
    image.save(options.out)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=pathlib.Path, metavar="MODEL")
    parser.add_argument("image", type=pathlib.Path, metavar="IMAGE")
    parser.add_argument("--out", default="boxes.png", help="by default, boxes.png")
    parser.add_argument("--labels", type=pathlib.Path, help="the classes' names, one on each line")
    parser.add_argument(
        "--threshold", type=float, default=0.5, help="the least score; by default 0.5"
    )
    parser.add_argument(
        "--plain-pixels",
        action="store_true",
        help="for a model that takes 0 to 1, as PP-YOLOE+ does",
    )
    parser.add_argument("--device", default="cpu", help="cpu or cuda:N")
    try:
        draw_objects(parser.parse_args())
    except (OSError, ValueError, RuntimeError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
