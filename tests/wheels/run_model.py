"""Uses each library that the wheel holds, and says where it ran."""

import os
import pathlib
import platform
import shutil
import sys

import numpy as np

import paddlet as pl

fixtures = pathlib.Path(sys.argv[1])
x, logits = np.load(fixtures / "x.npy"), np.load(fixtures / "logits.npy")

pl.load(fixtures / "paddle_model.pdmodel").save("saved/model.json")
archives = [shutil.make_archive("model", kind, "saved") for kind in ("gztar", "zip")]
for path in (fixtures / "paddle_model.pdmodel", *archives):
    np.testing.assert_allclose(pl.load(path).run([x])[0], logits, atol=1e-4)

angles = np.linspace(-9, 9, 10**6)  # Enough for several threads.
np.testing.assert_allclose(pl.jit(lambda x: 2 * pl.sin(x))(angles), 2 * np.sin(angles), rtol=1e-12)
np.testing.assert_raises(ValueError, pl.add, pl.ones(2), pl.ones(3))

glibc = os.confstr("CS_GNU_LIBC_VERSION")
print(f"Python {platform.python_version()}, NumPy {np.__version__}, {glibc}: ran the model")
