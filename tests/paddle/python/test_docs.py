"""The examples in docstrings and pages, and the page of differences."""

import doctest
import importlib
import pkgutil
import re
import sys

import ml_dtypes
import numpy as np
import pytest

import differences
import oracle
import paddlet as pl
from checks import ROOT, run

DIFFERENCES = ROOT / "docs/differences-from-numpy.md"


def docstrings():
    """Each with examples, by what it documents. doctest's own finder goes by `__module__`."""
    names = [module.name for module in pkgutil.walk_packages(pl.__path__, "paddlet.")]
    objects = [value for name in names for value in vars(importlib.import_module(name)).values()]
    objects = [each for each in objects if callable(each) and "paddlet" in str(each.__module__)]
    objects += [pl, pl.random]
    objects += [
        value for each in objects if isinstance(each, type) for value in vars(each).values()
    ]
    # `int` has examples too, and an IntEnum refers to it.
    objects = [each for each in objects if each is not int and not isinstance(each, int)]
    return {each.__name__: each.__doc__ for each in objects if ">>>" in (each.__doc__ or "")}


def sections(page):
    parts = re.split(r"^## (.*)$", page.read_text(), flags=re.MULTILINE)
    return dict(zip((title.replace("`", "") for title in parts[1::2]), parts[2::2], strict=True))


def assert_examples_hold(text, **names):
    names |= {"np": np, "pl": pl}
    test = doctest.DocTestParser().get_doctest(text.replace("```", "\n"), names, "", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert attempted > 0
    assert failed == 0


def test_every_docstring_example_is_found():
    sources = "".join(file.read_text() for file in (ROOT / "paddle/python/paddlet").rglob("*.py"))
    assert "".join(docstrings().values()).count(">>>") == sources.count(">>>") > 0


@pytest.mark.parametrize("name", docstrings())
def test_docstring(name):
    assert_examples_hold(docstrings()[name])


@pytest.mark.parametrize("page", ["python.md", "training.md"])
def test_the_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_examples_hold((ROOT / "docs" / page).read_text())


def test_the_readme(tmp_path, monkeypatch):
    fixtures = ROOT / "tests/fixtures/0.1"
    monkeypatch.chdir(tmp_path)
    pl.load(fixtures / "model.json").save("ppocr_v2_cls")  # It stands in for PaddleOCR's.
    source = (ROOT / "README.md").read_text().split("```python")[1].split("```")[0]
    names = {"image": np.load(fixtures / "x.npy")}
    exec(source, names)
    call, shown = re.search(r"^(hour.*)  # (.*)$", source, flags=re.MULTILINE).groups()
    assert repr(eval(call, names)) == shown
    np.testing.assert_allclose(names["outputs"][0], np.load(fixtures / "logits.npy"), atol=1e-4)


def python_in(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), flags=re.DOTALL)


def test_the_scripts_before_and_after(tmp_path):
    for python, script in zip(
        [oracle.python_of("paddle2"), sys.executable],
        python_in("from-paddle-static.md"),
        strict=True,
    ):
        run(python, "-c", script, cwd=tmp_path)
        (guesses,) = pl.load(tmp_path / "xor").run([[[0, 1], [1, 1]]])
        np.testing.assert_allclose(guesses, [[1], [0]], atol=0.05)


def test_the_op_test_in_python():
    (script,) = python_in("writing-an-op.md")
    assert "run=2 errors=0 failures=0" in run(
        sys.executable, "-c", f"{script}import unittest\nprint(unittest.main(exit=False).result)"
    )


def test_the_readmes_command(tmp_path):
    (line,) = re.findall(r"^build/release/bin/paddlet (.*)", (ROOT / "README.md").read_text(), re.M)
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    run(sys.executable, "-m", "paddlet", *line.split(), cwd=tmp_path)
    (result,) = (tmp_path / "results").iterdir()
    expected = np.load(ROOT / "tests/fixtures/0.1/logits.npy")
    np.testing.assert_allclose(np.load(result), expected, atol=1e-4)


def test_every_link_leads_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)$", page.read_text(), flags=re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            assert not anchor or anchor in anchors(target), (page.name, path, anchor)


def test_the_manual_names_everything_public():
    named = set(re.findall(r"(?:`(?:pl\.)?|\bpl\.)(\w+)", (ROOT / "docs/python.md").read_text()))
    named |= set(re.findall(r"`pl\.(\w+)`", (ROOT / "docs/ops.md").read_text()))
    assert set(pl.__all__) - named == set()


def test_the_loop_in_json(tmp_path):
    text = sections(ROOT / "docs/programs.md")["Blocks"]
    (tmp_path / "loop.json").write_text(text.split("```")[1].removeprefix("json"))
    assert pl.load(tmp_path / "loop.json").run([12]) == [0.75]


def test_the_page_of_differences_matches_their_model():
    assert list(sections(DIFFERENCES)) == differences.TITLES


@pytest.mark.parametrize("title", differences.TITLES)
def test_each_difference_is_shown(title):
    with differences.without_warnings():
        assert_examples_hold(sections(DIFFERENCES)[title], ml_dtypes=ml_dtypes)
