"""Mutation operators: single edits of a function that imitate common programming errors."""

import ast
from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.GtE, ast.LtE],
    ast.LtE: [ast.Lt],
    ast.Gt: [ast.LtE, ast.GtE],
    ast.GtE: [ast.Gt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_CONFUSED_NAMES = (
    "min/max argmin/argmax minimum/maximum sum/mean any/all zeros/ones log/exp "
    "log2/log10 var/std floor/ceil"
)
_REPLACEMENTS = {
    old: new
    for pair in _CONFUSED_NAMES.split()
    for old, new in (pair.split("/"), pair.split("/")[::-1])
} | {"log2": "log", "reversed": "sorted"}
_BUILTINS = {"min", "max", "any", "all", "reversed"}
_OMITTED_CALLS = {"abs", "sqrt", "copy", "astype", "sorted", "sort", "reversed", "set", "unique"}
_COMMUTATIVE_CALLS = {"min", "max", "minimum", "maximum", "logaddexp", "array_equal"}


class Mutant(NamedTuple):
    line: int
    change: str
    source: str  # of the whole function


def generate_mutants(function: ast.FunctionDef) -> Iterator[Mutant]:
    """Yield the distinct mutants of `function`, in line order."""
    defaults = _get_defaults(function)
    unpacked_names = _pair_unpacked_names(function)
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    annotations = [node.annotation for node in nodes if isinstance(node, ast.AnnAssign)]
    ignored = {node for annotation in annotations for node in ast.walk(annotation)}
    nodes = [node for node in nodes if node not in ignored]
    sources = {ast.unparse(function)}
    for node in sorted(nodes, key=lambda node: getattr(node, "lineno", 0)):
        replacements = list(_mutate_node(node))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            if node.id in defaults:
                replacements.append(defaults[node.id])
            if node.id in unpacked_names:
                replacements.append(ast.Name(unpacked_names[node.id], ast.Load()))
        for replacement in replacements:
            source = ast.unparse(deepcopy(function, {id(node): replacement}))
            if source not in sources:
                sources.add(source)
                change = f"{_format_node(node)}  ->  {_format_node(replacement)}"
                yield Mutant(node.lineno, change, source)  # type: ignore[attr-defined]


def _format_node(node: ast.AST) -> str:
    return " ".join(ast.unparse(node).split())[:70]


def _get_defaults(function: ast.FunctionDef) -> dict[str, ast.expr]:
    """Map each optional parameter to its default, which a mutant uses instead of the argument."""
    parameters = zip(function.args.args[::-1], function.args.defaults[::-1], strict=False)
    return {parameter.arg: default for parameter, default in parameters}


def _pair_unpacked_names(function: ast.FunctionDef) -> dict[str, str]:
    """Map each name bound by unpacking, as in `n, d = X.shape`, to an adjacent one."""
    pairs: dict[str, str] = {}
    for node in ast.walk(function):
        if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Store):
            names = [item.id for item in node.elts if isinstance(item, ast.Name) and item.id != "_"]
            for first, second in zip(names, names[1:], strict=False):
                pairs.setdefault(first, second)
                pairs[second] = first
    return pairs


def _replace_fields(node: ast.AST, **fields: Any) -> ast.AST:
    return type(node)(**vars(node) | fields)


def _mutate_node(node: ast.AST) -> Iterator[ast.AST]:
    yield from _mutate_operator(node)
    match node:
        case ast.Call():
            yield from _mutate_call(node)
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            yield inner
        case ast.Attribute(attr=name) if name in _REPLACEMENTS:
            yield _replace_fields(node, attr=_REPLACEMENTS[name])
        case ast.Name(id=name) if name in _BUILTINS:
            yield _replace_fields(node, id=_REPLACEMENTS[name])
        case ast.Constant(value=bool(value)):
            yield _replace_fields(node, value=not value)
        case ast.Constant(value=int(value) | float(value)):
            yield _replace_fields(node, value=value + 1)
            if value == 1:  # also the other axis, or a forgotten offset
                yield _replace_fields(node, value=value - 1)
        case ast.Subscript(value=inner, slice=ast.Slice() as part):
            yield inner
            if ast.unparse(part) == "::-1":
                yield ast.Call(ast.Name("sorted", ast.Load()), [inner], [])
        case ast.Subscript(slice=ast.Tuple(elts=[row, column])):
            yield _replace_fields(node, slice=ast.Tuple([column, row], ast.Load()))
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.If(body=[ast.Return() | ast.Break() | ast.Continue()], orelse=[]):
            yield ast.Pass()


def _mutate_operator(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        for operator in _OPERATORS.get(type(node.op), []):
            yield _replace_fields(node, op=operator())
    match node:
        case ast.Compare(ops=[first, *rest]):
            for operator in _OPERATORS.get(type(first), []):
                yield _replace_fields(node, ops=[operator(), *rest])
        case ast.AugAssign(target=target, value=value):
            yield ast.copy_location(ast.Assign([target], value), node)
        case ast.BinOp(left=left, op=op, right=right):
            yield left
            if isinstance(op, ast.Sub | ast.Div | ast.MatMult):
                yield _replace_fields(node, left=right, right=left)
            else:
                yield right
        case ast.BoolOp(values=operands):
            yield from operands


def _mutate_call(call: ast.Call) -> Iterator[ast.AST]:
    name = ast.unparse(call.func).rpartition(".")[2]
    if name in _OMITTED_CALLS:
        if isinstance(call.func, ast.Attribute) and (name == "astype" or not call.args):
            yield call.func.value
        elif call.args:
            yield call.args[0]
    if name == "range":
        stop_index = min(len(call.args), 2) - 1
        for operator in (ast.Sub(), ast.Add()):
            arguments = list(call.args)
            arguments[stop_index] = ast.BinOp(arguments[stop_index], operator, ast.Constant(1))
            yield _replace_fields(call, args=arguments)
        if len(call.args) == 1:
            yield _replace_fields(call, args=[ast.Constant(1), *call.args])
    elif len(call.args) >= 2 and name not in _COMMUTATIVE_CALLS:
        *leading, second_last, last = call.args
        yield _replace_fields(call, args=[*leading, last, second_last])
    for omitted in call.keywords:
        if omitted.arg != "strict":  # zip(strict=True) only checks its arguments
            yield _replace_fields(call, keywords=[k for k in call.keywords if k is not omitted])
