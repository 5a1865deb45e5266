"""The container's entry point: `python -m grader.ci.gradescope.run [--self-test] ROOT`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from grader import ONE_THREAD
from grader.catalogs import activate_language
from grader.ci.gradescope import results
from grader.course.config import load_course
from grader.course.names import select
from grader.errors import InputError
from grader.files import write_atomic
from grader.grading.result import Result
from grader.grading.scoring import compute_scores
from grader.i18n import tr
from grader.submission.archives import ARCHIVE_NAME

if TYPE_CHECKING:
    from grader.grading.grader import Grader
    from grader.submission.find import Submission


class AutograderOptions(msgspec.Struct):
    only: list[str]
    hidden_visibility: str
    language: str


def main(root: Path, is_self_test: bool) -> int:
    os.environ.update(ONE_THREAD)  # before numpy is imported
    from grader.grading.session import open_grader
    from grader.submission.find import read_submission

    options_json = (root / "source" / "options.json").read_bytes()
    options = msgspec.json.decode(options_json, type=AutograderOptions)
    course = load_course(root / "source" / "course")
    activate_language(course.root, options.language)
    selection, results_file = select(course, options.only), root / "results" / "results.json"
    if is_self_test:
        reference = read_submission(course.root / "reference", course)
        with open_grader(course, selection, confined=False, figures=False) as grader:
            result = grader.grade(reference, "")
        failing = [exercise.id for exercise in result.exercises if exercise.status != "passed"]
        print(f"The reference fails {', '.join(failing) or 'nothing'}.")
        return 3 if failing else 0
    try:
        submission = read_submission(_find_upload(root / "submission"), course)
    except InputError as error:
        write_atomic(results_file, results.encode_document(0, [str(error)], "unreadable", []))
        return 2
    denied_paths = [root / "submission", root / "results"]
    try:
        with open_grader(course, selection, denied_paths=denied_paths, figures=False) as grader:
            print(f"Confinement: {grader.confinement}", flush=True)
            for result in _grade_incrementally(grader, submission):
                pending = selection.exercises[len(result.exercises) :]
                data = results.encode_results(result, pending, options.hidden_visibility)
                write_atomic(results_file, data)
        for case in (case for exercise in result.exercises for case in exercise.cases):
            if case.status == "grader_error" and case.detail:
                print(f"{case.id}: {case.detail.message}")
    except Exception:
        # The cause may quote a hidden case, so it goes to the log, which only staff see.
        data = results.encode_grader_failure(tr("The grader failed."), "grader_error")
        write_atomic(results_file, data)
        raise
    return 0


def _find_upload(directory: Path) -> Path:
    """Return `directory`, or its only file if that is an archive that Gradescope left packed."""
    files = list(directory.iterdir())
    if len(files) == 1 and not files[0].is_symlink() and ARCHIVE_NAME.search(files[0].name):
        return files[0]
    return directory


def _grade_incrementally(grader: "Grader", submission: "Submission") -> Iterator[Result]:
    """Yield partial results, in case the run is terminated, and then the result of `grade`.

    A partial result needs a new worker for each exercise, since a public case must never follow
    a hidden one. State that survives a reset can make that differ from the single run.
    """
    result = Result("", [], submission.checksum, True, grader.confinement)
    yield result
    for exercise in grader.selection.exercises:
        [chapter] = grader.grade(submission, "", [exercise]).chapters
        if result.chapters and result.chapters[-1].id == chapter.id:
            result.chapters[-1].exercises += chapter.exercises
            result.chapters[-1].notes = list(
                dict.fromkeys(result.chapters[-1].notes + chapter.notes)
            )
        else:
            result.chapters.append(chapter)
        yield compute_scores(result)
    if len(grader.selection.exercises) > 1:
        yield grader.grade(submission, "")


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[-1]).resolve(), "--self-test" in sys.argv))
