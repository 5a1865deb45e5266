"""Compile a student's file statement by statement, so that an error costs only its dependents."""

import __future__

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any

from grader.messages import Message, build_message
from grader.source import (
    UnparsedBlock,
    get_bound_names,
    get_first_line,
    locate_cell_line,
    parse_statements,
)

CLASS_DECORATOR = "__stabilize_hash__"  # a builtin of student modules, applied to every class
_MAX_FATAL_STATEMENTS = 2  # after this many, a file's other top-level calls are skipped
Cells = tuple[tuple[int, int], ...]  # the first line and the number of each notebook cell
_INVALID_CHARACTER = re.compile(r"^invalid .*character .*U\+([0-9A-F]{4})\)?$")
# NFKC leaves these as they are.
_ASCII_PUNCTUATION = str.maketrans("“”‘’【】。、−", "\"\"''[].,-")
_BLOCK_FIELDS = {"body", "orelse", "finalbody", "handlers", "cases"}
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass
class Statement:
    line: int
    names: tuple[str, ...] | None  # the names that it binds; None stands for the whole file
    is_plain_function: bool = False  # running it can neither hang nor crash
    code: CodeType | None = None
    error: Message | None = None  # why it did not run
    error_line: int = 0
    cells: Cells = ()  # of its file, if that is a notebook

    def describe_error_line(self) -> int | Message:
        return describe_line(self.cells, self.error_line)


def describe_line(cells: Cells, number: int) -> int | Message:
    cell, line = locate_cell_line(cells, number)
    return build_message("worker.cell_line", cell=cell, line=line) if cell else line


def compile_statements(path: str, source: str, fatal: dict[int, Message]) -> Iterator[Statement]:
    """`fatal` maps the lines that ended an earlier worker to the cause; 0 is the whole file."""
    if 0 in fatal:
        yield Statement(1, None, error=fatal[0], error_line=1)
        return
    flags = 0
    with warnings.catch_warnings(action="ignore"):
        nodes = list(_split_imports(parse_statements(source)))
        _decorate_classes(nodes)
        functions = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        for node in nodes:
            if isinstance(node, UnparsedBlock):
                error = _describe_syntax_error(node.message)
                names: tuple[str, ...] = (node.name,) if node.name else ()
                yield Statement(node.lineno, names, error=error, error_line=node.error_line)
                continue
            line, names = get_first_line(node), tuple(get_bound_names(node))
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                if "annotations" in names:
                    flags = __future__.annotations.compiler_flag
                continue
            statement = Statement(
                line, names, _is_plain_function(node), None, fatal.get(line), line
            )
            if statement.error:
                pass
            elif len(fatal) >= _MAX_FATAL_STATEMENTS and _is_top_level_call(node, functions):
                statement.error = build_message("worker.skipped_call")
            else:
                _compile_node(node, path, flags, statement)
            yield statement


def _describe_syntax_error(text: str) -> Message:
    """Name the ASCII form of a character that an input method or a word processor has typed."""
    if match := _INVALID_CHARACTER.search(text):
        character = chr(int(match[1], 16))
        expected = unicodedata.normalize("NFKC", character).translate(_ASCII_PUNCTUATION)
        if expected.isascii() and len(expected) == 1 and not expected.isalnum():
            return build_message("worker.non_ascii_punctuation", text=text, expected=repr(expected))
    return build_message("worker.syntax_error", text=text)


def _compile_node(node: ast.stmt, path: str, flags: int, statement: Statement) -> None:
    # Annotations do not affect a result, so one that cannot be evaluated must not cost points.
    if isinstance(node, ast.FunctionDef) and not node.decorator_list:
        node.returns = None
        for argument in node.args.posonlyargs + node.args.args + node.args.kwonlyargs:
            argument.annotation = None
    try:
        statement.code = compile(ast.Module([node], []), path, "exec", flags, dont_inherit=True)
    except (SyntaxError, RecursionError, ValueError) as error:
        statement.error = build_message(
            "worker.syntax_error", text=getattr(error, "msg", str(error))
        )
        statement.error_line = getattr(error, "lineno", None) or statement.line


def _decorate_classes(nodes: list[ast.stmt | UnparsedBlock]) -> None:
    pending: list[Any] = [node for node in nodes if isinstance(node, ast.stmt)]
    for node in pending:  # only statements, since no expression contains a class statement
        for field in _BLOCK_FIELDS.intersection(node._fields):
            pending += getattr(node, field)
        if isinstance(node, ast.ClassDef):
            decorator = ast.Name(CLASS_DECORATOR, ast.Load())
            first_node = [*node.decorator_list, node][0]
            node.decorator_list.insert(0, ast.copy_location(decorator, first_node))


def _split_imports(nodes: list[ast.stmt | UnparsedBlock]) -> Iterator[ast.stmt | UnparsedBlock]:
    """`import scipy, numpy as np` must bind np even if scipy is not allowed."""
    for node in nodes:
        if isinstance(node, ast.Import) and len(node.names) > 1:
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            yield node


def _is_plain_function(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef) or node.decorator_list:
        return False
    defaults = [*node.args.defaults, *node.args.kw_defaults]
    return all(default is None or isinstance(default, ast.Constant) for default in defaults)


def _is_top_level_call(node: ast.stmt, functions: set[str]) -> bool:
    if isinstance(node, _DEFINITIONS):
        return False
    callees = (ast.unparse(call.func) for call in ast.walk(node) if isinstance(call, ast.Call))
    return isinstance(node, ast.While | ast.Expr) or not functions.isdisjoint(callees)
