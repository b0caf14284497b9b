"""examples/read_text.py, with real models."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import oracle
from checks import ROOT

WORDS = ["Paddle", "reads", "Tensor"]


def read_text(*arguments):
    command = [sys.executable, ROOT / "examples/read_text.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def poster(background="white"):
    image = Image.new("RGBA", (400, 260), background)
    for i, word in enumerate(WORDS):
        ImageDraw.Draw(image).text(
            (40 + 60 * i, 25 + 75 * i), word, "black", ImageFont.load_default(40)
        )
    return image


def save_from_a_turned_camera(path):
    tags = Image.Exif()
    tags[0x0112] = 6
    poster().convert("RGB").transpose(Image.Transpose.ROTATE_90).save(path, "JPEG", exif=tags)


SAVERS = {
    "plain": lambda path: poster().convert("RGB").save(path),
    "clear": lambda path: poster((0, 0, 0, 0)).save(path),
    "deep": lambda path: Image.fromarray(np.uint16(poster().convert("L")) * 257).save(path),
    "slanted": lambda path: poster().rotate(12, Image.Resampling.BICUBIC).save(path),
    "turned": save_from_a_turned_camera,
}


@pytest.mark.parametrize("way", SAVERS)
def test_reads_the_words_and_boxes_them(way, tmp_path):
    SAVERS[way](tmp_path / "in.png")
    done = read_text(oracle.outside_model(""), tmp_path / "in.png", "--out", tmp_path / "out.png")
    assert done.stdout.split() == WORDS, done.stderr
    with Image.open(tmp_path / "out.png") as marked:
        assert marked.size == (400, 260)
        is_red = (np.asarray(marked) == (255, 0, 0)).all(axis=2)
    assert all(is_red[top : top + 60].sum() > 200 for top in (20, 95, 170))


def test_says_which_model_is_missing(tmp_path):
    done = read_text(tmp_path, "in.png")
    assert done.returncode == 1
    assert "0 folders with 'det' in the name" in done.stderr
