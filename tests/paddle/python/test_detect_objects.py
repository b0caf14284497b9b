"""examples/detect_objects.py, with a detector of bright quarters."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import paddlet as pl
from checks import ROOT

QUARTERS = np.float32([[[0, 0, 4, 4], [4, 0, 8, 4], [0, 4, 4, 8], [4, 4, 8, 8]]])


def save_detector(folder):
    """Its classes are the three colours."""
    with pl.program_guard(pl.Program()) as program:
        image, scale = pl.data("image", [1, 3, 8, 8]), pl.data("scale_factor", [1, 2])
        scores = pl.sigmoid(image.reshape(1, 3, 2, 4, 2, 4).mean((3, 5))).reshape(1, 3, 4)
        inputs = {"BBoxes": QUARTERS / pl.tile(scale[:, ::-1], 2), "Scores": scores}
        attrs = {"score_threshold": 0.5, "nms_top_k": -1, "keep_top_k": -1, "background_label": -1}
        program.output("rows", program.append_op("multiclass_nms", inputs, attrs))
    pl.Model(program, {}).save(folder / "detector.json")


@pytest.mark.parametrize(("colour", "printed"), [("blue", "blue 100 0 200 50"), ("black", "")])
def test_names_and_boxes_what_it_finds(colour, printed, tmp_path):
    save_detector(tmp_path)
    image = Image.new("RGB", (200, 100))
    image.paste(colour, (100, 0, 200, 50))
    image.save(tmp_path / "in.png")
    (tmp_path / "labels.txt").write_bytes(b"\xef\xbb\xbfred\r\ngreen\r\nblue\r\n")
    arguments = ["detector.json", "in.png", "--labels=labels.txt"]
    command = [sys.executable, ROOT / "examples/detect_objects.py", *arguments]
    words = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    assert words[:1] + words[2:] == printed.split()
    with Image.open(tmp_path / "boxes.png") as marked:
        assert (marked.getpixel((150, 50)) == (255, 0, 0)) == bool(printed)
