"""docs/settings.md."""

import ast
import pathlib
import re

FLAGS = "platform/base/host_services_glog.cc"

PAGE = """\
# Settings

<!-- Written by scripts/generate from {source}. Do not edit. -->

Paddlet reads its settings from environment variables. Set them before the process starts. A value
that is malformed or out of range is an error.

| Variable | Default | Meaning |
|---|---|---|
{rows}

[Optimisation](optimization.md) explains the passes, idle memory and cached plans, and
[Running on a GPU](gpu.md) explains CUDA graphs, TF32 and the kernel cache.

In a C++ program that parses gflags, each setting is also a flag with the same name in lower case,
such as `--paddlet_num_threads=4`. The flag overrides the variable. The Python package has no flags.

## Other variables

| Variable | Default | Meaning |
|---|---|---|
| `GLOG_v` | 0 | 1 logs some decisions, such as why cuDNN was not used. |
| `CUDA_HOME`, `CUDA_PATH` | none | Where to look for [NVIDIA's libraries](gpu.md#requirements). |
| `PADDLET_TEST_PLACE` | every device | The one device that `OpTest` uses, such as `cuda:0`. |
| `PADDLET_TEST_GPU_ONE_IN` | 1 | On a GPU, `OpTest` runs one in N cases that compile kernels. |

[Testing](testing.md) has the variables that only Paddlet's own tests read, and
[Installing](installing.md) has the CMake options.
"""


def files(root: pathlib.Path) -> dict[str, str]:
    flags = re.findall(r'(?s)DEFINE_string\(\s*(\w+),\s*"",(.*?")\);', (root / FLAGS).read_text())
    # Python joins adjacent string literals as C++ does.
    rows = (row(name, ast.literal_eval(f"({literals})")) for name, literals in flags)
    return {"docs/settings.md": PAGE.format(source=FLAGS, rows="\n".join(rows))}


def row(flag: str, help: str) -> str:
    meaning, _, default = help.partition(" Default: ")
    return f"| `{flag.upper()}` | {default.removesuffix('.')} | {meaning} |"
