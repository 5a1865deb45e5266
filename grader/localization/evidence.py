"""What speaks for or against each line, when the search has found no repair."""

import ast
from collections import defaultdict
from dataclasses import dataclass

from grader.localization.program import Edit, walk_statements
from grader.localization.progress import ABORTED, RAISED, WRONG_VALUE
from grader.localization.search import Search, rank_partial_repair
from grader.localization.sites import Context

LineKey = tuple[int, int]  # definition index, line number
_OPERATIONS = (ast.BinOp, ast.Compare, ast.BoolOp, ast.Call, ast.Subscript)
_MAX_PASSING_CASES = 4
_MAX_SAMPLED_EDITS = 20  # of one line


@dataclass
class LineEvidence:
    operation_count: int = 0  # operators, calls and subscripts
    effect_count: int = 0  # edits of the line that change the failing answer
    harmless_count: int = 0  # those among them that keep its right items right
    selective_share: float = 0.0  # of the harmless ones: those that keep passing cases passing
    is_only_in_failures: bool = False
    strength: int = -1  # of its best partial repair
    fixed_share: float = 0.0  # of the failing cases, by that repair
    gain: float = 0.0  # the highest of its partial repairs
    kind: str = "slice"  # or its role in a traceback: exception, caller, origin or timeout


Evidence = dict[LineKey, LineEvidence]


def collect_evidence(search: Search) -> Evidence:
    """Describe each line that the first failing case executes."""
    findings = search.findings
    evidence: Evidence = defaultdict(LineEvidence)
    evidence.update({key: LineEvidence() for key in _list_executed_lines(findings.contexts)})
    for context in findings.contexts:
        for site in context.sites:
            line = evidence[context.index, context.definition.get_line(site.node)]
            line.operation_count += isinstance(site.node, _OPERATIONS)
    _add_effects(search, evidence)
    for partial in sorted(findings.partial_repairs, key=rank_partial_repair):
        line = evidence[partial.edit.definition, partial.edit.line]
        line.gain = max(line.gain, partial.gain)
        if line.strength < 0:
            line.strength = partial.strength
            line.fixed_share = partial.fixed_count / len(findings.failing)
    if findings.passing:
        uncovered = set(_list_executed_lines(findings.contexts))
        for baseline in findings.passing[: 2 * _MAX_PASSING_CASES]:
            uncovered.difference_update(_list_executed_lines(search.build_contexts(baseline)))
        for key in uncovered:
            evidence[key].is_only_in_failures = True
    if findings.failing[0].progress.stage <= RAISED:
        _add_traceback(search, evidence)
    return evidence


def _list_executed_lines(contexts: list[Context]) -> list[LineKey]:
    return [
        (context.index, context.definition.lines[statement.lineno - 1])
        for context in contexts
        for statement in context.scopes
    ]


def _add_effects(search: Search, evidence: Evidence) -> None:
    """The edits that change the answer are a dynamic slice of it."""
    findings, baseline = search.findings, search.findings.failing[0].progress
    harmless: dict[LineKey, list[Edit]] = defaultdict(list)
    for edit, progress in findings.effects.items():
        if progress.stage >= min(WRONG_VALUE, max(baseline.stage, RAISED) + 1):
            evidence[edit.definition, edit.line].effect_count += 1
            if not baseline.is_beyond(progress):
                harmless[edit.definition, edit.line].append(edit)
    for key, edits in harmless.items():
        evidence[key].harmless_count = len(edits)
        if findings.passing:
            sample = edits[:: len(edits) // _MAX_SAMPLED_EDITS + 1]
            selective = search.select_harmless(sample, findings.passing[:_MAX_PASSING_CASES])
            evidence[key].selective_share = len(selective) / len(sample)


def _add_traceback(search: Search, evidence: Evidence) -> None:
    probe = search.findings.failing[0]
    search.evaluator.client.program = search.program
    frames = search.evaluator.locate_exception(probe)
    if not frames:
        return
    for index, row in frames:
        evidence[index, search.program[index].lines[row - 1]].kind = "caller"
    index, row = frames[-1]
    definition = search.program[index]
    if probe.progress.stage == ABORTED:
        loops = [
            statement
            for statement in walk_statements(definition.tree)
            if isinstance(statement, ast.While)
            and statement.lineno <= row <= (statement.end_lineno or 0)
        ]
        for loop_row in [loop.lineno for loop in loops] or [row]:
            evidence[index, definition.lines[loop_row - 1]].kind = "timeout"
        return
    for origin in _find_origins(search.findings.contexts[index], row):
        evidence[index, definition.lines[origin - 1]].kind = "origin"
    evidence[index, definition.lines[row - 1]].kind = "exception"


def _find_origins(context: Context, row: int) -> list[int]:
    """Return the rows that last bound the variables which `row` reads."""
    names = [site.node for site in context.sites if isinstance(site.node, ast.Name)]
    used = {name.id for name in names if name.lineno == row}
    bindings = {
        name.id: name.lineno
        for name in names
        if name.id in used and name.lineno < row and isinstance(name.ctx, ast.Store)
    }
    return list(bindings.values())
