"""Edits that apply one more operation to a value, chosen by its type."""

import ast
from collections.abc import Iterator

from grader.localization.profile import INTEGER, ValueType
from grader.localization.sites import Replacement, Site, list_sizes, list_special_cases

# Each table has rows of (tier, kind of fault, templates separated by ";"). "$" is the value.
_NUMBER = [
    (2, "missing_term", "abs($); $ ** 2; _np.sqrt($); _np.log($); _np.exp($); 1 / $; 1 - $"),
    (3, "missing_term", "_np.maximum($, 0); _np.maximum($, 1e-300); _np.sign($); _np.tanh($)"),
    (3, "missing_term", "_np.nan_to_num($); _np.where($ == 0, 1, $); 1 / (1 + _np.exp(-$))"),
]
_FACTOR = [(1, "sign", "-$"), (2, "missing_term", "2 * $; $ / 2")]
_SCALAR = [(2, "dtype", "int($); float($)")]
_ARRAY = [
    (2, "order", "$[::-1]"),
    (2, "shape", "$.sum(); $[0]; $.ravel(); $[:, None]; $[None]"),
    (3, "shape", "$.mean(); $.max(); $[-1]; $[1:]; $[:-1]"),
    (3, "missing_term", "$ / $.sum(); $ - $.mean(0); $ - $.max(); _np.sort($); $[$ > 0]"),
]
_MATRIX = [
    (1, "shape", "$.T"),
    (2, "shape", "$.sum(0); $.sum(-1); $[..., None]; _np.diag($); $[:, ::-1]"),
    (2, "missing_term", "$ / $.sum(-1, keepdims=True); $ - $.max(-1, keepdims=True)"),
    (3, "missing_term", "_np.linalg.inv($); $ + $.T; ($ + $.T) / 2; _np.maximum($, $.T)"),
    (3, "missing_term", "$ / _np.linalg.norm($, axis=0); $ * (1 - _np.eye(len($)))"),
]
_VECTOR = [
    (1, "shape", "$[:, None]"),
    (3, "missing_term", "_np.diag($); _np.cumsum($); $ / _np.linalg.norm($); _np.unique($)"),
]
_SEQUENCE = [
    (1, "order", "$[::-1]"),
    (2, "dtype", "list($); tuple($); _np.array($)"),
    (2, "index", "$[0]; $[1]; $[-1]; $[1:]; $[:-1]; sorted($); range(len($)); len($)"),
]
_BY_KIND = {
    "list": _SEQUENCE,
    "tuple": [*_SEQUENCE, (2, "index", "_np.ix_(*$)")],
    "range": [(1, "order", "$[::-1]")],
    "str": [(2, "order", "$[::-1]")],
    "set": [(2, "dtype", "sorted($); frozenset($)")],
    "dict": [(2, "dtype", "list($); $.items(); $.values(); sorted($)")],
    "bool": [(2, "condition", "_np.logical_not($)")],
    "other": [(2, "dtype", "list($)")],
}
_PRODUCTS, _SUMS = (ast.Mult, ast.Div, ast.MatMult), (ast.Add, ast.Sub)


def wrap_value(site: Site) -> Iterator[Replacement]:
    value = site.value
    if isinstance(site.node, ast.Constant) or isinstance(site.parent, ast.Expr):
        return
    rows = list(_BY_KIND.get(value.kind, []))
    if _is_quantity(site):
        rows += _NUMBER if value.kind != "bool" else []
        rows += _FACTOR if not _has_operator(site.parent, _PRODUCTS) else []
    if value.kind == "int" and not _has_operator(site.parent, _SUMS):
        rows.append((1 if value == INTEGER else 2, "off_by_one", "$ + 1; $ - 1"))
    if value.shape and not _is_size_query(site):
        rows += _ARRAY + (_MATRIX if len(value.shape) > 1 else _VECTOR)
        if isinstance(site.parent, ast.Assign | ast.Return) or value.kind != "float":
            rows.append((1, "dtype", "$.astype(int)" if value.kind == "float" else "$ * 1.0"))
    elif value.is_scalar:
        rows += _SCALAR
    if value.is_sized and isinstance(site.node, ast.Name | ast.Subscript | ast.Attribute):
        rows.append((1, "alias", "$.copy()"))
    if isinstance(site.parent, ast.For) and value == INTEGER:
        rows.append((1, "range", "range($)"))
    if isinstance(site.parent, ast.AugAssign) or _has_operator(site.parent, (ast.Add,)):
        rows.append((2, "dtype", "[$]; ($,)"))
    operand = site.operand
    for tier, kind, templates in rows:
        for template in templates.split("; "):
            yield tier, kind, template.replace("$", operand)


def combine_with_variable(site: Site) -> Iterator[Replacement]:
    """Add a missing term, factor, mask or index."""
    value, operand = site.value, site.operand
    if not value.is_numeric or isinstance(site.parent, ast.Expr) or _is_size_query(site):
        return
    is_root = isinstance(site.parent, ast.stmt | ast.Tuple) and _is_quantity(site)
    tier = 2 if is_root else 3
    symbols = [] if _has_operator(site.parent, _SUMS) else ["+", "-"]
    if _is_quantity(site) and not _has_operator(site.parent, _PRODUCTS):
        symbols += ["*", "/"]
    if isinstance(site.node, ast.Constant) and not is_root:
        return
    for name, other in site.scope.items():
        if (
            other.is_numeric
            and _can_broadcast(other, value)
            and (_is_quantity(site) or other == INTEGER)
        ):
            for symbol in symbols:
                yield tier, "missing_term", f"{operand} {symbol} {name}"
        if value.shape and other.kind in ("int", "bool") and len(other.shape) < 2:
            yield 3, "index", f"{operand}[{name}]"
        if value.kind == "int" and other.kind in ("int", "list") and other.is_sized:
            yield 2, "index", f"{name}[{operand}]"
        if value.kind == "bool" and other.is_numeric and other.shape == value.shape != ():
            for test in ("> 0", "<= 0", "< 0", ">= 0"):
                yield 3, "condition", f"{operand} & ({name} {test})"
        if is_root:
            for template in _list_terms(value, other):
                yield 4, "missing_term", template.replace("$", operand).replace("#", name)
    if "*" in symbols:
        for size in list_sizes(site.scope):
            yield tier, "missing_term", f"{operand} / {size}"
            yield tier, "missing_term", f"{operand} * {size}"


def _list_terms(value: ValueType, other: ValueType) -> list[str]:
    """Return templates in which "#" is a variable of type `other`."""
    if not other.is_numeric:
        return []
    templates = []
    if _can_broadcast(other, value):
        templates += ["$ * # ** 2", "$ / # ** 2", "$ * _np.sqrt(#)", "$ / _np.sqrt(#)"]
        templates += ["$ + _np.log(#)", "$ * (1 - #)", "$ * (# > 0)", "_np.maximum($, #)"]
        templates += ["_np.minimum($, #)"]
    if other.shape:
        templates += ["$ / #.sum()", "$ + #.sum()"]
    if value.shape and len(other.shape) == 2:
        templates += ["# @ $", "$ @ #"]
    if len(value.shape) == 2 and other.shape == value.shape[:1]:
        templates += ["$ * #[:, None]", "$ / #[:, None]"]
    return templates


def guard_value(site: Site) -> Iterator[Replacement]:
    """Give an assigned or returned value a default for a special case."""
    is_stored = isinstance(site.parent, ast.Assign | ast.AugAssign | ast.Return | ast.Tuple)
    is_computed = isinstance(site.node, ast.BinOp | ast.Call | ast.Subscript)
    if is_stored and is_computed and not site.value.shape:
        for condition in list_special_cases(site.scope):
            yield 4, "special_case", f"0 if {condition} else {site.operand}"


def _has_operator(node: ast.AST, operators: tuple[type, ...]) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, operators)


def _is_size_query(site: Site) -> bool:
    match site.parent:
        case ast.Attribute(attr="shape" | "size" | "ndim") | ast.Call(ast.Name("len")):
            return True
    return False


def _is_quantity(site: Site) -> bool:
    """Whether the value is a number that is used in arithmetic, not as an index or a size."""
    if not site.value.is_numeric or site.is_condition or _is_size_query(site):
        return False
    match site.parent:
        case ast.Subscript() | ast.Slice() | ast.Call(ast.Name("range")):
            return False
        case ast.Tuple() if site.value == INTEGER:
            return isinstance(site.statement, ast.Return)
    return True


def _can_broadcast(value: ValueType, target: ValueType) -> bool:
    pairs = zip(value.shape[::-1], target.shape[::-1], strict=False)
    return len(value.shape) <= len(target.shape) and all(a in (1, b) for a, b in pairs)
