"""`make bench`: time the grader beside its peers, then each command. See docs/performance.md.

Arguments select benchmarks: python benchmarks/bench.py peers student
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

from classroom import ROOT, write_class
from latency import benchmark_grade, benchmark_staff_commands, benchmark_student_commands
from peers import CHAPTER, Failures, Peers, PlainPytest
from timing import (
    CORES,
    DEFAULT_ENTRY_POINT,
    NO_SHARED_VERDICTS,
    WORK_DIRECTORY,
    Timer,
    choose_new_directory,
    compare_timings,
    create_timer,
    ensure_class,
    run_batch,
    run_grader,
    time_action,
)

from grader import ONE_THREAD
from grader.course.config import load_course

CLASS_SIZE = 500
# Slower graders get fewer submissions. Their time per submission is independent of the count.
PEER_CLASS_SIZES = {"gradescope": 60, "pytest": 12, "otter": 3, "nbgrader": 3}
CHAPTER_CLASS_SIZE, PYTEST_SAMPLE_SIZE = 40, 10
COURSE_CLASS_SIZE = 10


def read_failures(output_directory: Path) -> Failures:
    return {
        path.parent.name: {
            exercise["id"]
            for exercise in json.loads(path.read_bytes())["chapters"][0]["exercises"]
            if exercise["status"] != "passed"
        }
        for path in output_directory.glob("students/*/scores.json")
    }


def create_batch_timer(
    directory: Path,
    *options: str,
    names: tuple[str, ...] = (CHAPTER,),
    shares_verdicts: bool = True,
    core_count: int = 1,
) -> Timer:
    """Time one submission's share of a batch, start-up included."""
    entry_point = DEFAULT_ENTRY_POINT if shares_verdicts else NO_SHARED_VERDICTS
    grade = partial(run_batch, directory, *options, names=names, entry_point=entry_point)
    return create_timer(grade, core_count, len(list(directory.iterdir())))


def run_timing_script(name: str, *args: str | Path) -> float:
    """Run a script of this directory on one core, and return the seconds that it prints."""
    os.sched_setaffinity(0, CORES[:1])
    command = [sys.executable, Path(__file__).with_name(name), *args]
    return float(subprocess.check_output(command, cwd=ROOT, env=os.environ | ONE_THREAD))


time_student_code = partial(run_timing_script, "student_time.py")


def benchmark_peers() -> None:
    directory = ensure_class(CLASS_SIZE)
    peers = Peers(load_course(ROOT), ROOT / "build" / "peers", WORK_DIRECTORY / "peers")
    students = sorted(directory.iterdir())
    expected = read_failures(run_batch(directory, "--scores-only"))
    print(f"A submission of {CHAPTER}: {len(peers.exercises)} cases, on one core")
    timers: dict[str, Timer] = {}
    for name, size in PEER_CLASS_SIZES.items():
        grade = getattr(peers, f"prepare_{name}")(students[:size])
        actual = grade()
        if differences := {s: actual[s] ^ expected[s] for s in actual if actual[s] != expected[s]}:
            raise SystemExit(f"{name} and grader disagree on these exercises: {differences}")
        timers[name] = create_timer(grade, 1, size)
    time_scores = partial(create_batch_timer, directory, "--scores-only")
    sample = students[: PEER_CLASS_SIZES["gradescope"]]
    source_paths = [student / f"{CHAPTER}.py" for student in sample]
    own_timers = {
        "no verdict shared": time_scores(shares_verdicts=False),
        "default": time_scores(),
        "default, with pages": create_batch_timer(directory),
        "student code": partial(time_student_code, CHAPTER, *sample),
        "lower bound": partial(
            run_timing_script, "lower_bound.py", peers.cases_path, *source_paths
        ),
    }
    times = compare_timings(timers | own_timers)
    for name in own_timers:
        print(f"  {name}:", ", ".join(f"{times[p] / times[name]:.1f}x {p}" for p in timers))


def benchmark_cores() -> None:
    print(f"A submission of {CHAPTER} in a class of {CLASS_SIZE}")
    time_scores = partial(create_batch_timer, ensure_class(CLASS_SIZE), "--scores-only")
    for name, shares_verdicts in (("no verdict shared", False), ("default", True)):
        timers = {
            f"{name}, {count} cores": time_scores(shares_verdicts=shares_verdicts, core_count=count)
            for count in (1, 2)
        }
        one_core_ms, two_core_ms = compare_timings(timers).values()
        print(f"  two cores: {one_core_ms / two_core_ms:.2f}x one")


def benchmark_chapters() -> None:
    """Time each chapter beside plain pytest, the only peer that can run every chapter's cases."""
    print(f"A submission in a class of {CHAPTER_CLASS_SIZE}, on one core")
    ratios: dict[str, list[float]] = {"no verdict shared": [], "default": []}
    for chapter in load_course(ROOT).chapters:
        print(chapter.id)
        times = _compare_with_pytest((chapter.id,), CHAPTER_CLASS_SIZE, PYTEST_SAMPLE_SIZE)
        for name, values in ratios.items():
            values.append(times["plain pytest"] / times[name])
    for name, values in ratios.items():
        print(f"  {name}: median chapter {median(values):.1f}x, worst {min(values):.1f}x")


def benchmark_course() -> None:
    print(f"A submission of the whole course in a class of {COURSE_CLASS_SIZE}, on one core")
    chapter_ids = tuple(chapter.id for chapter in load_course(ROOT).chapters)
    _compare_with_pytest(chapter_ids, COURSE_CLASS_SIZE, 2)


def _compare_with_pytest(
    chapter_ids: tuple[str, ...], class_size: int, pytest_sample_size: int
) -> dict[str, float]:
    directory, pytest_course = (
        choose_new_directory(),
        PlainPytest(load_course(ROOT), choose_new_directory()),
    )
    for chapter_id in chapter_ids:
        write_class(directory, class_size, seed=2, chapter=chapter_id)
    students = sorted(directory.iterdir())
    pytest_course.run_cases(chapter_ids, students[:1])  # compiles the cases
    run_pytest = partial(pytest_course.run_cases, chapter_ids, students[:pytest_sample_size])
    time_scores = partial(create_batch_timer, directory, "--scores-only", names=chapter_ids)
    times = compare_timings(
        {
            "no verdict shared": time_scores(shares_verdicts=False),
            "plain pytest": create_timer(run_pytest, 1, pytest_sample_size),
            "default": time_scores(),
            "student code": lambda: sum(time_student_code(c, *students) for c in chapter_ids),
        }
    )
    print(
        "  against pytest:", ", ".join(f"{times['plain pytest'] / t:.1f}x" for t in times.values())
    )
    return times


def benchmark_scaling() -> None:
    print("A whole class, with pages and similarity, two cores")
    small = shutil.copytree(ensure_class(CLASS_SIZE), choose_new_directory())
    output_directory, changed_path = choose_new_directory(), min(small.glob("*/*.py"))
    run_small = partial(run_batch, small, output_directory=output_directory)

    def time_regrade() -> float:
        with changed_path.open("a") as file:
            file.write("# changed\n")
        return time_action(run_small)

    def grade_changed() -> None:
        arguments = changed_path, "--only", CHAPTER, "--out", choose_new_directory()
        run_grader("grade", *arguments, is_cache_empty=True)

    [initial_ms] = compare_timings({"500": create_timer(run_small)}, 1).values()
    timers = {"500 again, one changed": time_regrade, "cold grade": create_timer(grade_changed)}
    regrade_ms, grade_ms = compare_timings(timers, 5).values()
    print(f"  a regrade takes one cold grade and {(regrade_ms - grade_ms) / initial_ms:.1%}")
    run_large = partial(run_batch, ensure_class(10 * CLASS_SIZE))
    [large_ms] = compare_timings({"5,000": create_timer(run_large)}, 1).values()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"  5,000 take {large_ms / initial_ms:.1f}x; the largest process has {peak:.0f} MiB")


def benchmark_loops() -> None:
    """Time the gradebook of a class whose first submission loops in every function."""
    print("A class of 40, two cores")
    directory = shutil.copytree(ensure_class(40), choose_new_directory())
    compare_timings({"without the loops": create_timer(partial(run_batch, directory))}, 1)
    stub = load_course(ROOT).get_chapter(CHAPTER).stub
    source = re.sub("raise NotImplementedError.*", "while True: pass", stub)
    min(directory.glob("*/*.py")).write_text(source, "utf-8")
    arguments = ["batch", directory, "--only", CHAPTER, "--out", choose_new_directory()]
    command = [sys.executable, "-m", "grader", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        timers = {
            "until the others' gradebook": create_timer(process.stderr.readline),
            "then until the end": create_timer(process.wait),
        }
        compare_timings(timers, 1)


if __name__ == "__main__":
    benchmarks = {
        "peers": benchmark_peers,
        "cores": benchmark_cores,
        "chapters": benchmark_chapters,
        "course": benchmark_course,
        "scale": benchmark_scaling,
        "loops": benchmark_loops,
        "grade": benchmark_grade,
        "student": benchmark_student_commands,
        "staff": benchmark_staff_commands,
    }
    shutil.rmtree(WORK_DIRECTORY, ignore_errors=True)
    for benchmark_name in sys.argv[1:] or benchmarks:
        benchmarks[benchmark_name]()
