"""Describe the operands of a failed operation from its frame, without running student code."""

import ast
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np
from numpy import ndarray

from grader.messages import Message, build_message
from grader.worker.compiler import Cells, describe_line

_MAX_NAME_LENGTH = 40
_UNKNOWN = object()
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def describe_operands(
    node: ast.AST, frame: FrameType, scope: ast.AST, cells: Cells
) -> list[Message]:
    """Return a sentence for each operand of `node`. `scope` is the top-level statement."""
    messages: dict[str, Message] = {}
    for operand, value in _find_operands(node, frame):
        name, description = ast.unparse(operand), _describe_value(value)
        if description is None or len(name) > _MAX_NAME_LENGTH:
            continue
        fields: dict[str, Any] = {"name": name, "value": description}
        variable = next(part for part in ast.walk(operand) if isinstance(part, ast.Name))
        line = _find_assignment(variable, scope)
        if line is not None:
            fields["line"] = describe_line(cells, line)
        if line is None:
            message = build_message("worker.operand", **fields)
        elif variable is operand:
            message = build_message("worker.operand_assigned", **fields)
        else:
            message = build_message("worker.operand_part", whole=variable.id, **fields)
        messages.setdefault(name, message)
    return list(messages.values())


def _find_operands(node: ast.AST, frame: FrameType) -> Iterator[tuple[ast.expr, Any]]:
    """Yield the largest subexpressions of `node` whose values can be read safely."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (*_COMPREHENSIONS, ast.Lambda, ast.stmt)):
            continue  # another scope, or the body of a compound statement
        is_reference = isinstance(child, ast.Name | ast.Attribute | ast.Subscript)
        if is_reference and (value := _read_value(child, frame)) is not _UNKNOWN:
            if any(isinstance(part, ast.Name) for part in ast.walk(child)):
                assert isinstance(child, ast.expr)
                yield child, value
        else:
            yield from _find_operands(child, frame)


def _read_value(node: ast.AST | None, frame: FrameType) -> Any:
    """Evaluate names, literals, `.T`, `.shape` and basic indexing of exact built-in types."""
    match node:
        case None:
            return None
        case ast.Constant(value=value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(value))):
            return -value
        case ast.Name(id=name):
            if name in frame.f_code.co_varnames + frame.f_code.co_cellvars:
                return frame.f_locals.get(name, _UNKNOWN)
            return frame.f_locals.get(name, frame.f_globals.get(name, _UNKNOWN))
        case ast.Attribute(value=owner, attr="T" | "shape" as name):
            if type(array := _read_value(owner, frame)) is ndarray:
                return getattr(array, name)
        case ast.Tuple(elts=items):
            values = tuple(_read_value(item, frame) for item in items)
            if all(map(_is_basic_index, values)):
                return values
        case ast.Slice():
            bounds = [_read_value(part, frame) for part in (node.lower, node.upper, node.step)]
            return slice(*bounds)
        case ast.Subscript(value=owner, slice=index):
            container, key = _read_value(owner, frame), _read_value(index, frame)
            keys = key if type(key) is tuple else (key,)
            if _has_type(container, ndarray, list, tuple) and all(map(_is_basic_index, keys)):
                try:
                    return container[key]
                except (IndexError, TypeError, ValueError, OverflowError):
                    return _UNKNOWN
    return _UNKNOWN


def _has_type(value: Any, *classes: type) -> bool:
    """Compare by identity: `isinstance` and `==` can call a student's class or metaclass."""
    return any(type(value) is cls for cls in classes)


def _is_basic_index(value: Any) -> bool:
    parts = (value.start, value.stop, value.step) if type(value) is slice else (value,)
    return all(part is None or _has_type(part, int, np.int64, np.int32) for part in parts)


def _describe_value(value: Any) -> Message | None:
    if value is None:
        return build_message("worker.value_none")
    if type(value) is ndarray:
        return build_message("worker.value_array", shape=str(value.shape), dtype=value.dtype.name)
    if _has_type(value, list, tuple, set, dict, str):
        return build_message("worker.value_sized", type=type(value).__name__, length=len(value))
    if _has_type(value, int, np.int64, np.int32):
        if int(value).bit_length() > 64:
            return build_message("worker.value_large_integer", bits=value.bit_length())
        return build_message("worker.value_integer", number=str(value))
    if _has_type(value, float, np.float64, np.float32):
        return build_message("worker.value_float", number=str(float(f"{value:.6g}")))
    return None


def _find_assignment(variable: ast.Name, scope: ast.AST) -> int | None:
    """Return the line that last bound `variable`, unless control flow makes it uncertain."""
    parents = {child: node for node in ast.walk(scope) for child in ast.iter_child_nodes(node)}

    def list_ancestors(node: ast.AST) -> list[ast.AST]:
        return [node, *list_ancestors(parents[node])] if node in parents else [node]

    ancestors = list_ancestors(variable)
    bindings = [
        node
        for node in ast.walk(scope)
        if (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node is not variable)
        and node.id == variable.id
    ]
    for ancestor in ancestors:
        if isinstance(ancestor, ast.FunctionDef | ast.Lambda | ast.Try):
            return None  # a parameter, an outer variable, or a block that may not have finished
        can_rebind = isinstance(ancestor, (*_COMPREHENSIONS, ast.While, ast.For, ast.With))
        if can_rebind and any(ancestor in list_ancestors(binding) for binding in bindings):
            return None  # its header or an earlier iteration may have bound it
        for statement in reversed(_list_preceding(ancestor, parents.get(ancestor))):
            if any(statement in list_ancestors(binding) for binding in bindings):
                is_simple = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
                return statement.lineno if is_simple else None
    return None


def _list_preceding(node: ast.AST, parent: ast.AST | None) -> list[ast.stmt]:
    """Return the statements before `node` in its block."""
    for field in ("body", "orelse"):
        block = getattr(parent, field, None)
        if isinstance(block, list) and node in block:
            return block[: block.index(node)]
    return []
