"""List the translatable strings of the grader and of a course."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, nodes

from grader.cases.collection import Case
from grader.catalogs import COURSE_DOMAIN, PACKAGE_ROOT
from grader.course.config import Course
from grader.course.hints import read_hints
from grader.course.manifest import Chapter
from grader.course.mistakes import read_mistakes
from grader.course.translation import find_docstrings
from grader.errors import InternalError
from grader.files import load_toml
from grader.messages import load_templates
from grader.release.trees import Files, read_tree
from grader.translation.case_strings import extract_case_strings

_MARKERS = ("tr", "N_")
_WRITTEN_TEXT_KEYS = ("title", "statement", "rubric", "description", "text", "criterion")


class SourceString(NamedTuple):
    text: str
    origin: str  # shown to the translator
    is_template: bool = False  # whether `{name}` is a placeholder, and not mathematics


def extract_grader_strings() -> Iterator[SourceString]:
    for code, template in load_templates().items():
        yield SourceString(template, code, True)
    for name, data in sorted(read_tree(PACKAGE_ROOT, "**/*.py", "**/*.html").items()):
        extract = _extract_python_strings if name.endswith(".py") else _extract_jinja_strings
        for text in extract(data.decode(), name):
            yield SourceString(text, name, True)


def _extract_python_strings(source: str, name: str) -> Iterator[str]:
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        match call:
            case ast.Call(ast.Name(marker), [ast.Constant(str(text))]) if marker in _MARKERS:
                yield text
            case ast.Call(ast.Name(marker), [ast.JoinedStr()]) if marker in _MARKERS:
                raise InternalError(
                    f"{name}:{call.lineno}: pass {marker} a literal, not an f-string."
                )


def _extract_jinja_strings(source: str, name: str) -> Iterator[str]:
    for call in Environment().parse(source, name).find_all(nodes.Call):
        match call:
            case nodes.Call(node=nodes.Name(name="tr"), args=[nodes.Const(value=text)]):
                yield text


def extract_course_strings(
    course: Course, chapter_ids: list[str], cases: list[Case]
) -> dict[str, list[SourceString]]:
    """Return the strings of course.toml, of the chapters and of `cases`, by catalogue domain."""
    strings = {COURSE_DOMAIN: list(extract_settings_strings(course.root))}
    files = read_tree(course.root, "tests/*.py", "tests/public/**/*.py", "tests/hidden/**/*.py")
    for chapter in map(course.get_chapter, chapter_ids):
        hints = [(m.exercise, m.hint) for m in read_mistakes(course, chapter.id)]
        strings[chapter.id] = list(extract_chapter_strings(course, chapter, cases, hints, files))
    return strings


def extract_settings_strings(root: Path) -> Iterator[SourceString]:
    settings = load_toml(root / "course.toml", dict)
    yield SourceString(settings["title"], "title of the course")
    for name, question in settings.get("written", {}).items():
        for text in _list_written_text(question):
            yield SourceString(text, f"written question {name}")


def _list_written_text(value: Any) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _list_written_text(item)
    elif isinstance(value, Mapping):
        yield from _list_written_text([value[key] for key in _WRITTEN_TEXT_KEYS if key in value])


def extract_chapter_strings(
    course: Course,
    chapter: Chapter,
    cases: Iterable[Case],
    mistake_hints: Iterable[tuple[str, str]],
    files: Files,
) -> Iterator[SourceString]:
    """Yield the strings of `chapter.exercises` only. `files` holds the modules of `cases`."""
    yield SourceString(chapter.title, "title of the chapter")
    for _, prose, _ in find_docstrings(chapter.header):
        yield SourceString(prose, "introduction")
    names = {exercise.name for exercise in chapter.exercises}
    cases, mistake_hints = [case for case in cases if case.exercise in names], list(mistake_hints)
    steps = read_hints(course, chapter.id)
    for exercise in chapter.exercises:
        for _, prose, _ in find_docstrings(exercise.stub):
            yield SourceString(prose, f"{exercise.name}: statement")
        for step in steps.get(exercise.name, []):
            yield SourceString(step, f"{exercise.name}: step hint")
        for case in cases:
            if case.exercise == exercise.name:
                yield from _list_case_strings(case)
        for name, hint in mistake_hints:
            if name == exercise.name:
                yield SourceString(hint, f"{name}: hint for a mistake")
    paths = dict.fromkeys(case.id.partition("::")[0] for case in cases)
    python_files = [path for path in files if path.startswith("tests/") and path.endswith(".py")]
    helpers = [path for path in python_files if not Path(path).name.startswith("test_")]
    modules, helper_modules = ([files[p].decode("utf-8-sig") for p in g] for g in (paths, helpers))
    for text in extract_case_strings(modules, helper_modules):
        yield SourceString(text, "name, message or figure label in a case", True)


def _list_case_strings(case: Case) -> Iterator[SourceString]:
    label = case.id.rpartition("[")[2].removesuffix("]")
    title = case.title.removesuffix(f" ({label})")
    yield SourceString(title, f"{case.exercise}: case title")
    if title != case.title:
        yield SourceString(label, f"{case.exercise}: parameter label after a case title")
    if case.edge:
        yield SourceString(case.edge, f"{case.exercise}: what failing edge cases have in common")
