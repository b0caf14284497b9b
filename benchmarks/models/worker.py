"""One runtime with one model, in a process of its own, so that its start and its memory show.

It answers each line of its input, a JSON list of shapes, with the seconds that each run took, and
saves the latest result.
"""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

from .rows import image
from .runtimes import FORMS


def main() -> None:
    job = json.loads(sys.argv[1])
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Libraries print.
    load = FORMS[job["runtime"]][job["form"]]
    run = load(Path(job["program"]), job["threads"], job["fixed_shape"])
    result = run(image(job["first_shape"]))
    print(json.dumps(time.monotonic()), file=answers)
    for line in sys.stdin:
        seconds, x = [], np.empty(0, np.float32)
        for shape in json.loads(line):
            x = x if list(x.shape) == shape else image(shape)
            start = time.perf_counter()
            result = run(x)
            seconds.append(time.perf_counter() - start)
        np.save(job["result"], result)
        print(json.dumps(seconds), file=answers)


if __name__ == "__main__":
    main()
