"""The definitions that an exercise uses, as normalised source that edits are spliced into.

A row is a line of the normalised source; a line is one of the student's file.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from grader.protocol.messages import ModuleLinks
from grader.source import get_first_line, parse_statements
from grader.submission.find import Submission

MAX_PROGRAM_ROWS = 400
_STEP = "_grader_step()"

DefinitionNode = ast.FunctionDef | ast.ClassDef


class Edit(NamedTuple):
    """Replace `source[start:end]` of a definition by `text`."""

    definition: int
    start: int
    end: int
    text: str
    is_expression: bool
    line: int
    kind: str  # a message code in the group "fault"
    tier: int  # 1 is tried first


@dataclass(frozen=True)
class Definition:
    """A top-level function or class. Its loops and functions call `_grader_step()`."""

    module: str
    source: str
    lines: tuple[int, ...]  # of each row
    continuation_lines: dict[tuple[int, str], int]  # by statement line and expression source

    @cached_property
    def tree(self) -> ast.stmt:
        return ast.parse(self.source).body[0]

    @cached_property
    def rows(self) -> list[str]:
        return self.source.split("\n")[:-1]

    @cached_property
    def row_offsets(self) -> list[int]:
        return [0, *accumulate(len(row) + 1 for row in self.rows)]

    def get_span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        start = self._get_offset(node.lineno, node.col_offset)
        return start, self._get_offset(node.end_lineno or 0, node.end_col_offset or 0)

    def get_text(self, node: ast.expr | ast.stmt) -> str:
        start, end = self.get_span(node)
        return self.source[start:end]

    def get_line(self, node: ast.expr | ast.stmt) -> int:
        line = self.lines[node.lineno - 1]
        return self.continuation_lines.get((line, self.get_text(node)), line)

    def splice_text(self, start: int, end: int, text: str) -> str:
        return self.source[:start] + text + self.source[end:]

    def apply_edit(self, edit: Edit) -> "Definition":
        if edit.is_expression:
            return replace(self, source=self.splice_text(edit.start, edit.end, f"({edit.text})"))
        first, last = (self.source.count("\n", 0, offset) for offset in (edit.start, edit.end))
        known = {self.rows[index].strip(): self.lines[index] for index in range(first, last)}
        lines = [known.get(row.strip(), edit.line) for row in edit.text.split("\n")[:-1]]
        source = self.splice_text(edit.start, edit.end, edit.text)
        return replace(self, source=source, lines=(*self.lines[:first], *lines, *self.lines[last:]))

    def _get_offset(self, row: int, byte_column: int) -> int:
        return self.row_offsets[row - 1] + len(self.rows[row - 1].encode()[:byte_column].decode())


Program = tuple[Definition, ...]


def apply_edit(program: Program, edit: Edit) -> Program:
    index = edit.definition
    return (*program[:index], program[index].apply_edit(edit), *program[index + 1 :])


def find_definitions(
    submission: Submission, module: str, name: str
) -> tuple[list[tuple[str, DefinitionNode]], list[ast.stmt]]:
    """Return the definitions reachable by name from `name`, and all other top-level statements."""
    definitions: dict[tuple[str, str], DefinitionNode] = {}
    others = []
    for file_module, file in submission.select_chapters([module]).files.items():
        ignored_lines = submission.links.get(file_module, ModuleLinks()).ignored_lines
        for node in parse_statements(file.text):
            if isinstance(node, DefinitionNode):
                if get_first_line(node) not in ignored_lines:
                    definitions[file_module, node.name] = node
            elif isinstance(node, ast.stmt):
                others.append(node)
            elif node.name:
                definitions.pop((file_module, node.name), None)
    reachable = [key for key in definitions if key == (module, name)]
    for key in reachable:
        nodes = list(ast.walk(definitions[key]))
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        used |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        reachable += [other for other in definitions if other[1] in used and other not in reachable]
    ordered = sorted(reachable, key=lambda key: (key[0] == module, key[0], definitions[key].lineno))
    return [(key[0], definitions[key]) for key in ordered], others


def build_definition(module: str, tree: DefinitionNode) -> Definition:
    """Normalise `tree`, which is modified."""
    continuation_lines = {}
    for statement in walk_statements(tree):
        for node in walk_own_expressions(statement):
            if node.lineno != statement.lineno:
                continuation_lines[statement.lineno, ast.unparse(node)] = node.lineno
    for part in list(ast.walk(tree)):
        _insert_step_counter(part)
    source = ast.unparse(tree).strip() + "\n"
    lines = [tree.lineno] * source.count("\n")
    pairs = zip(walk_statements(tree), walk_statements(ast.parse(source)), strict=True)
    for original, normalised in pairs:
        lines[normalised.lineno - 1] = original.lineno
    return Definition(module, source, tuple(lines), continuation_lines)


def _insert_step_counter(node: ast.AST) -> None:
    if isinstance(node, ast.comprehension):
        node.ifs.insert(0, ast.parse(_STEP, mode="eval").body)
    elif isinstance(node, ast.arg):
        node.annotation = None
    elif isinstance(node, ast.For | ast.While | ast.FunctionDef):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        body = [statement for statement in node.body if not _is_string(statement)]
        node.body = [ast.copy_location(ast.parse(_STEP).body[0], node), *body]


def _is_string(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_step_counter(node: ast.AST) -> bool:
    call = node.value if isinstance(node, ast.Expr) else node
    return isinstance(call, ast.Call) and getattr(call.func, "id", "") == "_grader_step"


def walk_statements(tree: ast.AST) -> Iterator[ast.stmt]:
    """Yield the statements in source order."""
    if isinstance(tree, ast.stmt):
        yield tree
    for child in ast.iter_child_nodes(tree):
        if not isinstance(child, ast.expr):
            yield from walk_statements(child)


def iterate_operands(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the nearest expressions below `node`, but none in a nested statement or an f-string."""
    if isinstance(node, ast.JoinedStr | DefinitionNode):
        return
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.keyword | ast.comprehension):
            yield from iterate_operands(child)
        elif isinstance(child, ast.expr) and not is_step_counter(child):
            yield child


def walk_own_expressions(node: ast.AST) -> Iterator[ast.expr]:
    for operand in iterate_operands(node):
        yield operand
        yield from walk_own_expressions(operand)
