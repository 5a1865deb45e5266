"""Search for one or two edits that make every case pass, and collect evidence on the way."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.localization.edits import TIERS, generate_edits
from grader.localization.evaluator import BATCH_COST, MAX_COST, Baseline, Evaluator
from grader.localization.program import Edit, Program, apply_edit
from grader.localization.progress import PASSED, RAISED, RELATED, WRONG_SHAPE, WRONG_VALUE, Progress
from grader.localization.sites import Context

_MAX_FOLLOW_UPS = 2  # partial repairs that are extended after each tier
_MIN_GAIN = 0.2
_MIN_VALIDATED, _MAX_VALIDATED = 8, 60  # candidates of one batch that run on the other cases
_MAX_DEPTH = 2


class PartialRepair(NamedTuple):
    """An edit that improves a failing case, and fails no case that passed."""

    edit: Edit
    fixed_count: int  # of the cases
    strength: int  # 3: passes the case; 2: passes its assertion; 1: comes closer; 0: a little
    gain: float  # the median `Progress.compute_gain` over several failing cases


@dataclass
class Findings:
    failing: list[Baseline]  # cheapest first
    passing: list[Baseline]
    contexts: list[Context]  # of the first failing case
    repairs: list[tuple[Edit, ...]] = field(default_factory=list)
    partial_repairs: list[PartialRepair] = field(default_factory=list)
    # The edits that changed the answer to the first failing case.
    effects: dict[Edit, Progress] = field(default_factory=dict)


class Search:
    def __init__(self, evaluator: Evaluator, program: Program, baselines: list[Baseline]) -> None:
        """`baselines` are those of `program`, and at least one fails."""
        self.evaluator, self.program = evaluator, program
        self.baselines = sorted(baselines, key=lambda b: (int(b.cost).bit_length(), b.case.hidden))
        failing = [b for b in self.baselines if b.progress.stage != PASSED]
        passing = [b for b in self.baselines if b.progress.stage == PASSED]
        self.findings = Findings(failing, passing, self.build_contexts(failing[0]))
        for baseline in baselines:  # only the first has been profiled
            baseline.step_cost = failing[0].step_cost
        self._extended: dict[tuple[int, int], PartialRepair] = {}

    def build_contexts(self, baseline: Baseline) -> list[Context]:
        self.evaluator.client.program = self.program
        profile = self.evaluator.record_profile(baseline)
        return [Context(i, definition, profile) for i, definition in enumerate(self.program)]

    def find_repairs(self, max_tier: int = TIERS[-1], depth: int = 1) -> Findings:
        """Stop after the first tier that has a repair, or when the budget is spent."""
        findings = self.findings
        edits = generate_edits(findings.contexts)
        for tier in TIERS[:max_tier]:
            self._try_edits([edit for edit in edits if edit.tier == tier], findings.failing[0])
            if tier == 2 and depth == 1 and not findings.repairs and not self._list_follow_ups(2):
                # Two faults may both affect one case, but not another.
                for baseline in findings.failing[1:][-1:]:
                    others = generate_edits(self.build_contexts(baseline))
                    self._try_edits([edit for edit in others if edit.tier == 1], baseline)
            if depth <= _MAX_DEPTH:
                # Weak evidence waits for the second tier.
                for partial in self._list_follow_ups(1 if tier == 1 or depth > 1 else 0):
                    if not findings.repairs and self.evaluator.cost < MAX_COST:
                        self._extend_repair(partial, depth)
            if findings.repairs:
                break
        return findings

    def _try_edits(self, edits: list[Edit], probe: Baseline) -> None:
        self.evaluator.client.program = self.program
        if len(edits) * probe.cost > MAX_COST / 3:
            # The budget may run out, and kinds with few edits have the most repairs per edit.
            kind_counts = Counter(edit.kind for edit in edits)
            edits = sorted(edits, key=lambda edit: kind_counts[edit.kind])
        for batch in self._split_batches(edits, probe):
            results = self.evaluator.evaluate_edits(batch, probe, is_screening=True)
            if probe is self.findings.failing[0]:
                self.findings.effects |= results
            strengths = {
                edit: strength
                for edit, progress in results.items()
                if (strength := _rate_progress(progress, probe.progress)) is not None
            }
            self._validate_edits(strengths, results, probe)

    def _split_batches(self, edits: list[Edit], probe: Baseline) -> Iterator[list[Edit]]:
        start = 0
        while start < len(edits) and self.evaluator.cost < MAX_COST:
            # A case that raised may run much longer once it does not.
            cost = max(probe.cost, 6 if probe.progress.stage <= RAISED else 1)
            size = max(2, int(BATCH_COST / cost))
            yield edits[start : start + size]
            start += size

    def _validate_edits(
        self, strengths: dict[Edit, int], results: dict[Edit, Progress], probe: Baseline
    ) -> None:
        """Run the edits that improve `probe` on the other cases, which rejects most overfitting."""
        findings = self.findings
        gains = {edit: [results[edit].compute_gain(probe.progress)] for edit in strengths}
        ranked = sorted(strengths, key=lambda edit: (-strengths[edit], -gains[edit][0]))
        passing_count = sum(strength == 3 for strength in strengths.values())
        edits = self.select_harmless(
            ranked[: max(min(passing_count, _MAX_VALIDATED), _MIN_VALIDATED)], findings.passing
        )
        fixed_counts = Counter(edit for edit in edits if strengths[edit] == 3)
        survivors = edits
        for baseline in findings.failing:
            if survivors and baseline is not probe:
                results = self.evaluator.evaluate_edits(survivors, baseline)
                for edit in survivors:
                    progress = results.get(edit, baseline.progress)
                    fixed_counts[edit] += progress.stage == PASSED
                    gains[edit].append(progress.compute_gain(baseline.progress))
                survivors = [e for e in survivors if len(gains[e]) < 2 * fixed_counts[e] + 3]
        for edit in edits:
            if fixed_counts[edit] == len(findings.failing):
                findings.repairs.append((edit,))
            else:
                gain = statistics.median_low(gains[edit])
                partial = PartialRepair(edit, fixed_counts[edit], strengths[edit], gain)
                findings.partial_repairs.append(partial)

    def select_harmless(self, edits: list[Edit], passing: list[Baseline]) -> list[Edit]:
        """Return the edits with which the cases of `passing` still pass."""
        self.evaluator.client.program = self.program
        for baseline in passing:
            if edits:
                results = self.evaluator.evaluate_edits(edits, baseline)
                edits = [e for e in edits if results.get(e, baseline.progress).stage == PASSED]
        return edits

    def _list_follow_ups(self, min_strength: int) -> list[PartialRepair]:
        """Return the best partial repairs, each better than any that its line has had extended."""
        follow_ups: dict[tuple[int, int], PartialRepair] = {}
        for partial in sorted(self.findings.partial_repairs, key=rank_partial_repair):
            key = partial.edit.definition, partial.edit.line
            extended = self._extended.get(key)
            is_better = not extended or rank_partial_repair(partial) < rank_partial_repair(extended)
            if is_better and partial.strength >= min_strength:
                follow_ups.setdefault(key, partial)
        return list(follow_ups.values())[:_MAX_FOLLOW_UPS]

    def _extend_repair(self, partial: PartialRepair, depth: int) -> None:
        edit, evaluator = partial.edit, self.evaluator
        self._extended[edit.definition, edit.line] = partial
        evaluator.client.program = program = apply_edit(self.program, edit)
        baselines = [evaluator.run_baseline(b.case, b.get_step_limit(True)) for b in self.baselines]
        if all(baseline.progress.stage == PASSED for baseline in baselines):
            self.findings.repairs.append((edit,))
            return
        max_tier = 2 if partial.strength >= 2 and depth == 1 else 1
        # Only a clear improvement earns a third edit.
        next_depth = depth + 1 if partial.strength >= 2 else _MAX_DEPTH + 1
        later = Search(evaluator, program, baselines).find_repairs(max_tier, next_depth)
        if later.repairs:
            for first in self._list_equivalent_edits(edit):
                self.findings.repairs += [(first, *repair) for repair in later.repairs]

    def _list_equivalent_edits(self, edit: Edit) -> list[Edit]:
        """Return `edit`, then the partial repairs that leave the same error in every case."""
        effects, partials = self.findings.effects, self.findings.partial_repairs
        if edit not in effects or not math.isfinite(effects[edit].error):
            return [edit]
        rivals = [p.edit for p in partials if effects.get(p.edit) == effects[edit]]
        rivals = [rival for rival in rivals if rival.line != edit.line]
        self.evaluator.client.program = self.program
        for baseline in self.findings.failing[1:]:
            if rivals:
                results = self.evaluator.evaluate_edits([edit, *rivals], baseline)
                rivals = [rival for rival in rivals if results.get(rival) == results.get(edit)]
        return [edit, *rivals]


def rank_partial_repair(partial: PartialRepair) -> tuple[int, int, float]:
    """The best sorts first. Higher tiers have more edits, so more of them come close by chance."""
    return -partial.fixed_count, -partial.strength, partial.edit.tier / 4 - round(partial.gain, 1)


def _rate_progress(progress: Progress, baseline: Progress) -> int | None:
    """Return `PartialRepair.strength`, or None if `progress` is no improvement."""
    if progress.stage == PASSED:
        return 3
    if progress.is_beyond(baseline):
        return 2
    if progress.stage != WRONG_VALUE:
        return None
    if baseline.stage < WRONG_VALUE:
        return 1 if progress.closeness == RELATED else 0
    if progress.position != baseline.position:
        return None
    if progress.closeness > baseline.closeness:
        if baseline.closeness == WRONG_SHAPE:
            return 1 if progress.closeness > 0 else 0
        if 1 - progress.closeness <= (1 - baseline.closeness) / 2:
            return 1
    return 0 if progress.compute_gain(baseline) > _MIN_GAIN else None
