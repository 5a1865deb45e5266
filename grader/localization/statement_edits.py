"""Edits that change, delete, move or insert a whole statement."""

import ast
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from grader.localization.operator_edits import CONFUSED_OPERATORS, SYMBOLS
from grader.localization.profile import INTEGER, Scope
from grader.localization.program import Edit, is_step_counter, walk_statements
from grader.localization.sites import Context, Replacement, list_conditions, list_special_cases

_MAX_MOVE_ROWS = 12


class _Gap(NamedTuple):
    """A position between statements."""

    offset: int
    indent: int
    neighbour: ast.stmt  # the statement after it or, at the end of a block, the one before it
    owner: ast.AST
    is_last: bool
    is_in_loop: bool


def generate_statement_edits(context: Context) -> Iterator[Edit]:
    definition = context.definition
    gaps = list(_find_gaps(context, definition.tree, False))

    def build_edit(start: int, end: int, text: str, at: ast.stmt, kind: str, tier: int) -> Edit:
        line = definition.lines[at.lineno - 1]
        return Edit(context.index, start, end, text, False, line, kind, tier)

    for statement, scope in context.scopes.items():
        if context.is_elif(statement):
            continue
        start, end = _get_row_span(context, statement)
        for tier, kind, text in _replace_statement(context, statement, scope):
            text = _indent_block(text, statement.col_offset)
            yield build_edit(start, end, text, statement, kind, tier)
        block = textwrap.dedent(definition.source[start:end])
        placeholder = _indent_block("pass", statement.col_offset)
        for gap in gaps:
            between = definition.source[min(end, gap.offset) : max(start, gap.offset)]
            is_adjacent = gap.offset in (start, end)
            if start < gap.offset < end or (is_adjacent and gap.indent == statement.col_offset):
                continue
            distance = between.count("\n")
            if distance > _MAX_MOVE_ROWS:
                continue
            moved = _indent_block(block, gap.indent)
            is_near = distance <= 3 and (gap.indent != statement.col_offset or distance == 1)
            tier = 1 if is_near else 3
            if gap.offset <= start:
                text = moved + between + placeholder
                yield build_edit(gap.offset, end, text, statement, "position", tier)
            else:
                text = placeholder + between + moved
                yield build_edit(start, gap.offset, text, statement, "position", tier)
                if isinstance(statement, ast.Assign) and gap.indent < statement.col_offset:
                    yield build_edit(
                        gap.offset, gap.offset, moved, gap.neighbour, "missing_step", 3
                    )
    for gap in gaps:
        for tier, kind, text in _insert_statement(context, gap):
            text = _indent_block(text, gap.indent)
            yield build_edit(gap.offset, gap.offset, text, gap.neighbour, kind, tier)


def _get_row_span(context: Context, statement: ast.stmt) -> tuple[int, int]:
    offsets = context.definition.row_offsets
    return offsets[statement.lineno - 1], offsets[statement.end_lineno or 0]


def _indent_block(text: str, indent: int) -> str:
    return textwrap.indent(text.rstrip("\n") + "\n", " " * indent)


def _find_gaps(context: Context, owner: ast.AST, is_in_loop: bool) -> Iterator[_Gap]:
    for field in ("body", "orelse"):
        block = [node for node in getattr(owner, field, []) if not is_step_counter(node)]
        in_loop = is_in_loop or (field == "body" and isinstance(owner, ast.For | ast.While))
        in_loop = in_loop and not isinstance(owner, ast.FunctionDef)
        for statement in block:
            if statement in context.scopes and not context.is_elif(statement):
                start, end = _get_row_span(context, statement)
                yield _Gap(start, statement.col_offset, statement, owner, False, in_loop)
                is_exit = isinstance(statement, ast.Return | ast.Break | ast.Continue | ast.Raise)
                if statement is block[-1] and not is_exit:
                    yield _Gap(end, statement.col_offset, statement, owner, True, in_loop)
            yield from _find_gaps(context, statement, in_loop)


def _replace_statement(
    context: Context, statement: ast.stmt, scope: Scope
) -> Iterator[Replacement]:
    get_text, text = context.definition.get_text, context.definition.get_text(statement)
    if not isinstance(statement, ast.For | ast.While):
        yield 1, "extra_step", "pass"
    match statement:
        case ast.Assign([target], value):
            left, right = get_text(target), context.format_operand(value)
            if not isinstance(target, ast.Tuple) and (left in scope or "[" in left):
                for symbol in ("+", "-", "*", "/", "|"):
                    yield 1, "update", f"{left} = {left} {symbol} {right}"
                yield 1, "update", f"{left}[:] = {right}"
                for function in ("maximum", "minimum"):
                    yield 2, "update", f"{left} = _np.{function}({left}, {right})"
                yield 2, "update", f"{left} = {left} + [{right}]"
            if isinstance(value, ast.Call):
                yield 1, "update", right
            match target:
                case ast.Subscript(base, ast.Tuple([row, column])):
                    mirrored = f"{get_text(base)}[{get_text(column)}, {get_text(row)}]"
                    yield 2, "missing_step", f"{mirrored} = {text}"
        case ast.Assign(targets, value):
            yield 1, "alias", "\n".join(f"{get_text(t)} = {get_text(value)}" for t in targets)
        case ast.AugAssign(target, operator, value):
            left, symbol, right = get_text(target), SYMBOLS[type(operator)], get_text(value)
            yield 1, "update", f"{left} = {right}"
            yield 1, "in_place", f"{left} = {left} {symbol} ({right})"
            for other in CONFUSED_OPERATORS[symbol].split():
                yield 1, "operator", f"{left} {other}= {right}"
            if isinstance(target, ast.Subscript) and symbol in ("+", "-"):
                index = f"_np.s_[{ast.unparse(target.slice)}]"
                yield (
                    1,
                    "update",
                    f"_np.add.at({get_text(target.value)}, {index}, {symbol}({right}))",
                )
        case ast.Expr(value):
            yield 1, "unused", f"return {text}"
            if isinstance(value, ast.Attribute):
                yield 1, "unused", f"{text}()"
            for name in dict.fromkeys(n.id for n in ast.walk(value) if isinstance(n, ast.Name)):
                if name in scope:
                    yield 1, "unused", f"{name} = {text}"
            if isinstance(value, ast.Call) and value.args and text.startswith("print("):
                yield 1, "result", f"return {', '.join(map(get_text, value.args))}"
        case ast.Return(None):
            for result in _list_results(scope):
                yield 1, "value", f"return {result}"
        case ast.Break() | ast.Continue() | ast.Return() | ast.Pass():
            for jump in ("break", "continue"):
                yield 1, "jump", jump
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr) and statement.col_offset > 4:
        for condition in list_conditions(scope):
            yield 4, "special_case", f"if {condition}:\n    {text}"
            yield 4, "special_case", f"if not ({condition}):\n    {text}"


def _insert_statement(context: Context, gap: _Gap) -> Iterator[Replacement]:
    scope = context.scopes[gap.neighbour]
    if gap.is_last:  # add what the last statement binds
        for statement in walk_statements(gap.neighbour):
            scope = context.scopes.get(statement, {}) | scope
        for target in getattr(gap.neighbour, "targets", []):
            if isinstance(target, ast.Name) and isinstance(gap.neighbour, ast.Assign):
                scope = scope | {target.id: context.get_type(gap.neighbour.value)}
    results = _list_results(scope)
    if gap.is_last and isinstance(gap.owner, ast.FunctionDef):
        for result in results:
            yield 1, "result", f"return {result}"
    if gap.is_last and gap.is_in_loop:
        yield 1, "jump", "break"
        for name, value in scope.items():
            if value == INTEGER:
                yield 1 if isinstance(gap.owner, ast.While) else 2, "missing_step", f"{name} += 1"
                yield 3, "missing_step", f"{name} -= 1"
            if value.shape and value.kind == "float":
                yield 2, "missing_step", f"{name} = {name} / {name}.sum()"
            for other in scope:
                if other != name and scope[other] == value:
                    yield 2 if value.shape else 3, "missing_step", f"{name} = {other}"
    if gap.is_last:
        return
    returns = [
        context.definition.get_text(node)
        for node in walk_statements(context.definition.tree)
        if isinstance(node, ast.Return)
    ]
    is_entry = isinstance(gap.owner, ast.FunctionDef) and gap.owner.body[1] is gap.neighbour
    exits = ["continue", "break"] if gap.is_in_loop else []
    if is_entry:
        exits += [*(f"return {result}" for result in results), *returns]
    for condition in list_special_cases(scope):
        for jump in exits:
            yield 2 if is_entry else 3, "special_case", f"if {condition}:\n    {jump}"
    for name in _list_used_names(gap.neighbour):
        if name in scope and scope[name].shape and scope[name].is_numeric:
            if len(scope[name].shape) == 2:
                for fill in ("0", "_np.inf"):
                    yield 3, "missing_step", f"_np.fill_diagonal({name}, {fill})"
            yield 3, "special_case", f"{name} = _np.where(abs({name}) < 1e-12, 1, {name})"


def _list_results(scope: Scope) -> list[str]:
    lengths = [f"len({name})" for name, value in scope.items() if value.is_sized]
    return ["0", "True", "[]", *scope, *lengths]


def _list_used_names(statement: ast.stmt) -> list[str]:
    return sorted({node.id for node in ast.walk(statement) if isinstance(node, ast.Name)})
