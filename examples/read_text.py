"""Reads the text in an image with two of PaddleOCR's models, and draws a box round each line.

    pip install . pillow scipy
    python examples/read_text.py MODELS photo.jpg --out boxes.png

MODELS has a folder for each model: one with "det" in its name, and one with "rec".
"""

import argparse
import pathlib
import sys
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from photos import open_upright
from PIL import Image, ImageDraw
from scipy import ndimage, spatial

import paddlet as pl

Array = NDArray[np.floating]

LONGEST_SIDE = 960  # Of what the detector is shown.
SURE_PIXEL = 0.3
SURE_BOX = 0.6
MARGIN = 1.5  # The detector marks a line's core. This, times area over perimeter, restores it.


def as_batch(image: Image.Image, mean: list[float], deviation: list[float]) -> Array:
    blue_green_red = np.asarray(image)[..., ::-1] / 255
    return ((blue_green_red - mean) / deviation).transpose(2, 0, 1)[None].astype(np.float32)


def box_around(pixels: NDArray[np.integer]) -> Array:
    """The smallest rectangle, with its margin. Its corners go clockwise from the top left."""
    corners = (pixels[:, None] + [[0, 0], [0, 1], [1, 0], [1, 1]]).reshape(-1, 2)
    hull = corners[spatial.ConvexHull(corners).vertices]
    edges = hull - np.roll(hull, 1, axis=0)
    angles = (np.arctan2(edges[:, 1], edges[:, 0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    turns = [np.array([[np.cos(a), -np.sin(a)], [np.sin(a), np.cos(a)]]) for a in angles]
    turn = min(turns, key=lambda turn: np.ptp(hull @ turn, axis=0).prod())
    low, high = (hull @ turn).min(axis=0), (hull @ turn).max(axis=0)
    margin = MARGIN * (high - low).prod() / (2 * (high - low).sum())
    (left, top), (right, bottom) = low - margin, high + margin
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]]) @ turn.T


def find_lines(detector: pl.Model, image: Image.Image) -> Iterator[Array]:
    scale = min(1, LONGEST_SIDE / max(image.size))
    width, height = (32 * max(1, round(side * scale / 32)) for side in image.size)
    shown = image.resize((width, height), Image.Resampling.BILINEAR)
    chances = detector.run([as_batch(shown, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])])[0][0, 0]
    regions, _ = ndimage.label(chances > SURE_PIXEL)
    for rows, columns in ndimage.value_indices(regions, ignore_value=0).values():
        if len(rows) >= 9 and chances[rows, columns].mean() > SURE_BOX:
            yield box_around(np.stack([columns, rows], axis=1)) * image.size / (width, height)


def read_line(recognizer: pl.Model, letters: list[str], image: Image.Image, box: Array) -> str:
    width, height = (max(1, round(np.linalg.norm(box[0] - box[i]))) for i in (1, 3))
    quad = box[[0, 3, 2, 1]].ravel().tolist()
    fill = image.resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))
    line = image.transform(
        (width, height), Image.Transform.QUAD, quad, Image.Resampling.BICUBIC, fillcolor=fill
    )
    rows = recognizer.program.var(recognizer.input_names[0]).shape[2]
    rows = rows if isinstance(rows, int) else 32
    line = line.resize((max(rows, round(rows * width / height)), rows), Image.Resampling.BILINEAR)
    (chances,) = recognizer.run([as_batch(line, [0.5], [0.5])])[0]
    if chances.shape[1] - len(letters) not in (1, 2):
        raise ValueError(f"the model has {chances.shape[1]} classes, but {len(letters)} letters")
    # A letter lasts for several steps, and class 0 parts a letter from its double.
    classes = chances.argmax(axis=1)
    names = ["", *letters, " "]
    return "".join(names[i] for i in classes[np.diff(classes, prepend=-1) != 0])


def only_folder(models: pathlib.Path, word: str) -> pathlib.Path:
    found = [path for path in models.iterdir() if path.is_dir() and word in path.name]
    if len(found) != 1:
        raise ValueError(f"{models} has {len(found)} folders with {word!r} in the name; expected 1")
    return found[0]


def read_text(options: argparse.Namespace) -> None:
    detector = pl.load(only_folder(options.models, "det"), device=options.device)
    folder = only_folder(options.models, "rec")
    recognizer = pl.load(folder, device=options.device)
    letters = (options.letters or folder / "dict.txt").read_text("utf-8-sig")
    image = open_upright(options.image)
    marked = image.copy()
    for box in find_lines(detector, image):
        print(read_line(recognizer, letters.rstrip("\n").split("\n"), image, box))
        ImageDraw.Draw(marked).polygon(box.ravel().tolist(), outline="red", width=2)
    marked.save(options.out)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", type=pathlib.Path, metavar="MODELS")
    parser.add_argument("image", type=pathlib.Path, metavar="IMAGE")
    parser.add_argument("--out", default="boxes.png", help="by default, boxes.png")
    parser.add_argument(
        "--letters", type=pathlib.Path, help="one on each line; by default the model's dict.txt"
    )
    parser.add_argument("--device", default="cpu", help="cpu or cuda:N")
    try:
        read_text(parser.parse_args())
    except (OSError, ValueError, RuntimeError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
