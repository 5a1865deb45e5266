"""List the lines of a student's file that an exercise's page shows."""

import ast
from functools import lru_cache

from grader.grading.feedback import build_line
from grader.grading.result import Line
from grader.source import (
    UnparsedBlock,
    get_bound_names,
    get_first_line,
    parse_statements,
    split_lines,
)
from grader.submission.model import SourceFile

_MAX_LINES = 400
_MAX_LINE_LENGTH = 400
_Statement = ast.stmt | UnparsedBlock


def list_code(file: SourceFile, name: str, exercise_names: set[str]) -> list[Line]:
    """Return the definitions of `name` and of its helper functions, without long docstrings."""
    texts, definitions = split_lines(file.text), _index_definitions(file.text)
    numbers: set[int] = set()
    queue = [name]
    for queued in queue:
        for node, span in definitions.get(queued, ()):
            if queued != name and isinstance(node, ast.Import | ast.ImportFrom):
                continue
            numbers.update(span)
            if isinstance(node, ast.stmt):
                used = {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}
                queue += sorted(used.intersection(definitions) - exercise_names - set(queue))
                numbers -= _list_docstring_lines(node)
    shown = [number for number in sorted(numbers) if texts[number - 1].strip()][:_MAX_LINES]
    return [build_line(file, n, texts[n - 1].rstrip()[:_MAX_LINE_LENGTH]) for n in shown]


@lru_cache(maxsize=4)
def _index_definitions(text: str) -> dict[str, list[tuple[_Statement, range]]]:
    """Map each top-level name to the statements that bind it, with their line numbers."""
    nodes = parse_statements(text)
    starts = [get_first_line(n) if isinstance(n, ast.stmt) else n.lineno for n in nodes]
    starts.append(len(split_lines(text)) + 1)
    definitions: dict[str, list[tuple[_Statement, range]]] = {}
    for node, start, next_start in zip(nodes, starts, starts[1:], strict=False):
        if isinstance(node, UnparsedBlock):
            names, span = {node.name or ""}, range(start, next_start)
        else:
            names, span = set(get_bound_names(node)), range(start, (node.end_lineno or 0) + 1)
        for name in names:
            definitions.setdefault(name, []).append((node, span))
    return definitions


def _list_docstring_lines(node: ast.stmt) -> set[int]:
    numbers: set[int] = set()
    for owner in ast.walk(node):
        if isinstance(owner, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(owner):
            first, last = owner.body[0].lineno, owner.body[0].end_lineno or 0
            if last > first:
                numbers.update(range(first, last + 1))
    return numbers
