"""What a wrong, missing or ambiguous file is called."""

import concurrent.futures
import errno
import io
import tarfile

import numpy as np
import pytest
import safetensors.numpy

import paddlet as pl


def constant_model(value):
    with pl.program_guard(pl.Program()) as program:
        program.output("y", pl.full((), value) + pl.persistable("w", []))
    return pl.Model(program, {"w": np.float32(0)})


@pytest.mark.parametrize(
    "use",
    [
        pl.load,
        pl.load_plugin,
        pl.Program.load,
        lambda path: pl.Executor().load_checkpoint(path, pl.Program()),
    ],
)
def test_a_missing_file_is_a_file_not_found_error(use, tmp_path):
    path = tmp_path / "no" / "such.json"
    with pytest.raises(FileNotFoundError) as raised:
        use(path)
    assert (raised.value.errno, raised.value.filename) == (errno.ENOENT, str(path))


@pytest.mark.parametrize(
    "save",
    [
        pl.Program().save,
        lambda path: constant_model(1.0).save(path),
        lambda path: pl.Executor().save_checkpoint(path, pl.Program()),
    ],
)
def test_saving_makes_the_folder(save, tmp_path):
    save(path := tmp_path / "new" / "folder" / "m.json")
    assert path.is_file()


def test_a_folder_is_no_file(tmp_path):
    with pytest.raises(IsADirectoryError):
        pl.Program().save(tmp_path)


def tar(mode):
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode=mode) as file:
        file.addfile(tarfile.TarInfo("model/inference.pdmodel"))
    return archive.getvalue()


@pytest.mark.parametrize(
    ("contents", "name"),
    [
        *((tar(mode), "archive") for mode in ("w:bz2", "w:xz")),
        (b"\x08\x08\x12\x07pytorch\x1a\x032.1", "ONNX"),
        (safetensors.numpy.save({"w": np.zeros(2)}), "safetensors"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sound_file_of_another_kind_is_named(contents, name, tmp_path):
    (other := tmp_path / "other").write_bytes(contents)
    constant_model(1.0).save(tmp_path / "m")
    for arguments in [other], [contents], [tmp_path / "m", other]:
        with pytest.raises(ValueError, match=name):
            pl.load(*arguments)


@pytest.mark.parametrize("use", [pl.load, pl.Program.load])
def test_a_file_past_the_limit_is_not_read(use, tmp_path):
    with open(path := tmp_path / "huge.json", "wb") as file:
        file.truncate(2**40)
    with pytest.raises(ValueError, match="larger than 1"):
        use(path)


def test_a_file_does_not_hide_the_folder_of_its_name(tmp_path):
    (folder := tmp_path / "m").mkdir()
    constant_model(1.0).save(folder)
    assert pl.load(folder).run([])[0] == 1
    constant_model(2.0).save(folder / "inference")
    with pytest.raises(ValueError, match="could mean"):
        pl.load(folder)
    assert pl.load(f"{folder}/").run([])[0] == 2
    assert pl.load(f"{folder}.pdmodel").run([])[0] == 1


@pytest.mark.parametrize("name", ["m.pdmodel", "m.json"])
@pytest.mark.parametrize("dtype", ["float16", "float64", "int8"])
def test_an_array_is_stored_once_in_binary(name, dtype, tmp_path):
    table = (np.random.default_rng(0).random(100_000) * 100).astype(dtype)
    pl.Model(pl.jit(lambda x: x * table).program(table)).save(tmp_path / name)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < table.nbytes + 5000
    model = pl.load(tmp_path / name)
    assert not model.weights
    np.testing.assert_array_equal(model.run([np.ones(1, dtype)])[0], table)


def test_saves_and_loads_of_one_name_take_turns(tmp_path):
    def model(n):
        with pl.program_guard(pl.Program()) as program:
            program.output("y", pl.persistable("w", [n]).sum() - n * n)
        return pl.Model(program, {"w": np.full(n, n, "f")})

    def keep_saving(saved):
        for _ in range(60):
            saved.save(tmp_path / "m")

    model(1).save(tmp_path / "m")
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        saves = [pool.submit(keep_saving, model(n)) for n in (2, 3)]
        while not all(save.done() for save in saves):
            assert pl.load(tmp_path / "m").run([])[0] == 0
    assert [save.result() for save in saves] == [None, None]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.pdiparams", "m.pdmodel"]


@pytest.mark.parametrize("name", ["m", "m" * 245])
def test_an_array_that_many_ops_read_is_stored_once(name, tmp_path):
    array = np.arange(4096, dtype="f")
    program = pl.jit(lambda x: sum(x * array for _ in range(20))).program(np.float32(1))
    pl.Model(program).save(tmp_path / name)
    assert (tmp_path / f"{name}.pdiparams").stat().st_size < array.nbytes + 100
    loaded = pl.load(tmp_path / name)
    assert not loaded.weights
    np.testing.assert_array_equal(loaded.run([np.float32(1)])[0], 20 * array)
