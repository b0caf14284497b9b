"""Follows a page of the manual as its reader would, and fails if anything differs from the page.

Usage: reader.py PAGE

A block with a title is saved as that file. `pycon` blocks run in one Python session, and `console`
blocks in a shell. In what they print, "..." stands for any text. Other blocks are not run.
"""

import doctest
import pathlib
import re
import subprocess
import sys


def run_session(text, names):
    test = doctest.DocTestParser().get_doctest(text, {}, "", None, 0)
    test.globs = names
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    assert runner.run(test, clear_globs=False).failed == 0


def run_commands(text):
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
        status, printed = subprocess.getstatusoutput(command)
        matches = doctest.OutputChecker().check_output(shown.strip(), printed, doctest.ELLIPSIS)
        assert status == 0, f"{command}\n{printed}"
        assert matches, f"{command}\n{printed}"


def follow(page):
    names = {}
    blocks = re.findall(r'(?ms)^```(\w*)(?: title="(.*?)")?\n(.*?)^```', page.read_text())
    assert any(language == "pycon" for language, _, _ in blocks)
    for language, title, text in blocks:
        if title:
            pathlib.Path(title).write_text(text)
        elif language == "pycon":
            run_session(text, names)
        elif language == "console":
            run_commands(text)


if __name__ == "__main__":
    follow(pathlib.Path(sys.argv[1]))
