"""Merge a new release of a chapter into a student's file.

Text is replaced only where it still matches the previous release. All other edits are insertions.
"""

import ast
import re
from collections.abc import Iterator

from grader.course.manifest import Chapter
from grader.course.stubs import find_undefined_exercises
from grader.course.translation import find_docstrings
from grader.i18n import tr
from grader.release.corrections import (
    Edit,
    Node,
    build_correction_comment,
    get_span,
    is_unedited,
    list_corrections,
)
from grader.source import (
    UnparsedBlock,
    find_definition,
    get_bound_names,
    get_indent,
    list_evaluated_names,
    parse_statements,
    split_lines,
)


def merge_chapter(text: str, chapter: Chapter, previous: Chapter | None) -> tuple[str, list[str]]:
    """Return the merged text and change descriptions. `text` is based on `previous`."""
    lines, nodes = split_lines(text), parse_statements(text)
    old = {exercise.name: exercise for exercise in previous.exercises} if previous else {}
    missing = find_undefined_exercises(text, chapter)
    if re.search(r"^from \S+ import \*", text, re.M):  # a star import may define them
        missing = [exercise for exercise in missing if previous and exercise.name not in old]
    old_header = previous.header if previous else ""
    header = chapter.header
    for exercise in missing:
        for dependent in chapter.list_dependents(exercise):  # appended with its stub
            header = header.replace(dependent, "")
    edits = list(_list_header_edits(lines, nodes, header, old_header, bool(missing)))
    changes = [tr("the imports, constants or introduction changed.")] if edits else []
    corrections = list(_list_header_comments(lines, nodes, chapter.header, old_header))
    for exercise in chapter.exercises:
        old_version = old.pop(exercise.name, None)
        if old_version and old_version.stub != exercise.stub and exercise not in missing:
            corrections += list_corrections(lines, nodes, exercise, old_version)
    edits += [edit for edit, _ in corrections]
    changes += [change for _, change in corrections]
    changes += [tr("{name} is no longer assigned. Your code is kept.", name=name) for name in old]
    if missing:
        stubs = "".join(f"\n\n{chapter.join_dependents(exercise)}" for exercise in missing)
        edits.append((len(lines), len(lines), stubs))
        changes.append(tr("added {names}.", names=", ".join(exercise.name for exercise in missing)))
    newline = "\r\n" if "\r\n" in text else "\n"
    if edits and lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += newline
    edits.sort(key=lambda edit: edit[:2])  # stable: insertions at one index keep their order
    for start, end, new in reversed(edits):
        lines[start:end] = [new.replace("\n", newline)]
    return "".join(lines), changes


def switch_language(text: str, chapter: Chapter, previous: Chapter) -> str:
    """Replace each unedited docstring of `previous` by its translation in `chapter`."""
    lines, nodes = split_lines(text), parse_statements(text)
    translations = [
        (old, new)
        for old, new in zip(_list_docstrings(previous), _list_docstrings(chapter), strict=True)
        if old != new
    ]
    newline = "\r\n" if "\r\n" in text else "\n"
    statements = [part for node in nodes if isinstance(node, ast.stmt) for part in ast.walk(node)]
    spans = [
        get_span(s)
        for s in statements
        if isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant)
    ]
    for start, end in sorted(set(spans), reverse=True):
        for old, new in translations:
            if is_unedited(lines, (start, end), old):
                lines[start:end] = [get_indent(lines[start]) + new.lstrip().replace("\n", newline)]
                break
    return "".join(lines)


def _list_docstrings(chapter: Chapter) -> list[str]:
    """Return the source lines of each docstring in the stub of `chapter`."""
    lines = split_lines(chapter.stub)
    return ["".join(lines[slice(*get_span(node))]) for node, _, _ in find_docstrings(chapter.stub)]


def _list_header_edits(
    lines: list[str], nodes: list[Node], header: str, old_header: str, adds_stubs: bool
) -> Iterator[Edit]:
    parsed = [node for node in nodes if not isinstance(node, UnparsedBlock)]
    spans = [get_span(node) for node in parsed]
    bound_names = {name for node in parsed for name in get_bound_names(node)}
    old = dict(_split_header(old_header))
    index = 0
    for node in nodes:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_docstring and not isinstance(node, ast.Import | ast.ImportFrom):
            break
        index = getattr(node, "end_lineno", 0)
    # Insert below a shebang or an encoding declaration, which must stay first.
    if index == 0:
        index = next((i for i, line in enumerate(lines) if line[0] != "#"), len(lines))
    for names, source in _split_header(header):
        old_version = old.get(names)
        is_needed = names - bound_names and (old_version is None or adds_stubs)
        unedited = [s for s in spans if old_version and is_unedited(lines, s, old_version)]
        if unedited and old_version != source:
            yield (*unedited[0], source)
        elif is_needed and "__future__" not in source:
            # A new constant may depend on an earlier one.
            definition = ast.parse(source).body[0]
            used = set(list_evaluated_names(definition)) - names
            for node in parsed:
                if used.intersection(get_bound_names(node)):
                    index = max(index, get_span(node)[1])
            yield index, index, f"\n\n{source}" if isinstance(definition, ast.ClassDef) else source


def _list_header_comments(
    lines: list[str], nodes: list[Node], header: str, old_header: str
) -> Iterator[tuple[Edit, str]]:
    """Quote each corrected class or constant that the student has edited."""
    old = dict(_split_header(old_header))
    for names, source in _split_header(header):
        node = find_definition(nodes, min(names)) if names else None
        if node is None or old.get(names, source) == source:
            continue
        span = get_span(node) if isinstance(node, ast.stmt) else (node.lineno - 1, node.lineno)
        if not any(is_unedited(lines, span, version) for version in (source, old[names])):
            change = tr("the definition of {name} was corrected.", name=min(names))
            yield build_correction_comment(min(names), span[0], source, change)


def _split_header(header: str) -> Iterator[tuple[frozenset[str], str]]:
    lines = split_lines(header)
    for node in ast.parse(header).body:
        yield frozenset(get_bound_names(node)), "".join(lines[slice(*get_span(node))])
