"""Write the overview and the exercise pages. A page is rewritten only if its inputs changed."""

import hashlib
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec

from grader.catalogs import PACKAGE_ROOT, load_grader_translations
from grader.course.config import Course
from grader.course.manifest import Chapter, Exercise
from grader.course.names import select
from grader.course.notes import read_notes_index
from grader.course.translation import load_translator, translate_chapter
from grader.files import write_atomic
from grader.grading.result import Result
from grader.i18n import get_language
from grader.pages.hints import load_chapter_hints, read_revealed_counts
from grader.pages.state import PageState, get_pages_directory, read_state, write_state
from grader.pages.stubs import list_sections, split_header
from grader.reports.html import get_environment
from grader.reports.images import create_image_renderer, extract_images
from grader.reports.translation import translate_exercise
from grader.reports.writer import read_previous_page
from grader.submission.model import Submission

TEMPLATES = Path(__file__).parent / "templates"
_OVERVIEW = "index.html"
_FAILING = ("partial", "failed")


def update_pages(course: Course, checked: tuple[Result, Submission] | None = None) -> None:
    """Bring the pages up to date, after recording the `checked` result."""
    state = read_state(course)
    if checked:
        state.record_result(course, *checked)
    writer = _PageWriter(course, state)
    for chapter in course.chapters:
        writer.write_chapter(chapter)
    writer.write_overview()
    writer.publish_versions()


def get_page_path(course: Course, exercise: Exercise | None = None) -> Path:
    """Return the page of `exercise`, by default the overview."""
    return get_pages_directory(course) / (_get_page_name(exercise) if exercise else _OVERVIEW)


class _PageWriter:
    def __init__(self, course: Course, state: PageState) -> None:
        self.course, self.state, self.directory = course, state, get_pages_directory(course)
        self.translator = load_translator()
        self.title = self.translator.translate(course.title)
        self.notes_index = read_notes_index(course)
        self.revealed_counts = read_revealed_counts(course.root)
        self.versions: dict[str, str] = {}
        self.has_written = False
        catalog = load_grader_translations(course.root, get_language())
        self.common_hash = _compute_hash([_hash_renderer(), get_language(), catalog, self.title])

    def write_chapter(self, chapter: Chapter) -> None:
        translator = load_translator(chapter.id)
        chapter_hash = _compute_hash([chapter, translator.translations, self.notes_index])
        hints = load_chapter_hints(self.course, chapter.id, self.revealed_counts)
        translated = None
        for index, exercise in enumerate(chapter.exercises):
            name, outcome = _get_page_name(exercise), self.state.outcomes.get(exercise.name)
            assignments = self._list_assignments(exercise)
            inputs = [chapter_hash, outcome, hints[exercise.name], assignments]
            if self._is_current(name, inputs):
                continue
            translated = translated or translate_chapter(chapter)
            path, images = self.directory / name, {}
            if outcome and outcome.result.status != "todo":
                old_page = path.read_text("utf-8", "replace") if path.exists() else ""
                images = self._feedback_images | extract_images(old_page)
            self._write_page(
                name,
                "exercise.html",
                chapter=translated,
                introduction=split_header(translated.header)[0],
                exercise=exercise,
                index=index,
                sections=list_sections(translated.exercises[index].stub),
                links=self.notes_index.find_links(exercise),
                assignments=assignments,
                hints=hints[exercise.name],
                outcome=outcome,
                result=outcome and translate_exercise(outcome.result, translator),
                get_image=create_image_renderer(images),
            )

    def write_overview(self) -> None:
        course = self.course
        statuses = [self.state.get_status(exercise.name) for exercise in course.exercises]
        catalogs = [load_translator(chapter.id).translations for chapter in course.chapters]
        inputs = [statuses, course.chapters, course.assignments, course.written, catalogs]
        if self._is_current(_OVERVIEW, [*inputs, self.translator.translations]):
            return
        # Dated assignments come first, by date.
        dated = sorted((a.due, name) for name, a in course.assignments.items() if a.due)
        names = dict.fromkeys([*(name for _, name in dated), *course.assignments])
        assignments = {name: select(course, [name]) for name in names}
        chapters = list(map(translate_chapter, course.chapters))
        self._write_page(
            _OVERVIEW,
            "overview.html",
            chapters=chapters,
            summaries=dict(_list_summaries(chapters)),
            to_fix=[e for e in course.exercises if self.state.get_status(e.name) in _FAILING],
            assignments=assignments,
            translate=self.translator.translate,
        )

    def publish_versions(self) -> None:
        """Call this last, so that an open page reloads only a finished file."""
        obsolete = self.state.versions.keys() - self.versions.keys()
        if obsolete:
            for path in self.directory.glob("*/*.html"):
                if path.relative_to(self.directory).as_posix() in obsolete:
                    path.unlink()
        if self.has_written or obsolete:
            self.state.versions = self.versions
            write_state(self.course, self.state)
            write_atomic(self.directory / "refresh.js", (TEMPLATES / "refresh.js").read_bytes())
            script = b"reloadIfChanged(%s);\n" % msgspec.json.encode(self.versions)
            write_atomic(self.directory / "versions.js", script)

    @cached_property
    def _feedback_images(self) -> dict[str, str]:
        return extract_images(read_previous_page(self.course.root / "build" / "check"))

    def _list_assignments(self, exercise: Exercise) -> list[tuple[str, Any]]:
        return [
            (name, assignment.due)
            for name, assignment in self.course.assignments.items()
            if {exercise.name, exercise.chapter} & {*assignment.exercises, *assignment.optional}
        ]

    def _is_current(self, name: str, inputs: list[Any]) -> bool:
        version = self.versions[name] = _compute_hash([self.common_hash, inputs])
        return self.state.versions.get(name) == version and (self.directory / name).exists()

    def _write_page(self, name: str, template_name: str, **context: Any) -> None:
        page = (
            get_environment(TEMPLATES)
            .get_template(template_name)
            .render(
                course=self.course,
                title=self.title,
                state=self.state,
                page_name=name,
                version=self.versions[name],
                for_staff=False,
                **context,
            )
        )
        write_atomic(self.directory / name, page)
        self.has_written = True


def _list_summaries(chapters: list[Chapter]) -> Iterator[tuple[str, str]]:
    for chapter in chapters:
        for exercise in chapter.exercises:
            yield exercise.name, list_sections(exercise.stub)[0].statement.partition("\n")[0]


def _get_page_name(exercise: Exercise) -> str:
    return f"{exercise.chapter}/{exercise.name}.html"


def _compute_hash(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()[:16]


@cache
def _hash_renderer() -> str:
    """Hash the code and templates that render a page, which a release may change."""
    patterns = ("pages/*.py", "pages/templates/*", "reports/*.py", "reports/templates/*", "*.toml")
    paths = sorted(path for pattern in patterns for path in PACKAGE_ROOT.glob(pattern))
    return _compute_hash([path.read_bytes() for path in paths])
