"""Models in archives and subfolders. Python's tarfile and zipfile write the archives."""

import gzip
import io
import os
import random
import shutil
import struct
import sys
import tarfile
import zipfile

import numpy as np
import pytest

import paddlet as pl
from checks import ROOT, run, run_python

MODELS = ROOT / "tests/paddle/models"
RELEASES = ["paddle1", "paddle2", "paddle3"]
APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X        "


def files_of(release, folder="m/"):
    paths = sorted((MODELS / release / "classifier").iterdir())
    return {folder + p.name: p.read_bytes() for p in paths if p.suffix not in (".npy", ".npz")}


def tar(files, links=(), **options):
    """`links` has a name, a type and a target for each."""
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", **options) as archive:
        for name, data in files.items() if isinstance(files, dict) else files:
            (entry := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        for name, kind, target in links:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, target
            archive.addfile(entry)
    return out.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


FORMATS = {
    "tar": tar,
    "GNU tar": lambda files: tar(files, format=tarfile.GNU_FORMAT),
    "tar.gz": lambda files: gzip.compress(tar(files)),
    "stored tar.gz": lambda files: gzip.compress(tar(files), 0),
    "zip": zipped,
    "stored zip": lambda files: zipped(files, zipfile.ZIP_STORED),
}
each_format = pytest.mark.parametrize("pack", FORMATS.values(), ids=FORMATS)


@pytest.fixture
def download(tmp_path):
    """Saves bytes under one name whatever their format, since the name must not matter."""

    def save(data):
        (tmp_path / "download.tar").write_bytes(data)
        return tmp_path / "download.tar"

    return save


def assert_is_classifier(model, release):
    folder = MODELS / release / "classifier"
    inputs = [np.load(folder / "x0.npy")]
    np.testing.assert_allclose(model.run(inputs)[0], np.load(folder / "y.npy"), atol=1e-5)


@each_format
@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    "folder",
    ["", "./", "m/", "./a/b/c/d/e/", "m\\", "模型 v2/", "/home/me/m/", "../../m/", "m" * 200 + "/"],
    ids=lambda folder: folder[:20],
)
def test_an_archive_gives_paddles_answers(pack, release, folder, download, tmp_path):
    files = list(files_of(release, folder).items())
    random.Random(0).shuffle(files)
    assert_is_classifier(pl.load(download(pack(dict(files)))), release)
    assert os.listdir(tmp_path) == ["download.tar"]


@each_format
def test_other_files_are_passed_over(pack, download):
    files = files_of("paddle3")
    files |= {name.replace("m/", "m/._"): APPLE_DOUBLE for name in files}
    files |= {f"__MACOSX/{name}": APPLE_DOUBLE for name in files}
    files |= {"._m": APPLE_DOUBLE, "m/.DS_Store": b"", "config.json": b'{"Global": {}}'}
    files |= {"m/inference.yml": b"Global:", "m/model.pdiparams.info": b"\x80\x02"}
    files["m/last.npz"] = zipped({"x.npy": b""})  # A zip is known by its last bytes.
    assert_is_classifier(pl.load(download(pack(files))), "paddle3")


@pytest.mark.parametrize("pack", [tar, zipped])
def test_names_are_read_in_the_c_locale(pack, download):
    path = download(pack(files_of("paddle2", "检测/") | files_of("paddle3", "识别/")))
    command = [sys.executable, "-m", "paddlet", "inspect", f"{path}/识别"]
    assert "x0" in run(*command, env=os.environ | {"LC_ALL": "C"})


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zips_link_is_decoded_or_refused(method, download):
    """libarchive decodes a link's target with its header, before Paddlet sees the method."""
    files = files_of("paddle2")
    files["blob"] = files.pop("m/model.pdiparams")
    with zipfile.ZipFile(path := download(zipped(files)), "a") as archive:
        (link := zipfile.ZipInfo("m/model.pdiparams")).external_attr = 0o120777 << 16
        archive.writestr(link, "../blob", method)
    if method == zipfile.ZIP_STORED:
        assert_is_classifier(pl.load(path), "paddle2")
    else:
        with pytest.raises(ValueError, match="the archive is"):
            pl.load(path)


def test_a_windows_zip_with_names_in_gbk(download):
    data = zipped(files_of("paddle2", "QQQQ\\")).replace(b"QQQQ", "模型".encode("gbk"))
    assert_is_classifier(pl.load(download(data)), "paddle2")


@each_format
def test_one_of_several_models_is_named_by_a_path_into_the_archive(pack, download):
    path = download(pack({k: v for r in RELEASES for k, v in files_of(r, f"all/{r}/").items()}))
    with pytest.raises(ValueError, match="several programs") as raised:
        pl.load(path)
    for release, program in zip(RELEASES, str(raised.value).split('"')[3::2], strict=True):
        assert_is_classifier(pl.load(program), release)
        assert_is_classifier(pl.load(path / "all" / release), release)
    assert_is_classifier(pl.load(path / "all/paddle2/model"), "paddle2")
    weights = path / "all/paddle3/model.pdiparams"
    assert_is_classifier(pl.load(MODELS / "paddle3/classifier", weights), "paddle3")
    with pytest.raises(FileNotFoundError, match="paddle4"):
        pl.load(path / "all/paddle4")


def test_paddlets_own_format_with_and_without_weights(download):
    fixtures = ROOT / "tests/fixtures/0.1"
    files = {name: (fixtures / name).read_bytes() for name in ("model.json", "model.pdiparams")}
    (logits,) = pl.load(download(zipped(files))).run([np.load(fixtures / "x.npy")])
    np.testing.assert_allclose(logits, np.load(fixtures / "logits.npy"), atol=1e-4)
    files = {"a/p.json": (fixtures / "program.json").read_bytes(), "a/config.json": b"{}"}
    assert pl.load(download(zipped(files))).input_names == ["n"]


def test_the_last_entry_of_a_name_counts(download):
    entries = [("m/model.pdiparams", b"old"), *files_of("paddle2").items()]
    assert_is_classifier(pl.load(download(tar(entries))), "paddle2")


def test_links_are_followed_only_within_the_archive(download):
    files = files_of("paddle2")
    files["blobs/1"] = files.pop("m/model.pdiparams")
    for link in (tarfile.SYMTYPE, "../blobs/1"), (tarfile.LNKTYPE, "blobs/1"):
        path = download(tar(files, [("m/model.pdiparams", *link)]))
        assert_is_classifier(pl.load(path), "paddle2")
    outside = str(MODELS / "paddle2/classifier/model.pdiparams")
    for kind in tarfile.SYMTYPE, tarfile.LNKTYPE:
        for target in outside, "../" * 20 + outside, "model.pdiparams":
            with pytest.raises(FileNotFoundError, match=r"download\.tar/m/model\.pdiparams"):
                pl.load(download(tar(files, [("m/model.pdiparams", kind, target)])))


@pytest.mark.parametrize("name", ["../../fc_0.b_0", "{}/fc_0.b_0"])
def test_a_weights_name_cannot_lead_out_of_the_archive(name, download, tmp_path):
    shutil.copy(MODELS / "paddle1/classifier/fc_0.b_0", tmp_path)
    with pl.program_guard(pl.Program()) as program:
        program.output("y", pl.persistable(name := name.format(tmp_path), [3]) + 1)
    pl.Model(program, {name: np.zeros(3, "f")}).save(tmp_path / "saved")
    with pytest.raises(ValueError, match="would lead outside"):
        pl.load(download(tar({"m/__model__": (tmp_path / "saved.pdmodel").read_bytes()})))


@each_format
def test_a_truncated_download_is_called_so(pack, download):
    data = pack(files_of("paddle2") | {"m/z.bin": random.Random(0).randbytes(300_000)})
    for size in 300, 2000, len(data) // 2, len(data) - (20_000 if data.endswith(bytes(99)) else 1):
        with pytest.raises(ValueError, match=r"download\.tar.*truncated"):
            pl.load(download(data[:size]))


@pytest.mark.parametrize("name", ["stored tar.gz", "stored zip"])
def test_a_checksum_catches_a_damaged_weight(name, download):
    files = files_of("paddle2")
    data = bytearray(FORMATS[name](files))
    data[data.index(files["m/model.pdiparams"][-8:])] ^= 1
    with pytest.raises(ValueError, match="corrupt"):
        pl.load(download(data))


def with_central_field(data, offset, code, value):
    """Changes a field of a zip's first entry, in both its headers."""
    data = bytearray(data)
    for start in 0, data.index(b"PK\1\2") + 2:
        struct.pack_into(code, data, start + offset, value)
    return data


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n\n<!DOCTYPE html>\n<html>404</html>", "web page"),
        (b'<?xml version="1.0"?><Error>AccessDenied</Error>', "web page"),
        (b'{"code":"NoSuchKey","message":"none"}', "no archive.*NoSuchKey"),
        (b"", "empty"),
        (gzip.compress(b"text" * 999), "holds no tar"),
        (zipped({"m/": b""}), "has no files"),
        (zipped({"m.tar": tar(files_of("paddle2"))}), 'it has "m.tar"'),
        (tar({"train/best_accuracy.pdparams": b"\x80\x04"}), "training checkpoint"),
        (tar({"m/model.pdmodel": b"version https://git-lfs"}), r"m/model\.pdmodel.*LFS"),
        (with_central_field(zipped(files_of("paddle2")), 6, "<H", 1), "password"),
        (with_central_field(zipped(files_of("paddle2")), 22, "<I", 2**31), "limit"),
        (zipped(files_of("paddle2"), zipfile.ZIP_BZIP2), "bzip.*only deflate"),
        (with_central_field(zipped(files_of("paddle2")), 8, "<H", 93), "zstd.*only deflate"),
        (tar({"m" * 5000: b""}), "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_download_with_no_model_is_named_for_what_it_is(data, cause, download):
    with pytest.raises((ValueError, OSError), match=rf"download\.tar.*{cause}"):
        pl.load(download(data))


@each_format
def test_an_archive_is_refused_as_bytes_and_as_the_file_of_weights(pack, download):
    data = pack(files_of("paddle2"))
    for arguments in [data], [MODELS / "paddle2/classifier", download(data)]:
        with pytest.raises(ValueError, match="this is an archive"):
            pl.load(*arguments)


def test_the_limits_on_size_and_entries(download):
    (entry := tarfile.TarInfo("model.pdiparams")).size = 2**34 + 1
    os.truncate(path := download(entry.tobuf(tarfile.GNU_FORMAT)), 2**35)
    with pytest.raises(ValueError, match=r"more than 16(\.0)? GiB"):
        pl.load(path)
    with pytest.raises(ValueError, match="more than 100000 entries"):
        pl.load(download(gzip.compress(tarfile.TarInfo("a").tobuf() * 100_001, 1)))


@pytest.mark.parametrize("name", ["tar", "stored tar.gz", "stored zip"])
def test_an_archive_takes_no_more_memory_than_its_folder(name, download, tmp_path):
    size = 32 << 20
    with pl.program_guard(pl.Program()) as program:
        program.output("y", pl.persistable("w", [size], "uint8")[pl.data("i", [], "int64")])
    pl.Model(program, {"w": np.ones(size, "uint8")}).save(tmp_path / "m/model")
    archive = download(FORMATS[name]({p.name: p.read_bytes() for p in (tmp_path / "m").iterdir()}))

    def peak(path):
        source = f"""
            import paddlet, pathlib
            paddlet.load({str(path)!r})
            print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
        """
        return int(run_python(source)) << 10

    assert peak(archive) < peak(tmp_path / "m") + size // 8


def test_a_folders_one_model_may_lie_further_down(tmp_path):
    shutil.copytree(MODELS / "paddle3/classifier", tmp_path / "a/b")
    shutil.copytree(MODELS / "paddle2/classifier", tmp_path / ".hidden")
    (tmp_path / "config.json").write_text('{"Global": {}}')
    (tmp_path / "a.tar").write_bytes(tar(files_of("paddle2")))
    (tmp_path / "a/loop").symlink_to("loop")
    assert_is_classifier(pl.load(tmp_path), "paddle3")
    shutil.copytree(MODELS / "paddle1/classifier", tmp_path / "c")
    with pytest.raises(ValueError, match=r"several programs.*a/b/model\.json.*c/__model__"):
        pl.load(tmp_path)
    shutil.copy(ROOT / "tests/fixtures/0.1/program.json", tmp_path)
    assert pl.load(tmp_path).input_names == ["n"]


def test_the_limits_on_names_and_on_passes(download):
    deep = {f"{'a/' * 2000}{i}": b"" for i in range(2200)}
    with pytest.raises(ValueError, match=r"names take more than 8(\.0)? MiB"):
        pl.load(download(gzip.compress(tar(deep), 1)))
    links = [(f"{i}.json", tarfile.LNKTYPE, "a.json") for i in range(1000)]
    with pytest.raises(ValueError, match="more than 64 times over"):
        pl.load(download(tar({"zeros": bytes(8 << 20), "a.json": b"{}"}, links)))


def test_a_vocabulary_does_not_hide_the_model_below_it(download):
    files = files_of("paddle2", "static/") | {"vocab.json": b'{"ops": 7, "base_code": 8}'}
    assert pl.load(download(tar(files))).input_names
