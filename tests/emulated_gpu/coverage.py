"""Says what the tests on the emulator ran, and fails if that is too little.

Usage: coverage.py REPORTS BUILD

The lines of device code are those that the PTX names. The host's are gcov's, of the GPU_HOST units.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ("platform", "framework", "operators")
LEAST_SHARE = 0.9


def in_product(name, build):
    """The file's path from the root, or None if it is not Paddlet's own."""
    for path in (ROOT / name, build / name):
        if path.is_file() and path.resolve().is_relative_to(ROOT):
            relative = path.resolve().relative_to(ROOT)
            return relative if relative.parts[0] in LAYERS else None
    return None


def read_reports(folder, build):
    launches, lines = Counter(), Counter()
    for entry in {line for path in folder.iterdir() for line in path.read_text().splitlines()}:
        kind, ran, rest = entry.split(" ", 2)
        if kind == "kernel":
            launches[rest] += int(ran)
            continue
        number, name = rest.split(" ", 1)
        if int(number) > 0 and (file := in_product(name, build)):
            lines[file, int(number)] += int(ran)
    return launches, lines


def read_gcov(build):
    notes = [str(path) for path in build.glob("**/counted_gpu_host.dir/**/*.gcno")]
    output = subprocess.check_output(["gcov", "--stdout", "--json-format", *notes], cwd=build)
    lines = Counter()
    for unit in output.splitlines():
        for source in json.loads(unit)["files"]:
            file = in_product(source["file"], build)
            # A header's inline functions may have been linked from an uncounted object.
            if file and file.suffix == ".cc":
                for line in source["lines"]:
                    lines[file, line["line_number"]] += line["count"]
    return lines


def own_kernels(launches):
    """By their own names and their functors', whatever the element type.

    CUB's are left out, since it compiles several kernels for a job and launches one.
    """
    names = subprocess.check_output(["c++filt"], input="\n".join(launches), text=True)
    kernels = Counter()
    for name, count in zip(names.splitlines(), launches.values(), strict=True):
        plain = name.removeprefix("void ").replace("(anonymous namespace)::", "")
        if plain.startswith("paddle::") and "paddle::test::" not in plain:
            kernels[re.match(r"[\w:]+(<paddle::operators::[\w:]+)?", plain)[0]] += count
    return kernels


def share(what, counts):
    ran = sum(count > 0 for count in counts.values())
    print(f"{what}: {ran} of {len(counts)}, {ran / len(counts):.1%}")
    return ran / len(counts)


def main(reports, build):
    launches, device_lines = read_reports(reports, build)
    kernels = own_kernels(launches)
    host_lines = read_gcov(build)
    lines = {**device_lines, **host_lines}
    for name in sorted(name for name, count in kernels.items() if count == 0):
        print("never launched:", name)
    launched = share("kernels launched", kernels)
    share("lines of device code run", device_lines)
    share("lines of host code run", host_lines)
    if share("CUDA-side lines run", lines) < LEAST_SHARE:
        missed = Counter(str(file) for (file, _), count in lines.items() if count == 0)
        sys.exit(f"that is less than {LEAST_SHARE:.0%}; most are in {missed.most_common(8)}")
    if launched < 1:
        sys.exit("a kernel was never launched")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
