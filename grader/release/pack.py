"""Build the zip that a student submits."""

import re
from collections.abc import Sequence
from pathlib import Path

from grader.course.config import Course
from grader.course.names import Selection
from grader.errors import InputError, InternalError
from grader.files import write_atomic
from grader.i18n import tr
from grader.release.attachments import choose_attachments
from grader.release.trees import build_zip, write_temporary_tree
from grader.submission.find import Submission, read_submission, read_workspace

_ZIP_COMMENT = b"Written by grader pack."


def build_zip_name(student: str, names: Sequence[str]) -> str:
    if not re.fullmatch(r"\w[\w.@+ -]{0,99}", student):
        raise InputError(
            tr(
                "{student!r} cannot be a student id: use letters, digits and . _ - @",
                student=student,
            )
        )
    return "_".join([student, *(re.sub(r"\W+", "-", Path(n).stem) for n in names)])[:150] + ".zip"


def pack_submission(
    course: Course, selection: Selection, output_file: Path
) -> tuple[Submission, list[str], list[str]]:
    """Write `output_file`. Return the code read back from it, the attachments, and notes."""
    if output_file.suffix.lower() != ".zip" or output_file.is_dir():
        raise InputError(
            tr(
                "--out needs a file name that ends in .zip, not {output_file}.",
                output_file=output_file,
            )
        )
    if output_file.exists() and not output_file.read_bytes().endswith(_ZIP_COMMENT):
        raise InputError(
            tr(
                "{output_file} was not written by `pack`. Choose another --out.",
                output_file=output_file,
            )
        )
    attachments, notes = choose_attachments(course, selection)
    if not selection.exercises:
        if not attachments:
            raise InputError(" ".join(notes))
        contents = {path: file.read_bytes() for path, file in attachments.items()}
        write_atomic(output_file, build_zip(contents, _ZIP_COMMENT))
        return Submission({}), list(attachments), notes
    submission = read_workspace(course).select_chapters(selection.chapters)
    for chapter in selection.chapters:
        exercises = [exercise for exercise in selection.exercises if exercise.chapter == chapter]
        if not any(m in submission.files for e in exercises for m in submission.list_attempts(e)):
            raise InputError(
                submission.refused.get(
                    chapter, tr("exercises/{chapter}.py is missing.", chapter=chapter)
                )
            )
    paths = [*(file.stored_path for file in submission.files.values()), *submission.data]
    # A data file that a notebook cell writes need not exist yet.
    stored = {path: course.root / path for path in paths if (course.root / path).is_file()}
    contents = {path: file.read_bytes() for path, file in (attachments | stored).items()}
    data = build_zip(contents, _ZIP_COMMENT)
    with write_temporary_tree({"submission.zip": data}) as directory:
        packed = read_submission(directory / "submission.zip", course)
    if mismatched := set(submission.files.values()) - set(packed.files.values()):
        path = min(file.path for file in mismatched)
        raise InternalError(f"{path} would not be read back from the zip.")
    write_atomic(output_file, data)
    return packed, list(attachments), [*map(str, submission.notes.get("", ())), *notes]
