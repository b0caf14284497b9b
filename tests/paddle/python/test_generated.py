"""The files that scripts/generate writes, and the functions in them."""

import ast
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import paddlet as pl
import samples
from checks import ROOT, assert_tensor, run
from reference import ARITY

PADDLET = (sys.executable, "-m", "paddlet")
RECORDS = json.loads(subprocess.check_output([*PADDLET, "ops", "--json"]))
UFUNCS = {
    op["api"]["name"]: op
    for op in RECORDS
    if op["elementwise"] and "api" in op and not op["api"]["attrs"] and "." not in op["api"]["name"]
}
CUBE = np.arange(24.0).reshape(2, 3, 4) - 11


def is_ufunc(name):
    return isinstance(vars(np).get(name), np.ufunc)


def generate(*arguments, **options):
    return run(sys.executable, "-B", ROOT / "scripts/generator", *arguments, **options)


@pytest.fixture
def tree(tmp_path):
    """A copy of the files that the generator reads and writes."""
    for folder in "docs", "operators", "paddle/python", "platform/base":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def generate_with(tree, record, *arguments, **options):
    """As if the library had one more op, which is like `relu` but for `record`."""
    (relu,) = (op for op in RECORDS if op["type"] == "relu")
    api = {"attrs": [], "aliases": [], "cpp_name": ""} | record["api"]
    (tree / "ops.json").write_text(json.dumps([*RECORDS, relu | record | {"api": api}]))
    paddlet = (sys.executable, "-c", f"print(open({str(tree / 'ops.json')!r}).read())")
    return generate(f"--root={tree}", *arguments, *paddlet, **options)


def test_no_generated_file_is_stale():
    assert generate("--check", *PADDLET) == ""


def test_a_new_op_makes_them_stale(tree):
    message = generate_with(tree, {"type": "novel", "api": {"name": "novel"}}, "--check", status=1)
    for name in "functions.h", "functions.cc", "/_ops.py", "__init__.py", "ops.md":
        assert name in message


def test_a_new_flag_makes_the_settings_stale(tree):
    with (tree / "platform/base/host_services_glog.cc").open("a") as flags:
        flags.write('DEFINE_string(paddlet_novel, "", "Says \\"no\\". "\n  "Default: 7.");')
    assert "settings.md" in generate(f"--root={tree}", "--check", *PADDLET, status=1)
    generate(f"--root={tree}", *PADDLET)
    assert '| `PADDLET_NOVEL` | 7 | Says "no". |' in (tree / "docs/settings.md").read_text()


def test_the_settings_page_has_every_variable_that_the_library_reads_and_its_default():
    page = (ROOT / "docs/settings.md").read_text()
    defaults = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", page, flags=re.MULTILINE))
    layers = "platform", "framework", "operators", "paddle"
    source = "".join(file.read_text() for layer in layers for file in (ROOT / layer).rglob("*.cc"))
    assert set(re.findall(r'"(PADDLET_[A-Z0-9_]+)"', source)) <= defaults.keys()
    in_source = re.findall(r'"(PADDLET_\w+)",\s+(\d+|true|false)\)', source)
    assert in_source
    for name, default in in_source:
        assert defaults[name] == {"true": "1", "false": "0"}.get(default, default), name


@pytest.mark.skipif(not shutil.which("clang-format-19"), reason="clang-format-19 is not installed")
def test_every_kind_of_parameter(tree):
    attrs = [
        {"name": "sizes", "type": "ints", "required": True},
        {"name": "mode", "type": "string", "required": False, "default": "low"},
        {"name": "dtype", "type": "dtype", "required": False, "default": "uint8"},
        {"name": "weights", "type": "floats", "required": False, "default": [0.5]},
        {"name": "limit", "type": "scalar", "required": False},
    ]
    api = {"name": "nn.novel_op", "attrs": [attr["name"] for attr in attrs], "aliases": ["new"]}
    attrs = [attr | {"doc": "Help."} for attr in attrs]
    generate_with(tree, {"type": "novel", "inputs": [], "attrs": attrs, "api": api})

    assert (
        "Var NovelOp(const Program& program, const std::vector<int64_t>& sizes, "
        'const std::string& mode = "low", DataType dtype = DataType::kUInt8, '
        "const std::vector<double>& weights = {0.5}, "
        "const std::optional<Scalar>& limit = std::nullopt);"
    ).replace(" ", "") in "".join((tree / "operators/functions.h").read_text().split())
    package = tree / "paddle/python/paddlet"
    names = {}
    exec((package / "_nn_ops.py").read_text(), names)
    names["run_op"] = lambda type, inputs, attrs, out: (type, attrs)
    defaults = {"sizes": (3,), "mode": "low", "dtype": "uint8", "weights": (0.5,)}
    assert names["new"](3) == ("novel", defaults)
    assert names["novel_op"](3, limit=0) == ("novel", defaults | {"limit": 0})
    exported = (package / "nn/__init__.py").read_text().split("__all__ = ")[1].split("\n\n")[0]
    assert set(ast.literal_eval(exported)) == {*pl.nn.__all__, "new", "novel_op"}
    for check in ["check"], ["format", "--check"]:
        files = package / "_nn_ops.py", package / "nn/__init__.py"
        run(sys.executable, "-m", "ruff", *check, "--config=pyproject.toml", *files, cwd=ROOT)


@pytest.mark.parametrize(
    ("api", "message"),
    [
        ({"name": "novel", "attrs": ["axis"]}, "novel: the function novel has the parameters"),
        ({"name": "nowhere.novel"}, "the package has no module nowhere"),
        ({"name": "clip"}, "two functions named clip"),
    ],
)
def test_a_record_that_cannot_be_followed(tree, api, message):
    assert message in generate_with(tree, {"type": "novel", "api": api}, status=1)


@pytest.mark.parametrize("name", UFUNCS)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_ufunc_is_its_op_and_means_what_numpys_does(name):
    op, function = UFUNCS[name], getattr(pl, name)
    is_bitwise = "bitwise" in op["type"]
    samples = ([1, 2, 7], [3, 2, 1]) if is_bitwise else ([0.25, 0.5, 1.75], [0.75, 0.5, 0.5])
    inputs = {slot["name"]: np.array(x) for slot, x in zip(op["inputs"], samples, strict=False)}
    result = function(*inputs.values())
    assert_tensor(result, pl.run_op(op["type"], inputs).numpy())
    if name in vars(np):
        assert_allclose(result.numpy(), getattr(np, name)(*inputs.values()), rtol=1e-14)
        assert_tensor(getattr(np, name)(*map(pl.asarray, inputs.values())), result.numpy())


@pytest.mark.parametrize("name", [name for name in UFUNCS if is_ufunc(name) and name not in ARITY])
@settings(max_examples=20)
@given(rng=samples.generators, data=st.data())
def test_a_ufunc_is_numpys_within_its_records_accuracy(name, rng, data):
    """test_against_numpy.py has the others, on every pair of types."""
    op = UFUNCS[name]
    dtype = data.draw(
        st.sampled_from(samples.INTEGERS if "bitwise" in op["type"] else samples.FLOATS[2:])
    )
    operands = [samples.values(rng, dtype, 200) for _ in op["inputs"]]
    with np.errstate(all="ignore"):
        wide = [x.astype(np.longdouble) if dtype.kind == "f" else x for x in operands]
        expected = getattr(np, name)(*wide).astype(dtype)
    assert_tensor(getattr(pl, name)(*operands), expected, op.get("ulps", 0), operands)


@pytest.mark.parametrize("wrap", [lambda function: function, pl.jit], ids=["eager", "traced"])
@pytest.mark.parametrize(
    "call",
    [
        lambda module, x: module.concat([x, x[:1]]),
        lambda module, x: module.concatenate((x, x), axis=-1),
        lambda module, x: module.stack([x, -x], 2),
        lambda module, x: module.flip(x, 1),
        lambda module, x: module.flip(x, (0, -1)),
    ],
)
def test_functions_with_attributes_mean_what_numpys_do(wrap, call):
    for module in pl, np:
        assert_tensor(wrap(lambda x, m=module: call(m, x))(pl.asarray(CUBE)), call(np, CUBE))


def test_functions_with_several_results():
    for axis in range(3):
        for part, expected in zip(pl.unstack(CUBE, axis), np.unstack(CUBE, axis=axis), strict=True):
            assert_tensor(part, expected)
    values, indices = pl.top_k(CUBE, 2, axis=1, largest=False)
    assert_tensor(values, np.sort(CUBE, axis=1)[:, :2])
    assert_array_equal(indices, np.argsort(CUBE, axis=1)[:, :2])


def test_activations():
    sigmoid = 1 / (1 + np.exp(-CUBE))
    assert_allclose(pl.nn.silu(CUBE), CUBE * sigmoid)
    assert_allclose(pl.nn.swish(CUBE / 2, 2), CUBE / 2 * sigmoid)
    assert_allclose(pl.nn.leaky_relu(CUBE, 0.1), np.where(CUBE < 0, CUBE * 0.1, CUBE))
    assert_allclose(pl.nn.hard_sigmoid(CUBE, 0.1), np.clip(CUBE * 0.1 + 0.5, 0, 1))
    assert_allclose(pl.nn.hard_swish(CUBE), CUBE * np.clip(CUBE + 3, 0, 6) / 6)


def test_joining_nothing():
    with pytest.raises(ValueError, match="got no arrays"):
        pl.concat([])
