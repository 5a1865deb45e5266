"""The types that a program's expressions and variables have while one case runs."""

import ast
from typing import NamedTuple

from grader.localization.program import (
    Definition,
    is_step_counter,
    iterate_operands,
    walk_statements,
)

_NUMERIC_KINDS = ("bool", "int", "float")


class ValueType(NamedTuple):
    kind: str  # of an array, that of its elements
    shape: tuple[int, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self.kind in _NUMERIC_KINDS

    @property
    def is_scalar(self) -> bool:
        return self.is_numeric and not self.shape

    @property
    def is_sized(self) -> bool:
        return bool(self.shape) or self.kind in ("list", "tuple", "set", "dict", "str", "range")


UNKNOWN = ValueType("unknown")  # not evaluated, or it raised
INTEGER = ValueType("int")
Scope = dict[str, ValueType]


class Profile(NamedTuple):
    values: dict[str, ValueType]  # by `get_key` of an expression
    scopes: dict[str, Scope]  # by `get_key` of a statement that ran
    operations_per_step: float  # with those on arrays weighted by their size


def get_key(index: int, node: ast.expr | ast.stmt) -> str:
    return f"{index}:{node.lineno}:{node.col_offset}:{node.end_col_offset}"


def is_value(node: ast.expr, parent: ast.AST) -> bool:
    """Whether `node` is read, and may be replaced by any parenthesised expression."""
    if isinstance(node, ast.Tuple) and not all(is_value(item, node) for item in node.elts):
        return False
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    is_callee = isinstance(parent, ast.Call) and parent.func is node
    return is_read and not is_callee and not isinstance(node, ast.Slice | ast.Starred)


def instrument_definition(index: int, definition: Definition) -> str:
    """Return source that reports each value and each statement to the harness."""
    insertions: list[tuple[int, str]] = []

    def wrap_operands(parent: ast.AST) -> None:
        for node in iterate_operands(parent):
            start, end = definition.get_span(node)
            is_wrapped = is_value(node, parent) and not isinstance(node, ast.GeneratorExp)
            if is_wrapped:
                insertions.append((start, f"_grader_value('{get_key(index, node)}', ("))
            wrap_operands(node)
            if is_wrapped:
                insertions.append((end, "))"))

    for statement in list(walk_statements(definition.tree))[1:]:
        is_header = definition.get_text(statement).startswith(("elif ", "def ", "class "))
        if not is_header and not is_step_counter(statement):
            call = f"_grader_scope('{get_key(index, statement)}')\n{' ' * statement.col_offset}"
            insertions.append((definition.get_span(statement)[0], call))
        wrap_operands(statement)
    pieces, offset = [], 0
    for position, text in sorted(insertions, key=lambda insertion: insertion[0]):
        pieces += [definition.source[offset:position], text]
        offset = position
    return "".join([*pieces, definition.source[offset:]])
