"""Load a course from its course.toml."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Annotated

import msgspec

from grader.course.location import find_installed_course, find_nearest_course
from grader.course.manifest import Chapter, Exercise, read_chapter
from grader.course.written import WRITTEN_FILE, Name, ReleasedQuestions, WrittenQuestion
from grader.errors import InputError, suggest_names
from grader.files import load_toml
from grader.i18n import SOURCE_LANGUAGE, tr

Positive = Annotated[float, msgspec.Meta(gt=0, le=1e9)]
Count = Annotated[int, msgspec.Meta(gt=0)]
Minimum = Annotated[int, msgspec.Meta(ge=0)]
MANIFEST = "manifest.json"  # replaces reference/ in a handout
_IMPORT_NAMES = {"scikit-learn": "sklearn", "pytorch": "torch"}


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    call_seconds: Positive = 2
    exercise_seconds: Positive = 10
    timeouts: Count = 2
    memory_mb: Count = 1024
    output_kb: Count = 10
    answer_mb: Positive = 16
    scratch_mb: Positive = 64
    source_mb: Positive = 1
    notebook_mb: Positive = 50
    archive_mb: Positive = 4096
    archive_entries: Count = 200_000
    archive_depth: Count = 3


class VerifySettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What `verify` requires of each exercise."""

    min_public_cases: Minimum = 2
    min_hidden_cases: Minimum = 6
    min_mistakes: Minimum = 2
    min_homework_mistakes: Minimum = 4


class Assignment(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    exercises: tuple[str, ...]
    optional: tuple[str, ...] = ()
    due: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    weight: Annotated[float, msgspec.Meta(ge=0, le=1e9)] = 1


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    seed: str | int | None = None  # a handout has none
    allowed_imports: tuple[str, ...] = ("numpy", "matplotlib")
    language: str = SOURCE_LANGUAGE  # read by catalogs.read_default_language
    limits: Limits = Limits()
    verify: VerifySettings = VerifySettings()
    assignments: dict[str, Assignment] = {}
    written: dict[Name, WrittenQuestion] = {}


@dataclass(frozen=True)
class Course:
    root: Path
    title: str
    seed: str | None
    allowed_imports: tuple[str, ...]
    language: str
    limits: Limits
    assignments: dict[str, Assignment]
    chapters: tuple[Chapter, ...]
    verify: VerifySettings = VerifySettings()
    is_seed_pinned: bool = False  # see seed.py; until then, `seed` is that of course.toml
    written: dict[str, WrittenQuestion] = field(default_factory=dict)  # by name

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        return tuple(exercise for chapter in self.chapters for exercise in chapter.exercises)

    @cached_property
    def has_reference(self) -> bool:
        return (self.root / "reference").is_dir()

    @cached_property
    def _chapters_by_id(self) -> dict[str, Chapter]:
        return {chapter.id: chapter for chapter in self.chapters}

    def get_chapter(self, chapter_id: str) -> Chapter:
        return self._chapters_by_id[chapter_id]

    def get_reference_path(self, chapter_id: str) -> Path:
        return self.root / "reference" / f"{chapter_id}.py"

    def read_reference(self, chapter_id: str) -> str:
        return self.get_reference_path(chapter_id).read_text(encoding="utf-8-sig")

    def compute_digest(self) -> str:
        """Hash the settings, references and cases. digest.py covers the other files."""
        digest = hashlib.sha256(msgspec.json.encode([self.seed, self.allowed_imports, self.limits]))
        for pattern in ("reference/**/*", "tests/public/**/*", "tests/hidden/**/*", "tests/*.py"):
            for path in sorted(self.root.glob(pattern)):
                if path.is_file() and "__pycache__" not in path.parts:
                    digest.update(path.relative_to(self.root).as_posix().encode())
                    digest.update(path.read_bytes())
        return digest.hexdigest()[:16]


def load_course(directory: Path | None = None) -> Course:
    """Load `directory`; by default, the nearest enclosing course or else the installed one."""
    root = directory or find_nearest_course(Path.cwd()) or find_installed_course()
    if root is None or not (root / "course.toml").is_file():
        raise InputError(
            tr("No course.toml in {value}. Name a course with --course.", value=root or Path.cwd())
        )
    root = root.resolve()
    settings = msgspec.structs.asdict(load_toml(root / "course.toml", Settings))
    settings["seed"] = None if settings["seed"] is None else str(settings["seed"])
    imports = settings["allowed_imports"]
    settings["allowed_imports"] = tuple(_IMPORT_NAMES.get(name, name) for name in imports)
    if not (root / "reference").is_dir() and (root / WRITTEN_FILE).is_file():
        settings["written"] = _add_released_questions(root / WRITTEN_FILE, settings["assignments"])
    course = Course(root, chapters=_read_chapters(root), **settings)
    _check_names(course)
    return course


def _add_released_questions(
    path: Path, assignments: dict[str, Assignment]
) -> dict[str, WrittenQuestion]:
    """Return a handout's written questions, and add them to `assignments`."""
    try:
        released = msgspec.json.decode(path.read_bytes(), type=ReleasedQuestions)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}") from None
    for name, old in assignments.items():
        if added := released.assignments.get(name):
            exercises, optional = old.exercises + added.exercises, old.optional + added.optional
            assignments[name] = msgspec.structs.replace(old, exercises=exercises, optional=optional)
    return released.questions


def _read_chapters(root: Path) -> tuple[Chapter, ...]:
    if (root / "reference").is_dir():
        chapters = tuple(map(read_chapter, sorted(root.glob("reference/[!_.]*.py"))))
    else:
        try:
            chapters = msgspec.json.decode((root / MANIFEST).read_bytes(), type=tuple[Chapter, ...])
        except (FileNotFoundError, msgspec.DecodeError):
            raise InputError(
                tr(
                    "{root} has neither reference/ nor a valid {manifest}.",
                    root=root,
                    manifest=MANIFEST,
                )
            ) from None
    if not any(chapter.exercises for chapter in chapters):
        raise InputError(f"{root / 'reference'} has nothing marked with @exercise.")
    return chapters


def _check_names(course: Course) -> None:
    names = [chapter.id for chapter in course.chapters]
    names += [e.name for e in course.exercises if e.name.lower() != e.chapter.lower()]
    names += course.written
    for name, question in course.written.items():
        if len({entry.key for entry in question.rubric}) < len(question.rubric):
            raise InputError(
                f"{course.root / 'course.toml'}: two rubric items of {name} have the same "
                "text or id."
            )
    for name, count in Counter(name.lower() for name in [*names, *course.assignments]).items():
        if count > 1:
            raise InputError(f"The name {name} is used {count} times in {course.root}.")
    for title, assignment in course.assignments.items():
        for name in assignment.exercises + assignment.optional:
            if name not in names:
                raise InputError(
                    f"{course.root / 'course.toml'}: assignment {title} names {name}, "
                    f"which is not an exercise or chapter, or a written question."
                    + suggest_names(name, names)
                )
