"""Sync a student's exercises/ with the installed release, without losing work.

A release zip has no exercises/, so extracting it cannot overwrite work. Stubs come from the
manifest, and its difference from the last applied manifest determines the corrections.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.catalogs import read_default_language
from grader.course.config import MANIFEST, Assignment, Course, load_course
from grader.course.manifest import Chapter
from grader.course.stubs import read_source
from grader.course.translation import translate_chapter
from grader.errors import InputError
from grader.files import write_atomic
from grader.i18n import SOURCE_LANGUAGE, tr
from grader.release.backups import (
    SNAPSHOT_DIRECTORY,
    Backup,
    is_stub,
    is_stub_in_any_language,
    list_work_files,
    snapshot_work,
    write_if_changed,
)
from grader.release.merge import merge_chapter, switch_language
from grader.release.metadata import (
    encode_json,
    encode_settings,
    read_release,
)
from grader.submission.find import read_workspace

_APPLIED_FILE = "exercises/.release.json"


class _AppliedRelease(msgspec.Struct):
    """The release that exercises/ was last synced with."""

    id: str = ""
    chapters: dict[str, Chapter] = {}
    assignments: dict[str, Assignment] = {}
    language: str = SOURCE_LANGUAGE
    translated: dict[str, Chapter] = {}  # the chapters that were written in `language`

    def get_written_chapter(self, chapter_id: str) -> Chapter | None:
        return self.translated.get(chapter_id) or self.chapters.get(chapter_id)


def apply_pending_release(course: Course) -> tuple[Course, list[str]]:
    """Apply a release extracted over `course`. Return the reloaded course and messages."""
    if (release := read_release(course.root)) is None:
        return course, []
    backup = Backup(course.root)
    messages = [
        tr("Release {release}", release=release),
        *sync_workspace(course, backup),
        *backup.describe_location(),
    ]
    return load_course(course.root), messages


def sync_workspace(course: Course, backup: Backup, may_restore: bool = True) -> list[str]:
    """Write missing stubs and apply a new release. Return descriptions of the changes."""
    root, release = course.root, read_release(course.root)
    if release is None:
        return []
    applied = _read_applied_release(root)
    last_checked = _read_applied_release(root / SNAPSHOT_DIRECTORY)
    course, messages = _retain_earlier_chapters(course, applied)
    language, translated = read_default_language(root), {}
    for chapter in course.chapters:
        name, base = _find_chapter_file(chapter, course), applied
        path, snapshot = root / name, root / SNAPSHOT_DIRECTORY / name
        if snapshot.is_file() and (
            not path.exists() or is_stub_in_any_language(path, chapter, course)
        ):
            # New stubs with a new record mean that a whole handout was copied over this one.
            if may_restore and last_checked.id != applied.id == release.id:
                write_atomic(path, snapshot.read_bytes())
                base = last_checked
                messages.append(
                    tr("{name} was overwritten. It is restored from your last check.", name=name)
                )
            else:
                backup.save_file(name, snapshot)
                messages.append(
                    tr("{name} was reset. The last checked version is in the backup.", name=name)
                )
            snapshot.unlink()
        # Merge in the file's current language, so that a translation is not called a correction.
        if path.exists() and base.id == release.id and base.chapters.get(chapter.id) == chapter:
            corrected = base.translated.get(chapter.id, chapter)
        else:
            file_language = base.language if path.exists() else language
            corrected = translate_chapter(chapter, root, file_language)
        for change in _update_chapter_file(
            name, corrected, base.get_written_chapter(chapter.id), backup
        ):
            messages.append(f"{name}: {change}")
        final = (
            corrected if base.language == language else translate_chapter(chapter, root, language)
        )
        if final != corrected:
            _translate_chapter_file(name, final, corrected, backup)
        if final != chapter:
            translated[chapter.id] = final
    messages += _describe_point_changes(course, applied)
    for name, assignment in course.assignments.items():
        previous_assignment = applied.assignments.get(name)
        if applied.id and assignment != previous_assignment:
            due = (
                tr(", due {due:%Y-%m-%d %H:%M UTC%z}", due=assignment.due) if assignment.due else ""
            )
            if previous_assignment:
                messages.append(tr("Assignment {name} has changed{due}.", name=name, due=due))
            else:
                messages.append(tr("Assignment {name} is new{due}.", name=name, due=due))
    chapters = {chapter.id: chapter for chapter in course.chapters}
    record = encode_json(
        _AppliedRelease(release.id, chapters, course.assignments, language, translated)
    )
    write_if_changed(root / _APPLIED_FILE, record)
    snapshot_work(course, translated=translated)
    if (root / SNAPSHOT_DIRECTORY).exists():
        write_if_changed(root / SNAPSHOT_DIRECTORY / _APPLIED_FILE, record)
    return messages


def _describe_point_changes(course: Course, applied: _AppliedRelease) -> list[str]:
    old_points = {e.name: e.points for c in applied.chapters.values() for e in c.exercises}
    return [
        tr(
            "The points of {name} changed from {old:g} to {points:g}.",
            name=exercise.name,
            old=old,
            points=exercise.points,
        )
        for exercise in course.exercises
        if (old := old_points.get(exercise.name, exercise.points)) != exercise.points
    ]


def _find_chapter_file(chapter: Chapter, course: Course) -> str:
    """Follow a renamed file, because a new stub next to it could be graded instead."""
    name = f"exercises/{chapter.id}.py"
    if not (course.root / name).exists() and list_work_files(course):
        with suppress(InputError, KeyError):
            path = read_workspace(course).files[chapter.id].stored_path
            return path if path.startswith("exercises/") and path.endswith(".py") else name
    return name


def _update_chapter_file(
    name: str, chapter: Chapter, previous: Chapter | None, backup: Backup
) -> Iterator[str]:
    path = backup.root / name
    if not path.exists():
        write_atomic(path, chapter.stub)
        yield tr("new, with {count} to do.", count=len(chapter.exercises))
    elif previous != chapter:
        text, encoding = read_source(path)
        new, changes = merge_chapter(text, chapter, previous)
        if is_stub(path, previous):
            new, encoding = chapter.stub, "utf-8"
        elif new != text:
            backup.save_file(name)
        if new != text:
            write_atomic(path.resolve(), new.encode(encoding, "backslashreplace"))
        yield from changes


def _translate_chapter_file(name: str, chapter: Chapter, previous: Chapter, backup: Backup) -> None:
    path = backup.root / name
    text, encoding = read_source(path)
    if is_stub(path, previous):
        write_atomic(path.resolve(), chapter.stub)
    elif (new := switch_language(text, chapter, previous)) != text:
        backup.save_file(name)
        write_atomic(path.resolve(), new.encode(encoding, "backslashreplace"))


def _retain_earlier_chapters(course: Course, applied: _AppliedRelease) -> tuple[Course, list[str]]:
    """Keep previously applied chapters and assignments that the new release omits."""
    chapters = applied.chapters | {chapter.id: chapter for chapter in course.chapters}
    current = {exercise.name for exercise in course.exercises}
    messages = []
    for chapter in list(chapters.values()):
        if chapter not in course.chapters and any(e.name in current for e in chapter.exercises):
            del chapters[chapter.id]
            (course.root / "tests" / "public" / f"test_{chapter.id}.py").unlink(missing_ok=True)
            messages.append(tr("{id} was renamed: move your code to the new file.", id=chapter.id))
    if len(chapters) == len(course.chapters):
        return course, messages
    known = {exercise.name for chapter in chapters.values() for exercise in chapter.exercises}
    earlier_assignments = {
        name: assignment
        for name, assignment in applied.assignments.items()
        if known.issuperset(assignment.exercises + assignment.optional)
    }
    write_atomic(course.root / MANIFEST, encode_json([chapters[name] for name in sorted(chapters)]))
    write_atomic(
        course.root / "course.toml",
        encode_settings(course, earlier_assignments | course.assignments),
    )
    return load_course(course.root), messages


def _read_applied_release(root: Path) -> _AppliedRelease:
    try:
        return msgspec.json.decode((root / _APPLIED_FILE).read_bytes(), type=_AppliedRelease)
    except (FileNotFoundError, msgspec.DecodeError):
        return _AppliedRelease()
