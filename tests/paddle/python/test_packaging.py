"""The installed package, and the ways of installing it."""

import importlib.metadata
import os
import pathlib
import re
import sys
import sysconfig
import tempfile

import numpy as np
import pytest

import paddlet as pl
from checks import ROOT, assert_same, run
from paddlet import _core

PACKAGE = pathlib.Path(pl.__file__).parent
COMMAND = pathlib.Path(sysconfig.get_path("scripts"), "paddlet")
RUNTIMES = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+))\.so")


def test_the_wheel_holds_the_package_and_nothing_else():
    files = {str(file) for file in importlib.metadata.files("paddlet") if file.suffix != ".pyc"}
    sources = {f"paddlet/{file.name}" for file in (ROOT / "paddle/python/paddlet").glob("*.py")}
    assert files >= {"paddlet/py.typed", "paddlet/_core.pyi", *sources}
    assert not [name for name in files if name.endswith((".h", ".a", ".cmake"))]
    assert len([name for name in files if "libsleef.so" in name]) == 1
    assert pl.__version__ == importlib.metadata.version("paddlet")


def test_the_extension_needs_only_the_runtimes_from_outside():
    found = dict(re.findall(r"(\S+) => (\S+)", run("ldd", _core.__file__)))
    carried = {name for name, path in found.items() if pathlib.Path(path).is_relative_to(PACKAGE)}
    expected = {"liblzma", "libprotobuf-lite", "libsleef", "libz"}
    assert {name.split(".")[0] for name in carried} == expected
    assert [name for name in found.keys() - carried if not RUNTIMES.match(name)] == []


def test_the_command_runs_a_saved_trace(tmp_path):
    x = np.array([7, -7], np.int16)
    np.save(tmp_path / "x.npy", x)
    pl.jit(lambda x: x // 2).program(x).save(tmp_path / "halve.json")
    assert "[ 3, -4]" in run(COMMAND, "run", "halve.json", "x=x.npy", "--out=.", cwd=tmp_path)
    assert_same(np.load(tmp_path / "out.npy"), x // 2)


def test_the_commands_exit_status():
    assert "elementwise_floordiv" in run(sys.executable, "-m", "paddlet", "ops")
    assert "missing.json" in run(COMMAND, "run", "missing.json", status=1)
    assert "frobnicate" in run(COMMAND, "frobnicate", status=2)


@pytest.mark.parametrize("package", ["nlohmann_json", "PkgConfig", "Python"])
def test_a_missing_system_package_names_the_script(package):
    options = ["-DWITH_GPU=OFF", "-DPADDLET_WITH_GLOG=OFF", "-DPADDLET_BUILD_PYTHON=ON"]
    hidden = f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON"
    assert "scripts/install-dependencies" in run("cmake", ROOT, *options, hidden, status=1)


@pytest.mark.install
@pytest.mark.parametrize("route", ["{}", "git+file://{}"], ids=["checkout", "git"])
def test_pip_installs_the_last_commit_into_a_new_environment(route, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path)
    # With the same relative paths and flags, the compiler's cache serves both routes.
    settings = ["build-dir=build/python", "cmake.define.PADDLET_WERROR=ON"]
    options = [f"--config-settings={each}" for each in settings]
    env = os.environ | {"CCACHE_BASEDIR": "/", "CCACHE_NOHASHDIR": "1"}
    with tempfile.TemporaryDirectory() as clone:
        run("git", "clone", ROOT, clone)
        run(tmp_path / "bin/pip", "install", *options, route.format(clone), env=env, timeout=3600)
    program = "import paddlet as pl; print(pl.exp([0.0]) // 2)"
    assert run(tmp_path / "bin/python", "-c", program) == "Tensor([0.0], dtype=float64)\n"
    assert "eye" in run(tmp_path / "bin/paddlet", "ops")
