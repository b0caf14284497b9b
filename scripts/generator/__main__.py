"""Writes the files that follow from the op records and the flags. scripts/generate runs it."""

import argparse
import json
import pathlib
import subprocess
import sys

import cpp_functions
import op_reference
import python_functions
import settings_reference
from records import Op, RecordError

ROOT = pathlib.Path(__file__).resolve().parents[2]


def generated_files(ops: list[Op], root: pathlib.Path) -> dict[str, str]:
    functions = sorted((op.function for op in ops if op.function), key=lambda each: each.name)
    return {
        **cpp_functions.files(functions),
        **python_functions.files(functions, root),
        **op_reference.files(ops),
        **settings_reference.files(root),
    }


def is_current(path: pathlib.Path, text: str) -> bool:
    if not path.exists():
        return False
    if is_cpp(path):  # Without its white space, so that checking needs no clang-format.
        return "".join(path.read_text().split()) == "".join(text.split())
    return path.read_text() == text


def is_cpp(path: pathlib.Path) -> bool:
    return path.suffix in (".h", ".cc")


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    parser.add_argument("--root", type=pathlib.Path, default=ROOT, help="the source tree")
    parser.add_argument("paddlet", nargs=argparse.REMAINDER, help="the command that runs paddlet")
    options = parser.parse_args()
    if not options.paddlet:
        parser.error("the command that runs paddlet is missing")

    records = json.loads(subprocess.check_output([*options.paddlet, "ops", "--json"]))
    try:
        files = generated_files([Op(record) for record in records], options.root)
    except RecordError as error:
        sys.exit(f"generate: {error}")
    stale = [name for name, text in files.items() if not is_current(options.root / name, text)]
    if options.check and stale:
        sys.exit(f"stale: {', '.join(stale)}; run scripts/generate")
    for name in stale:
        path = options.root / name
        path.write_text(files[name])
        if is_cpp(path):
            subprocess.run(["clang-format-19", "-i", path], check=True)
        print(f"wrote {name}")


if __name__ == "__main__":
    main()
