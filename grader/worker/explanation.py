"""Explain an exception from student code: what it means, and the operands that caused it."""

import ast
import re
from functools import lru_cache
from inspect import CO_OPTIMIZED
from itertools import islice
from types import TracebackType

from grader.messages import Message, build_message
from grader.source import parse_statements
from grader.worker.compiler import Cells
from grader.worker.exceptions import get_exception_text
from grader.worker.loader import Loader
from grader.worker.operands import describe_operands

_MAX_OPERANDS = 4
_LINE_NAMES = ("first", "second", "third", "fourth")
# Maps the suffix of a "worker.advice_" code to numpy's or Python's text. The first match is used.
_ADVICE_PATTERNS = {
    "shape_as_dtype": r"Cannot interpret '\d+' as a data type",
    "nested_list": r"Field elements must be 2- or 3-tuples",
    "xor": r"ufunc 'bitwise_xor' not supported|operand type\(s\) for \^",
    "bitwise": (
        r"ufunc 'bitwise_(and|or)' not supported|operand type\(s\) for [&|]: '(float|numpy)"
    ),
    "array_index": r"arrays used as indices must be of integer",
    "float_index": (
        r"only integers, slices|indices must be integers.* not (numpy\.)?float|"
        r"slice indices must be integers"
    ),
    "float_size": r"float\d*' object cannot be interpreted as an integer",
    "array_as_integer": r"only integer scalar arrays can be converted",
    "truth_value": r"truth value of an (empty )?array",
    "matrix_product": r"matmul: Input operand \d has a mismatch|shapes .* not aligned",
    "scalar_product": r"matmul: Input operand \d does not have enough dimensions",
    "broadcast": r"operands could not be broadcast",
    "assignment_shape": (
        r"could not broadcast input array|non-broadcastable output operand|"
        r"shape mismatch: value array|boolean array indexing assignment cannot assign"
    ),
    "sequence_element": r"setting an array element with a sequence",
    "mask_length": r"boolean index did not match",
    "paired_indices": r"indexing arrays could not be broadcast",
    "index_range": r"index -?\d+ is out of bounds|index out of range",
    "index_count": r"too many indices for array|invalid index to scalar variable",
    "axis": r"axis -?\d+ is out of bounds",
    "concatenate": r"all the input array|all input arrays must have the same shape",
    "reshape": r"cannot reshape array",
    "integer_in_place": r"Cannot cast ufunc .* from dtype\('float\d+'\) to dtype\('u?int",
    "integer_required": r"Cannot cast array data from dtype\('float\d+'\) to dtype\('int",
    "negative_power": r"Integers to negative integer powers",
    "singular": r"Singular matrix",
    "square_matrix": (
        r"dimensions of the array must be square|Array must be at least two-dimensional"
    ),
    "empty": (
        r"zero-size array to reduction|of an empty sequence|is an empty sequence|"
        r"iterable argument is empty"
    ),
    "scalar_conversion": (
        r"arrays can be converted to Python scalars|can only convert an array of size 1"
    ),
    "none": r"'NoneType'|not NoneType",
    "unhashable": r"unhashable type",
    "unpack": r"values to unpack|cannot unpack non-iterable",
    "not_callable": r"'(numpy\.\w+|int|float|tuple|list)' object is not callable",
    "not_subscriptable": (
        r"'(builtin_function_or_method|function|method)' object is not subscriptable"
    ),
    "list_as_array": (
        r"(list|tuple) indices must be integers or slices, not tuple|'(list|"
        r"tuple)' object has no attribute '(shape|T|sum|mean|reshape)'|"
        r"can't multiply sequence by non-int|operand type\(s\) for (-|/|@|"
        r"\*\* or pow\(\)): .*'(list|tuple)'"
    ),
    "remove": r"list\.remove\(x\): x not in list",
    "zero_division": r"division by zero|modulo by zero",
    "math_domain": r"math domain error|expected a (positive|nonnegative) input",
    "overflow": r"too large to convert to float|too large for a float|math range error",
    "object_dtype": r"loop of ufunc does not support argument 0 of type int",
    "unbound": r"cannot access local variable",
    "changed_size": r"changed size during iteration",
}


def explain_exception(error: BaseException, summary: Message, loader: Loader) -> Message:
    """Return `summary` with an explanation, if there is one."""
    entries = list_student_entries(error, loader)
    if not entries:
        return summary
    entry = entries[-1]
    module = loader.modules_by_path[entry.tb_frame.f_code.co_filename]
    source, cells = loader.files[module][1], loader.layout.cells.get(module, ())
    try:
        operands = _describe_operation(entry, source, cells)
    except (RecursionError, MemoryError):
        return summary
    if operands is None:
        return summary
    parts: dict[str, Message] = {}
    if lines := dict(zip(_LINE_NAMES, operands, strict=False)):
        parts["operands"] = build_message(f"worker.lines_{len(lines)}", **lines)
    text = get_exception_text(error)
    for code, pattern in _ADVICE_PATTERNS.items():
        if re.search(pattern, text):
            parts["advice"] = build_message(f"worker.advice_{code}")
            break
    if not parts:
        return summary
    return build_message(f"worker.with_{'_and_'.join(parts)}", error=summary, **parts)


def list_student_entries(error: BaseException, loader: Loader) -> list[TracebackType]:
    """Return the traceback entries that are in the student's files, innermost last."""
    entries, entry = [], error.__traceback__
    while entry:
        if entry.tb_frame.f_code.co_filename in loader.modules_by_path:
            entries.append(entry)
        entry = entry.tb_next
    return entries


def _describe_operation(entry: TracebackType, source: str, cells: Cells) -> list[Message] | None:
    """Return None if the student raised the exception deliberately."""
    code = entry.tb_frame.f_code
    position = next(islice(code.co_positions(), entry.tb_lasti // 2, None), None)
    if position is None or position[0] is None:
        return []
    for statement in _parse_source(source):
        if not statement.lineno <= position[0] <= (statement.end_lineno or 0):
            continue
        nodes = [node for node in ast.walk(statement) if isinstance(node, ast.stmt | ast.expr)]
        for node in reversed(nodes):  # the innermost of those with equal positions
            if position != (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset):
                continue
            if isinstance(node, ast.Raise | ast.Assert):
                return None
            if not code.co_flags & CO_OPTIMIZED:  # a class body's namespace may be student code
                return []
            return describe_operands(_widen_target(node, nodes), entry.tb_frame, statement, cells)
    return []


def _widen_target(node: ast.AST, nodes: list[ast.stmt | ast.expr]) -> ast.AST:
    """Return the assignment of which `node` is a target, since its value is an operand too."""
    assignments = (other for other in nodes if isinstance(other, ast.Assign))
    for assignment in assignments:
        if any(target is node for target in assignment.targets):
            if isinstance(node, ast.Subscript):
                return assignment
            return ast.Expr(assignment.value)  # the names to unpack into are not bound yet
    return node


@lru_cache(maxsize=16)
def _parse_source(source: str) -> list[ast.stmt]:
    return [node for node in parse_statements(source) if isinstance(node, ast.stmt)]
