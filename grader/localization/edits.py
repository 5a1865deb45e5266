"""List the candidate edits of a program. Only code that the failing case executes is edited."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from grader.localization import operator_edits, wrapping_edits
from grader.localization.call_edits import change_call
from grader.localization.program import Edit
from grader.localization.sites import Context, Site
from grader.localization.statement_edits import generate_statement_edits

TIERS = (1, 2, 3, 4)
_TARGET_OPERATORS = (operator_edits.change_index, operator_edits.reorder_items)
_VALUE_OPERATORS = (
    operator_edits.change_operator,
    operator_edits.change_constant,
    change_call,
    *_TARGET_OPERATORS,
    operator_edits.change_condition,
    operator_edits.substitute_value,
    wrapping_edits.wrap_value,
    wrapping_edits.combine_with_variable,
    wrapping_edits.guard_value,
)


def generate_edits(contexts: list[Context]) -> list[Edit]:
    """Return distinct edits, each with its lowest tier."""
    edits: dict[tuple[int, int, int, str], Edit] = {}
    for context in contexts:
        candidates = [edit for site in context.sites for edit in _edit_site(site)]
        candidates += list(_repeat_edits(context, candidates))
        candidates += [*_forward_parameters(context), *generate_statement_edits(context)]
        for edit in candidates:
            key = edit[:4]
            is_change = edit.text != context.definition.source[edit.start : edit.end]
            if is_change and (key not in edits or edit.tier < edits[key].tier):
                edits[key] = edit
    return list(edits.values())


def _edit_site(site: Site) -> Iterator[Edit]:
    definition, index = site.context.definition, site.context.index
    line, (start, end) = definition.get_line(site.node), definition.get_span(site.node)
    if site.is_value:
        for operator in _VALUE_OPERATORS:
            for tier, kind, text in operator(site):
                yield Edit(index, start, end, text, True, line, _refine_kind(site, kind), tier)
    elif isinstance(getattr(site.node, "ctx", None), ast.Store):
        replacements = [item for operator in _TARGET_OPERATORS for item in operator(site)]
        if isinstance(site.node, ast.Name) and isinstance(site.parent, ast.Assign | ast.AugAssign):
            replacements += [(2, "variable", name) for name in site.scope]
        row_start, row_end = definition.row_offsets[site.node.lineno - 1 : site.node.lineno + 1]
        for tier, kind, text in replacements:
            row = definition.source[row_start:start] + text + definition.source[end:row_end]
            yield Edit(index, row_start, row_end, row, False, line, kind, tier)


def _refine_kind(site: Site, kind: str) -> str:
    """Name what a changed number stands for."""
    if kind not in ("constant", "off_by_one", "value"):
        return kind
    match site.parent:
        case ast.Call(ast.Name("range") | ast.Attribute(attr="arange")):
            return "range"
        case ast.Subscript() | ast.Slice():
            return "index"
        case ast.Call(keywords=keywords):
            if any(keyword.arg == "axis" and keyword.value is site.node for keyword in keywords):
                return "axis"
    return kind


def _repeat_edits(context: Context, edits: list[Edit]) -> Iterator[Edit]:
    """Make one change to every copy of an expression, or of a variable in one statement."""
    definition = context.definition
    copies: dict[object, list[tuple[int, int]]] = defaultdict(list)
    for site in context.sites:
        if isinstance(site.node, ast.Name) and site.is_value:
            copies[site.statement, site.node.id].append(definition.get_span(site.node))
        elif isinstance(site.node, ast.Compare | ast.BinOp | ast.Call):
            copies[site.operand].append(definition.get_span(site.node))
    spans_by_first = {min(spans): sorted(spans) for spans in copies.values() if len(spans) > 1}
    for edit in edits:
        spans = spans_by_first.get((edit.start, edit.end))
        is_name = definition.source[edit.start : edit.end].isidentifier()
        if spans and edit.tier == 1 and (edit.kind == "variable" or not is_name):
            yield _splice_rows(context, edit._replace(tier=2), spans, f"({edit.text})")


def _forward_parameters(context: Context) -> Iterator[Edit]:
    """Pass one more parameter in every recursive call."""
    definition, tree = context.definition, context.definition.tree
    if not isinstance(tree, ast.FunctionDef):
        return
    calls = [
        site.node
        for site in context.sites
        if isinstance(site.node, ast.Call) and site.get_text(site.node.func) == tree.name
    ]
    spans = sorted((end - 1, end - 1) for _, end in map(definition.get_span, calls))
    if len(calls) > 1:
        edit = Edit(context.index, 0, 0, "", False, definition.get_line(calls[0]), "arguments", 1)
        for parameter in tree.args.args[len(calls[0].args) :]:
            yield _splice_rows(context, edit, spans, f", {parameter.arg}={parameter.arg}")


def _splice_rows(context: Context, edit: Edit, spans: list[tuple[int, int]], text: str) -> Edit:
    """Return `edit` as a change of whole rows, in which `text` replaces each of `spans`."""
    source = context.definition.source
    start, end = source.rfind("\n", 0, spans[0][0]) + 1, source.index("\n", spans[-1][1]) + 1
    bounds = [start, *(offset for span in spans for offset in span), end]
    pieces = [source[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True)]
    return edit._replace(start=start, end=end, text=text.join(pieces), is_expression=False)
