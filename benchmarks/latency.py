"""How long a user waits for each command, on a small and a large input."""

import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from classroom import ROOT
from peers import CHAPTER, Peers
from timing import (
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

from grader.course.config import load_course
from grader.course.manifest import Chapter

BASELINE_COMMIT = "97425d1"  # release 1.0.0
QUICK_ROUNDS = 9


def create_command_timer(*args: object, cwd: Path = ROOT) -> Timer:
    return create_timer(partial(run_grader, *args, cwd=cwd))


def wait_for_line(process: subprocess.Popen[str], substring: str) -> None:
    assert process.stdout
    next(line for line in process.stdout if substring in line)


def benchmark_student_commands() -> None:
    print("A student's commands, two cores")
    handout = WORK_DIRECTORY / "handout"
    source_path = min(ensure_class(40).glob(f"*/{CHAPTER}.py"))
    run_grader("handout", handout)
    (handout / "exercises").mkdir(exist_ok=True)
    saved = Path(shutil.copy(source_path, handout / "exercises"))
    peers = Peers(load_course(ROOT), ROOT / "build" / "peers", WORK_DIRECTORY / "peer")
    grade_with_peer = peers.prepare_gradescope([source_path.parent])

    def start_module(*args: str) -> subprocess.Popen[str]:
        command = [sys.executable, "-m", *args]
        return subprocess.Popen(command, cwd=handout, stdout=subprocess.PIPE, text=True)

    def time_cold_start(line: str, *args: str) -> float:
        started = time.perf_counter()
        with start_module(*args) as process:
            wait_for_line(process, line)
            elapsed = time.perf_counter() - started
            process.communicate()
        return elapsed

    def time_save() -> float:
        wait_for_line(watch, "Checked at")
        saved.write_text(f"{saved.read_text()}\n")
        return time_action(lambda: wait_for_line(watch, "Score"))

    def time_notebook() -> float:
        shutil.rmtree(copy := WORK_DIRECTORY / "notebook", ignore_errors=True)
        shutil.copytree(handout, copy)
        return time_action(lambda: run_grader("notebook", "03", cwd=copy))

    with start_module("grader", "watch", CHAPTER) as watch:
        compare_timings({"watch, from save to verdict": time_save}, QUICK_ROUNDS)
        watch.terminate()
    cases = f"tests/public/test_{CHAPTER}.py"
    timers = {
        "gradescope-utils, cold": create_timer(grade_with_peer),
        "check, to the verdict": lambda: time_cold_start("Score", "grader", "check", CHAPTER),
        "plain pytest, to its verdict": lambda: time_cold_start(
            " passed", "pytest", "-q", "--tb=no", cases
        ),
        "check again, pages included": create_command_timer("check", CHAPTER, cwd=handout),
        "hint": create_command_timer("hint", "linear_boundary", cwd=handout),
        "notebook": time_notebook,
        "--help": create_command_timer("--help"),
    }
    compare_timings(timers, QUICK_ROUNDS)
    shutil.copytree(ROOT / "reference", handout / "exercises", dirs_exist_ok=True)
    compare_timings(
        {"check, whole course, first run": create_command_timer("check", cwd=handout)}, 1
    )
    compare_timings({"check, whole course, again": create_command_timer("check", cwd=handout)})


def benchmark_staff_commands() -> None:
    print("Staff commands, two cores")
    course_copy = WORK_DIRECTORY / "translated"
    for name in ("reference", "locale", "tests/public", "tests/hidden"):
        shutil.copytree(ROOT / name, course_copy / name)
    shutil.copy(ROOT / "course.toml", course_copy)

    def write_handout(*options: str) -> None:
        run_grader("handout", choose_new_directory(), *options)

    compare_timings(
        {
            "verify, chapter 2": create_command_timer("verify", "--only", CHAPTER),
            "handout, chapter 2": create_timer(partial(write_handout, "--only", CHAPTER)),
            "handout, whole course": create_timer(write_handout),
            "handout, whole course, Chinese": create_timer(partial(write_handout, "--language=zh")),
            "translate, whole course": create_command_timer("translate", "zh", cwd=course_copy),
            "batch of 40": create_timer(partial(run_batch, ensure_class(40))),
            "batch of 40, --locate-faults": create_timer(
                partial(run_batch, ensure_class(40), "--locate-faults")
            ),
        }
    )
    for student_count in (40, 500):
        compare_timings({f"marks import, {student_count}": _create_import_timer(student_count)})


def _create_import_timer(student_count: int) -> Timer:
    directory, question = ensure_class(student_count), "boundary_derivation"
    batch = run_batch(directory, names=("bayes_posterior", question))
    table, points = batch.with_suffix(".csv"), iter(range(1000))

    def time_import() -> float:
        mark = next(points) % 4  # another than the last, so that every row changes
        rows = [f"{path.name},{question},{mark}," for path in directory.iterdir()]
        table.write_text("\n".join(["student,question,points,comment", *rows]))
        return time_action(lambda: run_grader("marks", "import", batch, table))

    return time_import


def benchmark_grade() -> None:
    """Grade the reference into a new directory, beside release 1.0.0."""
    print("`grade` of right answers, two cores")
    baseline, chapters = _install_baseline(), load_course(ROOT).chapters

    def create_grade_timer(
        selected: tuple[Chapter, ...], root: Path, is_cache_empty: bool
    ) -> Timer:
        def grade_reference() -> None:
            options = [f"--only={chapter.id}" for chapter in selected]
            arguments = "grade", "reference", "--out", choose_new_directory(), *options
            python = sys.executable if root == ROOT else root / ".venv/bin/python"
            run_grader(*arguments, cwd=root, python=python, is_cache_empty=is_cache_empty)

        grade_reference()  # compiles the modules, and fills the figure cache
        return create_timer(grade_reference)

    for title, selected in (("chapter 2", chapters[1:2]), ("chapters 1 to 13", chapters[:13])):
        times = compare_timings(
            {
                f"{title}, 1.0.0": create_grade_timer(selected, baseline, False),
                f"{title}, empty figure cache": create_grade_timer(selected, ROOT, True),
                title: create_grade_timer(selected, ROOT, False),
            }
        )
        baseline_ms, first_ms, later_ms = times.values()
        print(f"  of 1.0.0's time: {first_ms / baseline_ms:.2f}, then {later_ms / baseline_ms:.2f}")


def _install_baseline() -> Path:
    directory = ROOT / "build" / "baseline"
    if not directory.exists():
        subprocess.run(["git", "clone", "--quiet", ROOT, directory], check=True)
        subprocess.run(["git", "checkout", "--quiet", BASELINE_COMMIT], cwd=directory, check=True)
    subprocess.run(["make", "--silent", "setup"], cwd=directory, check=True)
    return directory
