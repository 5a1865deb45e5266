"""The Python API: collect a course's cases once, then grade any number of submissions."""

import gc
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from grader.course.config import Course
from grader.course.names import Selection
from grader.course.seed import apply_private_seed
from grader.errors import InputError
from grader.i18n import tr
from grader.sandbox.factory import WorkerFactory

if TYPE_CHECKING:
    from grader.grading.grader import Grader

T = TypeVar("T")
_MIN_EXERCISES_PER_PROCESS = 10


@contextmanager
def open_grader(
    course: Course,
    selection: Selection,
    *,
    hidden: bool = True,
    confined: bool = True,
    denied_paths: Sequence[Path] = (),
    figures: bool = True,
    process_count: int = 1,
) -> Iterator["Grader"]:
    """Yield a grader for `selection`. Workers can read neither the course nor `denied_paths`.

    Up to `process_count` chapters, or jobs of `Grader.map_parallel`, are graded at once.
    """
    if selection.written and not selection.exercises:
        names = ", ".join(selection.written)
        raise InputError(
            tr("Only written questions are selected: {names}. Add an exercise.", names=names)
        )
    if hidden:
        course = apply_private_seed(course)
    factory = WorkerFactory(course, confined, denied_paths, not hidden, process_count)
    with closing(factory), ExitStack() as stack:
        with _pause_garbage_collection():
            # Imported here, so that the zygote starts while pytest and numpy load.
            from grader.cases.collection import collect_cases
            from grader.grading.grader import Grader
            from grader.grading.runner import enable_case_timeouts

            cases = stack.enter_context(collect_cases(course, selection, hidden))
        stack.enter_context(enable_case_timeouts())
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        yield Grader(course, selection, cases, factory, hidden, figures)


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Modules and pytest's objects live for the whole run, so scanning them is wasted."""
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        gc.enable()


def count_chapter_processes(selection: Selection, max_count: int) -> int:
    """Return how many processes are worth starting for a single submission."""
    useful_count = len(selection.exercises) // _MIN_EXERCISES_PER_PROCESS
    return max(1, min(max_count, len(selection.chapters), useful_count))


def with_grader(
    course: Course, selection: Selection, work: Callable[["Grader"], T], **options: Any
) -> T:
    """Return `work(grader)`. `options` are those of `open_grader`."""
    with open_grader(course, selection, **options) as grader:
        return work(grader)
