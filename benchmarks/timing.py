"""Run the grader's commands, and time them in alternation with others."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median

from classroom import ROOT, write_class
from peers import CHAPTER

WORK_DIRECTORY = ROOT / "build" / "bench"
CORES = sorted(os.sched_getaffinity(0))
ROUNDS = int(os.environ.get("BENCH_ROUNDS", 3))
DEFAULT_ENTRY_POINT = ("-m", "grader")
# A generated class repeats answers more than a real one does, so the worst case is timed too.
NO_SHARED_VERDICTS = (
    "-c",
    "import grader.cli as c, grader.grading.replay as r\n"
    "r.MAX_TRANSCRIPTS, r.MAX_TRACES = 0, 1\n"
    "exit(c.main())",
)
Timer = Callable[[], float]  # returns seconds
_directory_numbers = count()
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # otherwise every process recompiles its imports
os.environ["XDG_CACHE_HOME"] = str(WORK_DIRECTORY / "cache")
os.environ["MPLCONFIGDIR"] = str(WORK_DIRECTORY / "matplotlib")  # keeps its font list out of that


def choose_new_directory() -> Path:
    return WORK_DIRECTORY / f"out{next(_directory_numbers)}"


def run_grader(
    *args: object,
    cwd: Path = ROOT,
    entry_point: tuple[str, str] = DEFAULT_ENTRY_POINT,
    python: Path | str = sys.executable,
    is_cache_empty: bool = False,
) -> None:
    environment = dict(os.environ)
    if is_cache_empty:
        environment["XDG_CACHE_HOME"] = str(choose_new_directory())
    command = [python, *entry_point, *map(str, args)]
    process = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    if process.returncode > 1:
        raise SystemExit(process.stderr)


def run_batch(
    directory: Path,
    *options: object,
    names: tuple[str, ...] = (CHAPTER,),
    output_directory: Path | None = None,
    entry_point: tuple[str, str] = DEFAULT_ENTRY_POINT,
) -> Path:
    output_directory = output_directory or choose_new_directory()
    arguments = [directory, "--out", output_directory, *(f"--only={name}" for name in names)]
    run_grader("batch", *arguments, *options, entry_point=entry_point, is_cache_empty=True)
    return output_directory


def time_action(action: Callable[[], object], core_count: int = 2) -> float:
    os.sched_setaffinity(0, CORES[:core_count])
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def create_timer(action: Callable[[], object], core_count: int = 2, divisor: int = 1) -> Timer:
    return lambda: time_action(action, core_count) / divisor


def compare_timings(timers: dict[str, Timer], rounds: int = ROUNDS) -> dict[str, float]:
    """Print and return median times in ms. Runs are interleaved, so noise affects all equally."""
    samples = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    medians = {}
    for name in timers:
        times = [1000 * sample[name] for sample in samples]
        medians[name] = median(times)
        print(
            f"  {name:<44}{median(times):9.1f} ms  ({min(times):.1f} to {max(times):.1f})",
            flush=True,
        )
    return medians


def ensure_class(size: int) -> Path:
    directory = WORK_DIRECTORY / f"class{size}"
    if not directory.exists():
        write_class(directory, size, seed=size)
    return directory
