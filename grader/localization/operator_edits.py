"""Edits that change an operator, a constant, a variable or an index."""

import ast
from collections.abc import Iterator
from itertools import combinations

from grader.localization.profile import INTEGER, UNKNOWN
from grader.localization.sites import Replacement, Site, list_conditions, list_sizes

SYMBOLS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
}
CONFUSED_OPERATORS = {
    "+": "- * |",
    "-": "+ /",
    "*": "/ + @ **",
    "/": "* // -",
    "//": "/ %",
    "%": "//",
    "**": "*",
    "@": "*",
    "&": "| -",
    "|": "& +",
    "^": "** |",
    "<<": ">>",
    ">>": "<<",
}
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_CONFUSED_COMPARISONS: dict[type, tuple[type, ...]] = {
    **dict.fromkeys(_ORDERINGS, _ORDERINGS),
    **dict.fromkeys((ast.In, ast.NotIn), (ast.In, ast.NotIn)),
    **dict.fromkeys((ast.Is, ast.IsNot), (ast.Is, ast.IsNot, ast.Eq, ast.NotEq)),
}


def change_operator(site: Site) -> Iterator[Replacement]:
    format_operand = site.context.format_operand
    match site.node:
        case ast.BinOp() as node:
            yield from _change_arithmetic(site, node)
        case ast.UnaryOp(operator, operand):
            yield 1, "operator", format_operand(operand)
            if isinstance(operator, ast.Not | ast.Invert):
                yield 1, "operator", f"_np.logical_not({format_operand(operand)})"
        case ast.BoolOp(_, values):
            operands = list(map(format_operand, values))
            for joiner in (" and ", " or ", " & ", " | "):
                yield 1, "condition", joiner.join(operands)
            for text in operands:
                yield 1, "condition", text
        case ast.Compare(left, operators, comparators):
            for index, comparison in enumerate(operators):
                for other in _CONFUSED_COMPARISONS[type(comparison)]:
                    changed = [*operators[:index], other(), *operators[index + 1 :]]
                    yield 1, "comparison", ast.unparse(ast.Compare(left, changed, comparators))
            first, last = format_operand(left), format_operand(comparators[-1])
            if isinstance(operators[0], ast.Eq | ast.NotEq):
                negation = "~" if isinstance(operators[0], ast.NotEq) else ""
                yield 2, "comparison", f"{negation}_np.isclose({first}, {last})"
                yield 2, "comparison", f"{negation}_np.bool_(_np.array_equal({first}, {last}))"
        case ast.IfExp(_, body, orelse):
            yield 1, "condition", format_operand(body)
            yield 1, "condition", format_operand(orelse)


def _change_arithmetic(site: Site, node: ast.BinOp) -> Iterator[Replacement]:
    format_operand = site.context.format_operand
    left, right = format_operand(node.left), format_operand(node.right)
    symbol = SYMBOLS[type(node.op)]
    for other in CONFUSED_OPERATORS[symbol].split():
        yield 1, "operator", f"{left} {other} {right}"
    if symbol not in ("*", "&", "|") and not (symbol == "+" and site.value.is_numeric):
        yield 1, "order", f"{right} {symbol} {left}"
    yield 1, "extra_term", left
    yield 1, "extra_term", right
    if symbol in ("@", "*") and site.context.get_type(node.left).shape:
        yield 1, "operator", f"_np.outer({left}, {right})"
    if symbol == "*" and site.value.kind == "list":
        yield 1, "alias", f"[_np.copy(_item) for _item in {site.operand}]"
        yield 1, "alias", f"[_item.copy() for _item in {site.operand}]"
    if isinstance(inner := node.left, ast.BinOp):
        first, second = format_operand(inner.left), format_operand(inner.right)
        yield 1, "grouping", f"{first} {SYMBOLS[type(inner.op)]} ({second} {symbol} {right})"
    if isinstance(inner := node.right, ast.BinOp):
        first, second = format_operand(inner.left), format_operand(inner.right)
        yield 1, "grouping", f"({left} {symbol} {first}) {SYMBOLS[type(inner.op)]} {second}"
    if isinstance(call := node.left, ast.Call) and call.args:
        start, end = site.context.definition.get_span(call.args[0])
        call_start, call_end = site.context.definition.get_span(call)
        source, argument = site.context.definition.source, format_operand(call.args[0])
        prefix, suffix = source[call_start:start], source[end:call_end]
        yield 1, "grouping", f"{prefix}({argument} {symbol} {right}){suffix}"


def change_constant(site: Site) -> Iterator[Replacement]:
    if not isinstance(site.node, ast.Constant):
        return
    value = site.node.value
    if isinstance(value, bool):
        yield 1, "constant", str(not value)
    elif isinstance(value, int | float) and abs(value) < 1e300:
        numbers = [value + 1, value - 1, -value, 0, 1]
        if isinstance(value, float):
            numbers += [value * 2, value / 2]
        elif isinstance(site.parent, ast.stmt) or getattr(site.parent, "keywords", None) == []:
            yield 1, "dtype", repr(float(value))
        for number in numbers:
            yield 1, "constant", repr(number)
        if not isinstance(site.parent, ast.Subscript | ast.Slice):
            for text in ("2", "0.5", "-1", "_np.inf", "-_np.inf", "1e-12"):
                yield 2, "constant", text
    elif value is None:
        yield 1, "constant", "0"
    elif isinstance(value, str):
        for other in site.context.sites:
            if isinstance(other.node, ast.Constant) and isinstance(other.node.value, str):
                yield 1, "constant", other.operand


def substitute_value(site: Site) -> Iterator[Replacement]:
    """Use another variable, or another expression of the same definition."""
    node, value = site.node, site.value
    is_variable = isinstance(node, ast.Name) or site.operand in site.scope
    if isinstance(site.parent, ast.Expr):
        return
    for name, other in site.scope.items():
        is_similar = len(other.shape) == len(value.shape) and (
            other.kind == value.kind or (other.is_numeric and value.is_numeric)
        )
        if is_variable and (is_similar or value == UNKNOWN):
            yield 1 if other.shape == value.shape or value == UNKNOWN else 2, "variable", name
        elif is_similar and other.shape == value.shape:
            yield 2, "value", name
        elif isinstance(site.parent, ast.Return) or (is_variable and not value.is_numeric):
            yield 2, "variable", name
        elif is_variable and other.is_sized:
            yield 3, "variable", name
    if value == INTEGER or isinstance(site.parent, ast.Return) and not value.shape:
        for size in list_sizes(site.scope):
            yield 2, "value", size
    if isinstance(site.parent, ast.Return | ast.Assign) and not value.shape:
        for text in ("0", "[]", "set()", "True", "False"):
            yield 2, "value", text
    if value.is_numeric and not isinstance(node, ast.Constant):
        for other_site in site.context.sites:
            is_compound = isinstance(other_site.node, ast.Call | ast.Subscript | ast.BinOp)
            if is_compound and other_site.value == value and other_site.is_value:
                yield 3, "value", other_site.operand


def change_index(site: Site) -> Iterator[Replacement]:
    """Also applies to the target of an assignment."""
    if not isinstance(node := site.node, ast.Subscript):
        return
    base = site.context.format_operand(node.value)
    items = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if not items or any(isinstance(item, ast.Starred) for item in items):
        return
    texts = list(map(site.get_text, items))
    joined = ", ".join(texts)
    variants, is_array = [], bool(site.context.get_type(node.value).shape)
    if is_array:
        variants += [[":", *texts], [f"_np.arange(len({base}))", texts[-1]]]
    if not any(isinstance(item, ast.Slice) for item in items):
        conversions = ["tuple($)", "int($)"]
        if is_array:
            conversions += ["_np.ix_($)", "_np.ix_($, $)", "_np.ix_(*$)", "_np.array($, int)"]
        variants += [[conversion.replace("$", joined)] for conversion in conversions]
    if site.is_value:
        yield 1, "index", base
    for first, second in combinations(range(len(texts)), 2):
        variants.append(swap_items(texts, first, second))
    for index, item in enumerate(items):
        alternatives = _list_slices(site, item) if isinstance(item, ast.Slice) else [":"]
        if site.context.get_type(item) == INTEGER and not isinstance(item, ast.Slice):
            alternatives += [f":{texts[index]}", f"{texts[index]}:"]
        variants += [[*texts[:index], text, *texts[index + 1 :]] for text in alternatives]
        if len(items) > 1:
            variants.append([*texts[:index], *texts[index + 1 :]])
    for variant in variants:
        yield 1, "index", f"{base}[{', '.join(variant)}]"


def _list_slices(site: Site, node: ast.Slice) -> list[str]:
    lower, upper, step = (
        site.context.format_operand(bound) if bound else ""
        for bound in (node.lower, node.upper, node.step)
    )
    bounds = [("", upper), (lower, ""), (upper, lower), ("1", upper), (lower, "-1")]
    if upper:
        bounds += [(f"{lower or 0} + 1", f"{upper} + 1"), (f"-{upper}", ""), (lower, f"-{upper}")]
        bounds += [(lower, f"{upper} or None"), (lower, f"{lower or 0} + {upper}")]
    if lower:
        bounds.append(("", f"-{lower}"))
    return [f"{start}:{stop}:{step}" for start, stop in bounds] + [upper or lower or "0"]


def reorder_items(site: Site) -> Iterator[Replacement]:
    if isinstance(site.node, ast.Tuple | ast.List) and not isinstance(site.parent, ast.Subscript):
        texts = list(map(site.get_text, site.node.elts))
        template = "[{}]" if isinstance(site.node, ast.List) else "({},)"
        for first, second in combinations(range(min(len(texts), 8)), 2):
            yield 1, "order", template.format(", ".join(swap_items(texts, first, second)))


def swap_items(items: list[str], first: int, second: int) -> list[str]:
    swapped = list(items)
    swapped[first], swapped[second] = items[second], items[first]
    return swapped


def change_condition(site: Site) -> Iterator[Replacement]:
    if not site.is_condition:
        return
    for text in (f"not {site.operand}", "False", "True"):
        yield 1, "condition", text
    for reduction in ("all", "any"):
        yield 1, "condition", f"_np.{reduction}({site.operand})"
    for condition in list_conditions(site.scope):
        tier = 2 if condition.endswith(" == 0") else 3
        yield tier, "condition", f"{condition} or {site.operand}"
        yield tier, "condition", f"not ({condition}) and {site.operand}"
        yield 3, "condition", f"{condition} and {site.operand}"
        yield 3, "condition", condition
        yield 3, "condition", f"not ({condition})"
