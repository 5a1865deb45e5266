"""Separate a stub into its statement and its code."""

import ast
import textwrap
from collections.abc import Iterator
from inspect import cleandoc
from typing import NamedTuple

from grader.source import get_first_line, split_lines


class Section(NamedTuple):
    signature: str
    statement: str


def list_sections(stub: str) -> list[Section]:
    """Return the exercise's signature and statement, and then those of a class's methods."""
    lines, (node, *following) = split_lines(stub), ast.parse(stub).body
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):  # a variable, and its docstring
        statement = ast.get_docstring(ast.Module(following, [])) or ""
        return [Section("".join(lines[: node.end_lineno]).rstrip(), statement)]
    return list(_iterate_sections(node, lines))


def split_header(header: str) -> tuple[str, str]:
    """Return the introduction of a chapter, without its title, and the code that follows it."""
    tree = ast.parse(header)
    if (docstring := ast.get_docstring(tree)) is None:
        return "", header.strip()
    code = "".join(split_lines(header)[tree.body[0].end_lineno :])
    return cleandoc(docstring.partition("\n")[2]), code.strip()


def remove_statement(stub: str) -> str:
    """Keep only the first line of a function's or class's docstring, and none of a variable's."""
    lines, node = split_lines(stub), ast.parse(stub).body[0]
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return "".join(lines[: node.end_lineno]).rstrip()
    docstring, summary = node.body[0], (ast.get_docstring(node) or "").partition("\n")[0]
    literal = repr(summary) if '"' in summary or "\\" in summary else f'"""{summary}"""'
    prefix = lines[docstring.lineno - 1].encode()[: docstring.col_offset].decode()
    lines[docstring.lineno - 1 : docstring.end_lineno] = [f"{prefix}{literal}\n"]
    return "".join(lines).rstrip()


def _iterate_sections(node: ast.FunctionDef | ast.ClassDef, lines: list[str]) -> Iterator[Section]:
    heading = lines[get_first_line(node) - 1 : max(node.body[0].lineno - 1, node.lineno)]
    for member in node.body:
        if isinstance(member, ast.AnnAssign):
            heading += lines[member.lineno - 1 : member.end_lineno]
    yield Section(textwrap.dedent("".join(heading)).rstrip(), ast.get_docstring(node) or "")
    for member in node.body:
        if isinstance(member, ast.FunctionDef):
            yield from _iterate_sections(member, lines)
