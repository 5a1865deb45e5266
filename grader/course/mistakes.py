"""Known mistakes: incorrect solutions that the course author registers, each with a hint."""

import ast
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from grader import Function
from grader.course.config import Course
from grader.course.manifest import find_marked_definitions
from grader.errors import InternalError
from grader.source import (
    find_docstring,
    get_bound_names,
    get_first_line,
    list_docstrings,
    split_lines,
)

MODULE_NAME = "mistake"  # registered in sys.modules, where dataclasses look it up
_UNSET: Any = object()
Solution = dict[str, Any]  # globals that replace those of the reference


@dataclass
class Mistake:
    exercise: str
    hint: str
    location: str  # file and line, for the author
    change: dict[str, str] = field(default_factory=dict)
    replacement: Any = _UNSET  # a function, a class or a variable's value

    @property
    def has_replacement(self) -> bool:
        return self.replacement is not _UNSET


class _Definition(NamedTuple):
    segments: list[str]  # of the source; a `change` applies only to those at odd indices
    span: slice  # of the reference's lines
    is_function: bool


_registry: list[Mistake] = []


def mistake(
    exercise: str, hint: str, change: dict[str, str] | None = None, value: Any = _UNSET
) -> Callable[[Function], Function]:
    """Register a `change` to the reference, a variable's `value`, or the decorated definition."""
    caller = traceback.extract_stack(limit=2)[0]
    entry = Mistake(exercise, hint, f"{caller.filename}:{caller.lineno}", change or {}, value)
    _registry.append(entry)

    def register_definition(definition: Function) -> Function:
        entry.replacement = definition
        return definition

    return register_definition


def read_mistakes(course: Course, chapter_id: str) -> list[Mistake]:
    """Load a chapter's mistakes. The `reference` proxies must already be installed."""
    path = course.root / "reference" / "mistakes" / f"{chapter_id}.py"
    _registry.clear()
    if path.exists():
        with wrap_course_errors(path):
            runpy.run_path(str(path))
    return list(_registry)


@contextmanager
def wrap_course_errors(path: Path) -> Iterator[None]:
    """Convert an exception from running `path` to an InternalError with its line number."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        locations = [path, *(f"{path}:{f.lineno}" for f in frames if f.filename == str(path))]
        raise InternalError(f"{locations[-1]}: {type(error).__name__}: {error}") from None


def build_solution(entry: Mistake, reference: str) -> Solution:
    """Return the incorrect solution. `reference` is the chapter's source."""
    if not entry.has_replacement:
        return select_solution(build_namespace(entry, reference), entry.exercise)
    if isinstance(entry.replacement, type) and entry.replacement.__module__ == "<run_path>":
        entry.replacement.__name__ = entry.exercise  # cases identify a class by its name
    return {entry.exercise: entry.replacement}


def select_solution(namespace: dict[str, Any], exercise: str) -> Solution:
    """Return `exercise` from `namespace`; all of it if it has classes, which must not be mixed."""
    if any(isinstance(v, type) and v.__module__ == MODULE_NAME for v in namespace.values()):
        return namespace
    return {exercise: namespace[exercise]}


def build_namespace(
    entry: Mistake,
    reference: str,
    compile_source: Callable[[str], CodeType] | None = None,
    initial_globals: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Return the globals of the chapter `reference` with `entry.change` applied."""
    definitions, changed = _parse_reference(reference), apply_changes(entry, reference)
    sources = [reference, *changed.values()]
    if not all(definitions[name].is_function for name in changed):
        # Later statements may depend on a class or a variable, as a subclass does.
        lines = split_lines(reference)
        for name in reversed(changed):
            lines[definitions[name].span] = [changed[name]]
        sources = ["".join(lines)]
    sys.modules.setdefault(MODULE_NAME, ModuleType(MODULE_NAME))
    namespace = {"__name__": MODULE_NAME, **(initial_globals or {})}
    for source in sources:
        exec((compile_source or _compile_source)(source), namespace)
    return namespace


def apply_changes(entry: Mistake, reference: str) -> dict[str, str]:
    """Map the name of each definition that `entry.change` modifies to its modified source."""
    definitions = _parse_reference(reference)
    segments = {name: list(definition.segments) for name, definition in definitions.items()}
    for old, new in entry.change.items():
        matches = [
            (name, index)
            for name, texts in segments.items()
            for index in range(1, len(texts), 2)
            for _ in range(texts[index].count(old))
        ]
        matches = [match for match in matches if match[0] == entry.exercise] or matches
        if len(matches) != 1:
            problem = f"{old!r} occurs {len(matches)} times in the reference, not once."
            raise InternalError(f"{entry.location}: {problem}")
        [(name, index)] = matches
        segments[name][index] = segments[name][index].replace(old, new)
    changed = [name for name in segments if segments[name] != definitions[name].segments]
    return {name: "".join(segments[name]) for name in changed}


@lru_cache(maxsize=200)
def _compile_source(source: str) -> CodeType:
    return compile(source, "<mistake>", "exec")


@cache
def _parse_reference(reference: str) -> dict[str, _Definition]:
    """Return the top-level functions, classes and answer variables, by name."""
    tree, lines = ast.parse(reference), split_lines(reference)
    markers = dict(find_marked_definitions(tree))
    definitions = {}
    for node in tree.body:
        span = slice(get_first_line(node) - 1, node.end_lineno)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            decorators = [d for d in node.decorator_list if d is not markers.get(node)]
            docstrings = list_docstrings(node) if isinstance(node, ast.ClassDef) else []
            body_start = get_first_line(node.body[0]) - 1
            if docstring := find_docstring(node):
                body_start, docstrings = docstring.end_lineno or 0, docstrings[1:]
            bounds = [node.lineno - 1, body_start]
            for docstring in docstrings:
                bounds += [docstring.lineno - 1, docstring.end_lineno or 0]
            segments = ["".join(lines[a:b]) for a, b in pairwise([*bounds, span.stop])]
            segments[0] = "".join(f"@{ast.unparse(d)}\n" for d in decorators) + segments[0]
            definitions[node.name] = _Definition(segments, span, isinstance(node, ast.FunctionDef))
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node in markers:
            assert isinstance(node.value, ast.Call)
            name = next(get_bound_names(node))
            value = ast.get_source_segment(reference, node.value.args[0]) or ""
            definitions[name] = _Definition([f"{name} = (", value, ")\n"], span, False)
    return definitions
