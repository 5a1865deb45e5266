"""Find a student's work in exercises/, and keep copies of it."""

from collections.abc import Container, Mapping
from datetime import datetime
from pathlib import Path

from grader.catalogs import list_languages
from grader.course.config import Course
from grader.course.manifest import STUB_BODY, Chapter
from grader.course.translation import translate_chapter
from grader.files import write_atomic
from grader.i18n import SOURCE_LANGUAGE, tr
from grader.release.metadata import RELEASE_FILE, hash_content

BACKUP_DIRECTORY = ".backups"  # hidden, so that grading never selects a backup
SNAPSHOT_DIRECTORY = f"{BACKUP_DIRECTORY}/last-check"


class Backup:
    """A timestamped backup directory, created when the first file is saved."""

    def __init__(self, root: Path) -> None:
        self.root = root
        stem = f"{datetime.now():%Y-%m-%d_%H%M%S}"
        self.directory, suffix = root / BACKUP_DIRECTORY / stem, 0
        while self.directory.exists():
            suffix += 1
            self.directory = root / BACKUP_DIRECTORY / f"{stem}_{suffix}"

    def save_file(self, name: str, source: Path | None = None) -> None:
        if not (self.directory / name).exists():
            write_atomic(self.directory / name, (source or self.root / name).read_bytes())

    def describe_location(self) -> list[str]:
        return (
            [tr("A backup is in {directory}", directory=self.directory)]
            if self.directory.exists()
            else []
        )


def list_work_files(
    course: Course, stems: Container[str] | None = None, translated: Mapping[str, Chapter] = {}
) -> list[str]:
    """List the notebooks and the edited Python files in exercises/, or only those with `stems`.

    `translated` has the chapters that the caller has already translated, which is slow, by ID.
    """
    stubs = {f"{chapter.id}.py": chapter for chapter in course.chapters}
    return [
        f"exercises/{path.name}"
        for path in sorted(course.root.glob("exercises/[!.]*"))
        if path.suffix in (".py", ".ipynb")
        and (stems is None or path.stem in stems)
        and path.is_file()
        and not is_stub(path, translated.get(path.stem))
        and not is_stub_in_any_language(path, stubs.get(path.name), course)
    ]


def snapshot_work(
    course: Course, stems: Container[str] | None = None, translated: Mapping[str, Chapter] = {}
) -> None:
    root = course.root
    if (root / RELEASE_FILE).is_file():
        for name in list_work_files(course, stems, translated):
            write_if_changed(root / SNAPSHOT_DIRECTORY / name, (root / name).read_bytes())


def is_stub(path: Path, chapter: Chapter | None) -> bool:
    if chapter is None:
        return False
    return hash_content(path.read_bytes()) == hash_content(chapter.stub.encode())


def is_stub_in_any_language(path: Path, chapter: Chapter | None, course: Course) -> bool:
    if chapter is None:
        return False
    # A solved exercise is detected without translating the chapter, which is slow.
    if _count_stub_bodies(path.read_bytes()) < _count_stub_bodies(chapter.stub.encode()):
        return False
    languages = (SOURCE_LANGUAGE, *list_languages(course.root))
    return any(
        is_stub(path, translate_chapter(chapter, course.root, language)) for language in languages
    )


def _count_stub_bodies(source: bytes) -> int:
    return [line.strip() for line in source.splitlines()].count(STUB_BODY.strip().encode())


def write_if_changed(path: Path, data: bytes) -> None:
    if not path.is_file() or hash_content(path.read_bytes()) != hash_content(data):
        write_atomic(path, data)
