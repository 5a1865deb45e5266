"""Update the batch directory without losing staff edits or leaving stale files."""

import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec

from grader.batch.paths import BatchPaths, StudentPaths
from grader.batch.policy import TEMPLATE
from grader.batch.store import Batch, BatchRecord, read_record
from grader.errors import InputError
from grader.files import write_atomic
from grader.reports.writer import is_generated_file

_BRIEF_LOCK_TIMEOUT_SECONDS = 120
_THREAD_LOCK = threading.Lock()  # a POSIX lock does not exclude other threads of its process


class BatchLockedError(InputError):
    """Another command is writing to the batch directory."""


def read_previous_record(batch: Batch, questions: Sequence[str] = ()) -> BatchRecord | None:
    """Return the last run's record. Reject a directory with foreign files or another assignment."""
    root, paths, new = batch.root, batch.paths, batch.record
    if not paths.record.exists():
        files = paths.gradebook, paths.workbook, paths.grade_changes, paths.notices, paths.overview
        directories = paths.students, paths.staff, paths.upload, paths.history, paths.similarity
        for path in (*files, *directories, paths.attachments, paths.cache, paths.decision_log):
            if os.path.lexists(path):
                raise InputError(f"{path} is not from `grader batch`. Choose another --out.")
        return None
    old = read_record(root)
    # A corrected assignment keeps its name, but may gain or lose an exercise.
    same_names = set(map(str.lower, old.names)) == set(map(str.lower, new.names))
    is_correction = same_names and {*old.exercises, *old.question_names} & {
        *new.exercises,
        *questions,
    }
    has_old_parts = old.exercises == new.exercises and set(old.question_names) <= set(questions)
    if not has_old_parts and not is_correction:
        assignment = f"{' and '.join(old.names) or 'all the exercises'} of {old.course}"
        raise InputError(f"{root} holds the results for {assignment}. Choose another --out.")
    return old


@contextmanager
def lock_directory(paths: BatchPaths, create: bool, is_brief: bool = False) -> Iterator[None]:
    """Exclude concurrent runs. The operating system releases the lock when the process exits.

    Other commands wait for a holder that `is_brief`, such as the review app's refresh.
    """
    if not create and not paths.record.exists():
        raise InputError(f"{paths.root} is not a directory that `grader batch` wrote.")
    if paths.root.exists() and not paths.root.is_dir():
        raise InputError(f"{paths.root} is a file. --out must be a directory.")
    is_new = not paths.root.exists()
    paths.root.mkdir(parents=True, exist_ok=True)
    with _THREAD_LOCK, paths.lock.open("a") as file:
        if hasattr(os, "lockf"):
            _acquire_lock(paths, file.fileno())
            file.truncate(1 if is_brief else 0)
        try:
            yield
        finally:
            if is_new and list(paths.root.iterdir()) == [paths.lock]:  # the input was refused
                with suppress(OSError):
                    paths.lock.unlink()
                    paths.root.rmdir()


def _acquire_lock(paths: BatchPaths, descriptor: int) -> None:
    """The lock file has one byte while a brief command holds it."""
    deadline = time.monotonic() + _BRIEF_LOCK_TIMEOUT_SECONDS
    while True:
        try:
            os.lseek(descriptor, 0, os.SEEK_SET)  # lockf locks from the current offset
            return os.lockf(descriptor, os.F_TLOCK, 0)
        except (BlockingIOError, PermissionError):
            time.sleep(0.1)  # the holder may be about to set the size
            if not os.fstat(descriptor).st_size or time.monotonic() > deadline:
                text = f"Another `grader` command is writing to {paths.root}."
                raise BatchLockedError(text) from None


def save_batch(batch: Batch) -> None:
    """Write the record, and a policy template if there is no policy."""
    write_atomic(batch.paths.record, msgspec.json.encode(batch.record))
    if not batch.policy_path.exists():
        write_atomic(batch.policy_path, TEMPLATE)


def write_with_history(root: Path, path: Path, data: bytes | None) -> None:
    """Write `path`, or delete it if `data` is None. Back up its contents in `root`/history."""
    if path.exists():
        if (old_data := path.read_bytes()) == data:
            return
        back_up_file(root, path, old_data)
    if data is None:
        path.unlink(missing_ok=True)
    else:
        write_atomic(path, data)


def replace_if_unchanged(root: Path, path: Path, expected: bytes | None, data: bytes) -> bool:
    """Write `data` to `path`, unless it differs from `expected`, which is None for no file.

    A spreadsheet may save at any time, so the file is renamed before it is compared, and no step
    overwrites a file. Return whether `data` was written.
    """
    temporary = path.with_name(f".{path.name}.new")
    displaced = path.with_name(f".{path.name}.old")
    if displaced.exists():  # a killed run left it
        back_up_file(root, path, displaced.read_bytes())
        displaced.unlink()
    try:
        temporary.unlink(missing_ok=True)
        temporary.write_bytes(data)
        if expected is not None:
            try:
                path.rename(displaced)
            except FileNotFoundError:
                return False
            if (actual := displaced.read_bytes()) != expected:
                if not _link_if_absent(displaced, path):  # it was saved once more
                    back_up_file(root, path, actual)
                displaced.unlink(missing_ok=True)
                return False
        is_written = _link_if_absent(temporary, path)
        displaced.unlink(missing_ok=True)
        return is_written
    finally:
        temporary.unlink(missing_ok=True)


def _link_if_absent(source: Path, target: Path) -> bool:
    """Make `source` available as `target`. Return False if `target` exists."""
    try:
        os.link(source, target)
    except OSError:
        if target.exists():
            return False
        source.rename(target)  # the file system has no hard links
    return True


def back_up_file(root: Path, path: Path, data: bytes) -> None:
    """Save `data`, the contents of `path`, in `root`/history unless an equal copy is there."""
    for number in count(1):
        backup = BatchPaths(root).history / f"{path.stem}-{number}{path.suffix}"
        if not backup.exists() or backup.read_bytes() == data:
            write_atomic(backup, data)
            return


def remove_pages(paths: Iterable[Path]) -> None:
    """Delete each of `paths` that is a page that the grader wrote."""
    for path in list(paths):
        if path.is_file() and is_generated_file(path):
            path.unlink()


def remove_student_files(paths: StudentPaths) -> None:
    """Delete the files that a run wrote for a student. Keep any that staff added."""
    remove_pages([paths.released_page, *paths.disputes.glob("*.html")])
    with suppress(OSError):
        paths.disputes.rmdir()
    if not paths.summary.exists():
        return
    paths.summary.write_bytes(b"")  # invalidate first, in case the run is interrupted
    reports = paths.scores, paths.feedback, paths.result, paths.staff_feedback
    for path in (*reports, *paths.source.glob("*.py"), *paths.directory.glob(".*.partial")):
        path.unlink(missing_ok=True)
    paths.summary.unlink()
    for directory in (paths.source, paths.staff_directory, paths.directory):
        with suppress(OSError):
            directory.rmdir()


def remove_stale_students(batch: Batch) -> None:
    """Delete the files of students without a result: their upload may have been reassigned."""
    current_names = {row.directory_name for row in batch.record.rows if row.has_result}
    paths = batch.paths
    names = {path.name for path in (*paths.staff.glob("*"), *paths.disputes.glob("*"))}
    names |= {path.stem for path in paths.released.glob("*.html")}
    for name in names - current_names:
        remove_student_files(StudentPaths(paths, name))
