"""The real rapidocr-paddle and paddleocr, unmodified, on a rendered page."""

import importlib
import os

import pytest

from checks import ROOT, run


@pytest.fixture
def applications(monkeypatch):
    if "PADDLET_OCR_PYTHON" not in os.environ:
        pytest.skip("PADDLET_OCR_PYTHON names no Python with rapidocr-paddle and paddleocr")
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module("benchmarks.ocr.applications")


@pytest.mark.usefixtures("applications")
def test_their_environment_has_no_paddlepaddle():
    printed = run(os.environ["PADDLET_OCR_PYTHON"], "-I", "-c", "import paddle", status=1)
    assert "No module named 'paddle'" in printed


@pytest.mark.parametrize("application", ["rapidocr", "paddleocr"])
def test_it_reads_what_it_reads_on_paddlepaddle(application, applications):
    ours, theirs = (
        applications.read_page(application, runtime, threads=1, runs=1)
        for runtime in (applications.PADDLET, applications.PADDLE)
    )
    assert "Paddlet" in ours.runtime
    assert "Paddlet" not in theirs.runtime
    assert ours.text == theirs.text
    # The model may drop a space.
    assert "".join(ours.text).replace(" ", "") == "".join(ours.printed).replace(" ", "")
