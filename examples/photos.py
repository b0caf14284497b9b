"""What the examples on images share."""

import pathlib

from PIL import Image, ImageOps


def open_upright(path: pathlib.Path) -> Image.Image:
    """As a viewer would show it: turned as the camera says, and on white where it is clear."""
    with Image.open(path) as stored:
        image = ImageOps.exif_transpose(stored)
    if image.mode.startswith("I"):
        image = image.point(lambda level: level / 257)
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
