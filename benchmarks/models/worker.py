"""One runtime with one model, in a process of its own, so that its start and its memory show.

It answers each line of its input, a JSON list of images' shapes, with the seconds that each run
took, and saves the latest result. A shape of null stands for the model's own inputs.
"""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np

from .rows import feed_for
from .runtimes import FORMS


def main() -> None:
    job = json.loads(sys.argv[1])
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # Libraries print.
    program, latest = Path(job["program"]), job["first_shape"]
    feed = feed_for(program, latest)
    shapes = {name: [1, 3, -1, -1] if job["is_stream"] else [*x.shape] for name, x in feed.items()}
    run = FORMS[job["runtime"]][job["form"]](program, job["threads"], shapes)
    result = run(feed)
    print(json.dumps(time.monotonic()), file=answers)
    for line in sys.stdin:
        seconds = []
        for shape in json.loads(line):
            if shape != latest:
                feed, latest = feed_for(program, shape), shape
            start = time.perf_counter()
            result = run(feed)
            seconds.append(time.perf_counter() - start)
        np.save(job["result"], result)
        print(json.dumps(seconds), file=answers)


if __name__ == "__main__":
    main()
