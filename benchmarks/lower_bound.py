"""Time the least that a grader with a process for each student must do.

Usage: python benchmarks/lower_bound.py CASES_PICKLE SOURCE...

It forks, compiles the source once and makes the calls, and prints the mean seconds. There is no
sandbox, no reload and no comparison, and no value crosses between the processes.
"""

import gc
import os
import pickle
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.worker.warm_up import warm_up

Cases = list[tuple[str, list[tuple[Any, Any, Any]]]]  # as peers.py records them


def call_exercises(source: str, cases: Cases) -> None:
    namespace: dict[str, Any] = {}
    exec(source, namespace)
    for exercise, calls in cases:
        with suppress(Exception):  # an exception ends its case
            for args, kwargs, _ in calls:
                namespace[exercise](*args, **kwargs)


def measure_sources(sources: list[str], cases: Cases) -> float:
    warm_up()
    warnings.simplefilter("ignore")
    gc.freeze()
    started = time.perf_counter()
    for source in sources:
        if not (pid := os.fork()):
            call_exercises(source, cases)
            os._exit(0)
        if os.waitpid(pid, 0)[1]:
            raise SystemExit("The top level of a submission raised an exception.")
    return (time.perf_counter() - started) / len(sources)


if __name__ == "__main__":
    cases_path, *source_paths = map(Path, sys.argv[1:])
    texts = [path.read_text("utf-8") for path in source_paths]
    print(measure_sources(texts, pickle.loads(cases_path.read_bytes())))
