"""Cuts PIR programs into seeds for the fuzzer, one for each output.

A run's time goes with its program's size, and one bad op stops the whole program. So many small
seeds get much further than a few large ones.

Usage: split_pir.py FOLDER PROGRAM...
"""

import json
import pathlib
import re
import sys

MOST_BYTES = 8000


def values_in(part):
    """The numbers of the values that a part of an op names, in its blocks too."""
    return set(re.findall(r'"%": (\d+)', json.dumps(part)))


def ops_for(fetch, ops):
    needed, kept = values_in(fetch), [fetch]
    for op in reversed(ops):
        if values_in(op["O"]) & needed and op is not fetch:
            needed |= values_in(op)
            kept.append(op)
    return kept[::-1]


def main(folder, *programs):
    for path in map(pathlib.Path, programs):
        root = json.loads(path.read_text())
        (block,) = root["program"]["regions"][0]["blocks"]
        ops = block["ops"]
        for i, fetch in enumerate(op for op in ops if op["#"] == "1.fetch"):
            # The attributes of results only lengthen the text.
            block["ops"] = [op | {"OA": []} for op in ops_for(fetch, ops)]
            text = json.dumps(root, separators=(",", ":"))
            if len(text) <= MOST_BYTES:
                pathlib.Path(folder, f"{path.parent.name}-{i}").write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
