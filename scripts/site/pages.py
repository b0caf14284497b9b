"""MkDocs hooks that add the pages which are not in docs/: the README and the API references."""

import os
import pathlib
import re
import shutil
import subprocess

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

ROOT = pathlib.Path(__file__).resolve().parents[2]
ROOT_PAGES = {"README.md": "index.md", "CHANGELOG.md": "CHANGELOG.md", "LICENSE": "LICENSE.txt"}


def python_pages() -> dict[str, str]:
    """The page of each public module."""
    top = ROOT / "paddle/python"
    paths = (path.relative_to(top).with_suffix("") for path in top.glob("paddlet/**/*.py"))
    modules = sorted(".".join(path.parts).removesuffix(".__init__") for path in paths)
    return {name: f"reference/python/{name}.md" for name in modules if "._" not in name}


def run_doxygen() -> list[pathlib.Path]:
    """Documents the headers that `cmake --install` installs."""
    headers = re.findall(r"(?<=\s)[\w/]+\.h\b", (ROOT / "cmake/Install.cmake").read_text())
    output = ROOT / "build/doxygen"
    shutil.rmtree(output, ignore_errors=True)
    (output / "reference/cpp").mkdir(parents=True)
    environment = os.environ | {"HEADERS": " ".join(headers)}
    subprocess.run(["doxygen", "scripts/site/Doxyfile"], cwd=ROOT, env=environment, check=True)
    return [path.relative_to(output) for path in output.rglob("*") if path.is_file()]


def on_config(config: MkDocsConfig) -> None:
    (reference,) = (entry["Reference"] for entry in config.nav if "Reference" in entry)
    (python,) = (entry for entry in reference if "Python API" in entry)
    python["Python API"] = [{name: page} for name, page in python_pages().items()]


def on_files(files: Files, config: MkDocsConfig) -> None:
    for source, page in ROOT_PAGES.items():
        files.append(File.generated(config, page, abs_src_path=str(ROOT / source)))
    for name, page in python_pages().items():
        files.append(File.generated(config, page, content=f"# {name}\n\n::: {name}\n"))
    for path in run_doxygen():
        files.append(File(str(path), str(ROOT / "build/doxygen"), config.site_dir, False))


def on_post_build(config: MkDocsConfig) -> None:
    """The site must work offline, and tell no other host who reads it."""
    loaded = re.compile(
        r"""(?:\ssrc=|<link\b[^>]*\shref=|url\(|@import )["']?((?:https?:)?//[^\s"')]+)"""
    )
    for path in pathlib.Path(config.site_dir).rglob("*"):
        if path.suffix in (".html", ".css") and (match := loaded.search(path.read_text())):
            raise PluginError(f"{path} loads {match[1]}; expected only the site's own files")


def on_page_markdown(markdown: str, **_: object) -> str:
    """In the repository the README lies above docs/. In the site all pages lie side by side."""
    markdown = markdown.replace("](docs/", "](")
    for source, target in ROOT_PAGES.items():
        markdown = re.sub(rf"\]\((\.\./)?{re.escape(source)}", f"]({target}", markdown)
    return markdown
