"""Building, running, saving and loading programs."""

import concurrent.futures
import json
import pickle

import numpy as np
import pytest

import paddlet as pl
import samples
from checks import assert_same, assert_tensor

FEED = {"x": np.array([[7, -7, 9]], np.int32), "y": np.array([2, 2, 0], np.int32)}


@pytest.fixture
def program():
    with pl.program_guard(pl.Program()) as program:
        x, y = pl.data("x", [None, 3], "int32"), pl.data("y", [3], np.int32)
        program.output("q", x // y)
        program.output("id", pl.eye(2, dtype=pl.int8))
    return program


def assert_runs(program):
    q, identity = pl.Executor(pl.CPUPlace()).run(program, feed=FEED)
    assert_same(q, np.array([[3, -4, 0]], np.int32))
    assert_same(identity, np.eye(2, dtype=np.int8))


def test_a_run_returns_the_outputs(program):
    assert (program.input_names, program.output_names) == (["x", "y"], ["q", "id"])
    assert_runs(program)


def test_a_variable_knows_its_type_and_shape(program):
    q, y = program.var("q"), program.var("y")
    assert (q.name, q.dtype, str(q.shape), q.ndim, str(q.size)) == ("q", np.int32, "(?, 3)", 2, "?")
    assert (y.size, len(y)) == (3, 3)
    assert repr(q) == "Variable('q', shape=(?, 3), dtype=int32)"


def test_fetching_by_name_or_variable(program):
    executor, x = pl.Executor(), program.var("x")
    doubled, fed = executor.run(program, FEED, [x * 2, "x"])
    assert type(doubled) is np.ndarray
    assert_same(doubled, FEED["x"] * 2)
    assert not np.shares_memory(fed, FEED["x"])
    assert_tensor(executor.run(program, FEED, "x", return_numpy=False)[0], FEED["x"])


def test_an_executor_sees_new_ops_and_tells_programs_apart():
    executor = pl.Executor()
    for start in range(40):
        with pl.program_guard(pl.Program()) as program:
            x = pl.data("x", [], "int64")
            program.output("a", x + start)
            assert executor.run(feed={"x": 1}) == [start + 1]
            pl.assign(x * 5, program.var("a"))
            assert executor.run(feed={"x": 1}) == [5]


@pytest.mark.parametrize("layout", samples.LAYOUTS)
def test_feeding_any_layout_and_size(program, layout):
    x = np.arange(15, dtype=np.int32).reshape(5, 3)
    [q] = pl.Executor().run(program, {"x": samples.LAYOUTS[layout](x), "y": [1, 2, 3]}, ["q"])
    assert_same(q, x // np.array([1, 2, 3], np.int32))


@pytest.mark.parametrize(
    ("feed", "fetch", "error", "message"),
    [
        ({"x": FEED["x"]}, "q", ValueError, "'y' is not fed"),
        (FEED | {"yy": 1}, "q", ValueError, "no input 'yy'; did you mean \"y\""),
        (FEED | {"y": np.ones(3)}, "q", TypeError, r'"y" is float64\[3\]; expected int32\[3\]'),
        (FEED | {"y": [0.5, 1, 1]}, "q", TypeError, '"y" is float64'),
        (FEED | {"y": [2**40, 1, 1]}, "q", OverflowError, "int32"),
        (FEED | {"y": [1, 1]}, "q", ValueError, r"int32\[2\]; expected int32\[3\]"),
        (FEED, "z", ValueError, 'unknown variable "z"'),
        (FEED, [pl.ones(1)], TypeError, "fetch_list has a Tensor"),
    ],
)
def test_a_bad_run_leaves_the_executor_usable(program, feed, fetch, error, message):
    executor = pl.Executor()
    with pytest.raises(error, match=message):
        executor.run(program, feed, fetch)
    assert executor.run(program, FEED)[0].tolist() == [[3, -4, 0]]


def test_integers_are_not_fed_to_bools():
    with pl.program_guard(pl.Program()), pytest.raises(TypeError, match="expected bool"):
        pl.Executor().run(feed={"x": [2]}, fetch_list=pl.data("x", [1], bool))


def test_mistakes_are_found_while_building(program):
    x = program.var("x")
    with pytest.raises(ValueError, match="do not broadcast"):
        x + np.ones(2)
    with pytest.raises(ValueError, match="another program"):
        x + pl.Program().append_op("eye", attrs={"num_rows": 3})
    with pytest.raises(ValueError, match='already has a variable "y"'):
        program.output("y", x)
    with pytest.raises(ValueError, match='did you mean "eye"'):
        program.append_op("eyes")
    with pytest.raises(TypeError, match="out= cannot be used"):
        pl.add(x, 1, out=np.ones(3))
    with pytest.raises(TypeError, match="output is a Tensor"):
        pl.assign(x, pl.ones(3))
    with pytest.raises(TypeError, match="got a str; expected a paddlet"):
        pl.Executor().run("program.json")
    assert_runs(program)


def test_saving_loading_and_pickling(program, tmp_path):
    path = tmp_path / "program.json"
    program.save(path)
    assert [op["type"] for op in json.loads(path.read_text())["ops"]] == [
        "elementwise_floordiv",
        "eye",
    ]
    for restored in pl.Program.load(str(path)), pickle.loads(pickle.dumps(program)):
        assert str(restored) == str(program)
        assert_runs(restored)


@pytest.mark.parametrize("dtype", samples.DTYPES, ids=str)
def test_constants_keep_every_bit_through_a_file(dtype, tmp_path):
    constant = np.stack(
        [
            samples.edges(dtype),
            samples.values(np.random.default_rng(0), dtype, len(samples.edges(dtype))),
        ]
    )
    program = pl.Program()
    program.output("constant", constant)
    program.save(tmp_path / "program.json")
    assert_same(pl.Executor().run(pl.Program.load(tmp_path / "program.json"))[0], constant)


def test_bad_files(program, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing\.json"):
        pl.Program.load(tmp_path / "missing.json")
    (tmp_path / "bad.json").write_bytes(b'{"ops": \xff')
    with pytest.raises(NotADirectoryError):
        program.save(tmp_path / "bad.json" / "program.json")
    with pytest.raises(ValueError, match=r"bad\.json"):
        pl.Program.load(tmp_path / "bad.json")


def test_the_scope_keeps_copies_between_runs():
    with pl.program_guard(pl.Program()) as program:
        last = pl.persistable("last", [2], "float64")
        x = pl.data("x", [2], "float64")
        program.output("change", x - last)
        pl.assign(x, last)
    executor, array = pl.Executor(), np.ones(2)
    executor.scope["last"] = array
    for _ in range(2):
        array += 2
        assert executor.run(program, {"x": array})[0].tolist() == [2, 2]
    assert {name: value.tolist() for name, value in executor.scope.items()} == {"last": [5, 5]}
    assert "x" not in executor.scope


def test_guards_nest_and_belong_to_one_thread():
    default = pl.default_main_program()
    with pl.program_guard(pl.Program()) as outer:
        with pytest.raises(KeyError), pl.program_guard(pl.Program()):
            raise KeyError
        assert pl.default_main_program() is outer
        assert type(pl.ones(1)) is pl.Variable
        with concurrent.futures.ThreadPoolExecutor() as pool:
            assert type(pool.submit(pl.ones, 1).result()) is pl.Tensor
    assert pl.default_main_program() is default


def test_passes_can_be_skipped():
    with pl.program_guard(pl.Program()) as program:
        x = pl.data("x", [1], "int32")
        pl.trunc_divide(1, x)  # Dead, so only a plain run meets its error.
        program.output("y", -x)
    assert pl.Executor(skip_passes=["fuse", "fold"]).run(program, {"x": [0]}) == [0]
    for skipped in ("all", ["dead"]):
        with pytest.raises(ZeroDivisionError):
            pl.Executor(skip_passes=skipped).run(program, {"x": [0]})
    with pytest.raises(ValueError, match='did you mean "fuse"'):
        pl.Executor(skip_passes="fuze")


def test_a_numpy_scalar_is_fed_like_a_python_number():
    with pl.program_guard(pl.Program()) as program:
        program.output("y", pl.data("rate", []) * pl.data("count", [], "int32"))
    (result,) = pl.Executor().run(program, {"rate": np.cos(0.0), "count": np.int64(3)})
    assert (result, result.dtype) == (3, np.float32)
    with pytest.raises(TypeError, match="count"):
        pl.Executor().run(program, {"rate": 1, "count": np.float64(0.5)})


def test_a_profile_has_totals_by_type():
    with pl.program_guard(pl.Program()) as program:
        x = pl.data("x", [-1, -1])
        program.output("y", (x @ x @ x).cumsum())
    feed = {"x": np.ones((9, 9), np.float32)}
    for profile in pl.Executor().profile(program, feed), pl.Model(program).profile(feed):
        totals = profile.by_type
        assert {type: total.calls for type, total in totals.items()} == {
            "matmul_v2": 2,
            "cumsum": 1,
        }
        assert sum(total.seconds for total in totals.values()) == pytest.approx(profile.seconds)
        assert "float32[9, 9]" in profile.ops[0].description
        assert str(profile).splitlines()[-1].split()[:3] == ["in", "all", "3"]
