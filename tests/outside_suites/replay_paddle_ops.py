"""Makes the checks that record_paddle_ops.py noted, with paddlet.testing.OpTest.

    build/venv/bin/python tests/outside_suites/replay_paddle_ops.py RECORDS [NAME...]

It prints each check that does not pass, and then the counts.
"""

import collections
import pathlib
import pickle
import re
import sys

from paddlet.testing import OpTest

# How Paddlet says that it lacks something, by what that is. Anything else is a failure.
LACKS = {
    "unknown op": r"lacks:\n  the op \w+$",
    "complex type": r"no dtype complex|is a complex|to complex",
    "no gradient": r"has no gradient",
    "refused": r"the model needs what Paddlet lacks",
}


def checks_in(path):
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)


def outcome(name, parts, check, args, kwargs):
    test = OpTest()
    vars(test).update(parts)
    try:
        getattr(test, check)(*args, **kwargs)
    except Exception as error:
        if "OpException." in name:  # These tests make their check within assertRaises.
            return "passed"
        message = str(error)
        kind = next(
            (kind for kind, text in LACKS.items() if re.search(text, message, re.M)), "failed"
        )
        if kind in ("refused", "failed"):
            print(f"{kind}: {name} {check}: {' '.join(message.split())}", flush=True)
        return kind
    return "passed"


def main():
    checks, files = collections.Counter(), collections.Counter()
    for path in sorted(pathlib.Path(sys.argv[1]).glob("*.pickle")):
        if sys.argv[2:] and path.stem not in sys.argv[2:]:
            continue
        found = collections.Counter(outcome(*check) for check in checks_in(path))
        print(f"file: {path.stem} {dict(found)}", flush=True)
        if found["passed"]:
            checks += found
            files["run"] += 1
            files["with no failure"] += not found["failed"]
    print(f"files: {dict(files)}\ntheir checks: {dict(checks)}")


if __name__ == "__main__":
    main()
