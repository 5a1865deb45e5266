"""Render two solutions side by side, highlighting the lines with shared fingerprints."""

import ast
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

from grader.reports.html import get_environment
from grader.similarity.fingerprints import Definition, collect_fingerprints
from grader.source import find_docstring, get_first_line, split_lines
from grader.submission.find import Submission

TEMPLATES = Path(__file__).parent / "templates"
ParsedSubmission = tuple[Submission, dict[str, list[Definition]]]
Listing = list[tuple[int, str, bool]]  # line number, text, is highlighted
_split_cached_lines = lru_cache(maxsize=8)(split_lines)  # a file has many definitions


def render_pair_page(
    labels: Sequence[str], sides: Sequence[ParsedSubmission], similar_exercises: Sequence[str]
) -> str:
    (_, first), (_, second) = sides
    rows = {}
    for name in first:
        shared = collect_fingerprints(first[name]) & collect_fingerprints(second.get(name, []))
        if name in similar_exercises or shared:
            rows[name] = [
                [(code.files[d.module].path, build_listing(code, d, shared)) for d in by_name[name]]
                for code, by_name in sides
            ]
    template = get_environment(TEMPLATES).get_template("pair.html")
    return template.render(labels=labels, rows=rows, similar_exercises=similar_exercises)


def build_listing(code: Submission, definition: Definition, shared: Collection[int]) -> Listing:
    """List the lines of `definition`, highlighting those with a fingerprint in `shared`."""
    highlighted: set[int] = set()
    for fingerprint, subtree in definition.fingerprints:
        if fingerprint in shared:
            numbers = _get_line_numbers(subtree)
            # The fingerprint of an `if` or a loop covers only its header.
            highlighted.update(numbers[:1] if hasattr(subtree, "orelse") else numbers)
    node, lines = definition.node, _split_cached_lines(code.files[definition.module].text)
    omitted: set[int] = set()
    members = node.body if isinstance(node, ast.ClassDef) else []
    for owner in (node, *members):  # their docstrings come from the stub
        docstring = find_docstring(owner, ())
        if docstring and not lines[docstring.lineno - 1][: docstring.col_offset].strip():
            omitted.update(_get_line_numbers(docstring))
    numbers = range(get_first_line(node), _get_line_numbers(node).stop)
    return [(n, lines[n - 1].rstrip(), n in highlighted) for n in numbers if n not in omitted]


def _get_line_numbers(node: ast.AST) -> range:
    return range(node.lineno, node.end_lineno + 1)  # type: ignore[attr-defined]
