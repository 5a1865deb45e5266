"""Order a chapter's provided definitions among its exercises, by the names that they evaluate."""

import ast
from functools import cache
from typing import NamedTuple

from grader.source import (
    get_bound_names,
    get_first_line,
    list_docstrings,
    list_evaluated_names,
    parse_statements,
    split_lines,
)


class Dependent(NamedTuple):
    """A provided class or constant that cannot be defined before some of the exercises."""

    source: str
    exercises: tuple[str, ...]  # those that it needs, in the chapter's order


@cache
def split_dependents(header: str, exercises: tuple[str, ...]) -> tuple[str, list[Dependent]]:
    """Return the part of `header` that can precede all `exercises`, and its other statements."""
    lines = split_lines(header)
    needed_to_define = {name: {name} for name in exercises}
    needed_to_call = dict(needed_to_define)  # also what the methods of a class use
    independent, dependents, previous_end = "", [], 0
    for node in ast.parse(header).body:
        known = needed_to_define if isinstance(node, ast.ClassDef) else needed_to_call
        needed = {e for name in list_evaluated_names(node) for e in known.get(name, ())}
        used = (child.id for child in ast.walk(node) if isinstance(child, ast.Name))
        called = {e for name in used for e in needed_to_call.get(name, ())}
        for name in get_bound_names(node):
            needed_to_define[name], needed_to_call[name] = needed, called
        end = node.end_lineno or 0
        if needed:
            source = "".join(lines[get_first_line(node) - 1 : end])
            dependents.append(Dependent(source, tuple(e for e in exercises if e in needed)))
        else:
            independent += "".join(lines[previous_end:end])
        previous_end = end
    return independent if dependents else header, dependents


def find_outdated_names(header: str, text: str) -> list[str]:
    """Return the names of `header` that the file `text` lacks, or defines with other code."""
    present = {_dump_code(node) for node in parse_statements(text) if isinstance(node, ast.stmt)}
    outdated = (node for node in ast.parse(header).body if _dump_code(node) not in present)
    return [name for node in outdated for name in get_bound_names(node)]


def _dump_code(node: ast.stmt) -> str:
    for docstring in list_docstrings(node):  # the file may have a translation
        docstring.value = ast.Constant("")
    return ast.dump(node)
