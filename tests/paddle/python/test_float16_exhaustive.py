"""All 2^32 pairs of float16, on each instruction set. Run it with `-m exhaustive`."""

import numpy as np
import pytest

import differences
import paddlet as pl
from checks import assert_same, on_isa
from paddlet import _core

EVERY_FLOAT16 = np.arange(2**16, dtype=np.uint16).view(np.float16)
NAMES = ["floor_divide", "remainder", "fmod"]


def check(name, dividends):
    x, y = dividends[:, None], EVERY_FLOAT16
    with differences.without_warnings():
        expected = getattr(np, name)(x, y)
    for isa in _core.supported_isas():
        actual = np.asarray(on_isa(isa, getattr(pl, name), x, y))
        # Nearly all that differ are NaNs, and picking them out is much the quicker.
        differ = actual.view(np.uint16) != expected.view(np.uint16)
        operands = [np.broadcast_to(each, differ.shape)[differ] for each in (x, y)]
        assert_same(actual[differ], expected[differ], operands=operands)


@pytest.mark.parametrize("name", NAMES)
def test_every_divisor_with_some_dividends(name):
    check(name, EVERY_FLOAT16[::2039])


@pytest.mark.exhaustive
@pytest.mark.parametrize("part", range(64))
@pytest.mark.parametrize("name", NAMES)
def test_every_pair(name, part):
    for dividends in EVERY_FLOAT16.reshape(64, -1, 16)[part]:
        check(name, dividends)
