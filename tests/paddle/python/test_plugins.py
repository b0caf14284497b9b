"""examples/plugin. Each test has a process of its own, since an op stays registered."""

import json
import shutil
import sys

import numpy as np
import pytest

import paddlet as pl
from checks import ROOT, built, run, run_python

PROGRAM = ROOT / "examples/plugin/program.json"


@pytest.fixture
def folder(tmp_path):
    shutil.copy(built("lib/cube.so"), tmp_path)
    return tmp_path


@pytest.mark.parametrize("others", ["", "import paddle, torch"])
def test_an_op_runs_eagerly_is_differentiated_and_is_saved(folder, others):
    printed = run_python(
        f"""
        {others}
        import paddlet as pl
        print(pl.load_plugin("cube.so"), pl.load_plugin("cube.so"))
        cube = lambda x: pl.run_op("example.cube", dict(X=x))
        print(cube([-2.0, 3.0]).tolist(), pl.grad(pl.grad(cube))(2.0).item())
        pl.load("{PROGRAM}").save("cubes.json")
        print(pl.load("cubes").run([[4]])[0], "libpaddlet" in open("/proc/self/maps").read())
        """,
        cwd=folder,
    )
    assert printed.splitlines() == [
        "['example.cube'] ['example.cube']",
        "[-8.0, 27.0] 12.0",
        "[64.] False",
    ]


def test_op_test_checks_a_plugins_op(folder):
    source = """
        import unittest, numpy as np, paddlet as pl, paddlet.testing

        class TestCube(paddlet.testing.OpTest):
            def setUp(self):
                pl.load_plugin("cube.so")
                self.op_type = "example.cube"
                self.inputs = dict(X=np.array([-2.0, 3.0]))
                self.outputs = dict(Out=np.array([-8.0, 27.0]))

            def test(self):
                self.check_output()
                self.check_grad(["X"], "Out")

        print(unittest.main(exit=False).result)
        """
    assert "run=1 errors=0 failures=0" in run_python(source, cwd=folder)


@pytest.mark.parametrize("is_native", [False, True])
def test_the_command_loads_it(folder, is_native):
    command = [built("bin/paddlet")] if is_native else [sys.executable, "-m", "paddlet"]
    np.save(folder / "x.npy", np.float32([2]))
    assert "[8.0]" in run(*command, "run", PROGRAM, "x=x.npy", "--plugin=cube.so", cwd=folder)
    assert 'unknown op "example.cube"' in run(*command, "inspect", PROGRAM, status=1)

    shutil.copy(folder / "cube.so", folder / "twin.so")
    flags = "--plugin=cube.so", "--plugin=twin.so"
    assert 'already an op "example.cube"' in run(*command, "ops", *flags, cwd=folder, status=1)


def test_a_plugin_supplies_an_op_that_a_model_lacks(tmp_path):
    printed = run_python(
        f"""
        import numpy as np, paddle, paddlet as pl
        paddle.enable_static()
        x = paddle.static.data("x", [-1])
        y = paddle.nn.clip.clip_by_norm(x, 2.5)
        paddle.static.save_inference_model("pir", x, y, paddle.static.Executor())
        try:
            pl.load("pir")
        except ValueError as error:
            print("pd_op.clip_by_norm" in str(error))
        pl.load_plugin("{built("lib/clip_by_norm.so")}")
        x, expected = np.float32([-3, 4]), [-1.5, 2]
        pl.load("pir").save("protobuf")
        for path in "pir", "protobuf":
            print(np.allclose(pl.load(path).run([x])[0], expected))
        first = lambda x: pl.run_op("example.clip_by_norm", dict(X=x), dict(max_norm=2.5))[0]
        print(np.allclose(pl.grad(first)(x).numpy(), [0.32, 0.24]))
        """,
        cwd=tmp_path,
    )
    assert printed.split()[-4:] == ["True"] * 4


def test_no_built_in_op_has_a_dot():
    ops = json.loads(run(sys.executable, "-m", "paddlet", "ops", "--json"))
    assert {"." in op["type"] for op in ops} == {False}


@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
def test_mixed_precision_leaves_an_op_without_such_a_kernel_in_float32(folder, precision):
    printed = run_python(
        f"""
        import paddlet as pl
        pl.load_plugin("cube.so")
        w = pl.parameter("w", [1, 1], 2.0)
        loss = pl.run_op("example.cube", dict(X=pl.data("x", [1, 1]) @ w)).sum()
        pl.optimizer.SGD(0.5).minimize(loss, precision="{precision}")
        executor = pl.Executor()
        executor.run(pl.default_main_program().startup)
        print(executor.run(feed=dict(x=[[1.5]]), fetch_list=loss)[0])
        """,
        cwd=folder,
    )
    assert float(printed) == 27


def test_the_c_api_loads_it(folder):
    printed = run_python(
        f"""
        import ctypes
        c, model = ctypes.CDLL("{built("lib/libpaddlet.so")}"), ctypes.c_void_p()
        load = lambda: c.paddlet_load(b"{PROGRAM}", None, ctypes.byref(model))
        print(load(), c.paddlet_load_plugin(b"no.so"), c.paddlet_load_plugin(b"cube.so"), load())
        """,
        cwd=folder,
    )
    assert printed.split() == ["1", "5", "0", "0"]


def test_what_is_no_plugin_of_this_release_is_refused(folder):
    version = f"PADDLET_{pl.__version__}".encode()
    stale = (folder / "cube.so").read_bytes().replace(version, version[:-1] + b"x")
    (folder / "stale.so").write_bytes(stale)
    for path, reason in [
        (folder / "missing.so", "No such file"),
        (PROGRAM, "invalid ELF header"),
        (np.linalg._umath_linalg.__file__, "no PADDLET_PLUGIN function"),
        (folder / "stale.so", "build it again"),
    ]:
        with pytest.raises(OSError, match=reason):
            pl.load_plugin(path)
