"""Turn a search's findings into at most three lines, or none if the evidence is weak."""

import math
from typing import NamedTuple

from grader.localization.evidence import Evidence, LineEvidence, LineKey
from grader.localization.program import Edit

MAX_LINES = 3
_MIN_CONFIDENCE = 0.6  # the share of all suspicion that the reported lines must hold
_MIN_INCOMPLETE_CONFIDENCE = 0.75
_FULL_CONFIDENCE = 0.97  # at which no further line is reported
# Edits of these kinds often compensate for a fault that another edit describes better.
_KIND_PENALTIES = {
    **dict.fromkeys(("sign", "shape", "order", "value"), 0.6),
    **dict.fromkeys(("operator", "constant", "arguments", "function", "off_by_one"), 0.2),
}
_TRACEBACK_SCORES = {"exception": 4.0, "timeout": 4.0, "origin": 3.0, "caller": 1.5}
_STRENGTH_SCORES = {-1: 0.0, 0: 0.5, 1: 0.6, 2: 1.0, 3: 1.5}


class Suspect(NamedTuple):
    definition: int
    line: int
    kind: str  # a message code in the group "fault"


def rank_repairs(repairs: list[tuple[Edit, ...]]) -> list[Suspect]:
    """Prefer few, common edits. Rival repairs on other lines fill the remaining entries."""
    suspects: dict[LineKey, Suspect] = {}
    for repair in sorted(repairs, key=_rate_repair):
        for edit in repair:
            key = edit.definition, edit.line
            suspects.setdefault(key, Suspect(*key, edit.kind))
    return list(suspects.values())[:MAX_LINES]


def _rate_repair(repair: tuple[Edit, ...]) -> tuple[int, float]:
    """The likeliest sorts first."""
    penalties = [edit.tier + _KIND_PENALTIES.get(edit.kind, 0) for edit in repair]
    return len(repair), sum(penalties)


def rank_evidence(evidence: Evidence, is_complete: bool) -> list[Suspect]:
    """`is_complete` means that the search tried every edit within its budget."""
    weights = {key: math.exp(_score_line(line)) for key, line in evidence.items()}
    total, share, suspects = sum(weights.values()), 0.0, []
    for key in sorted(weights, key=lambda key: -weights[key])[:MAX_LINES]:
        if share < _FULL_CONFIDENCE or evidence[key].kind == "origin":
            share += weights[key] / total
            suspects.append(Suspect(*key, evidence[key].kind))
    threshold = _MIN_CONFIDENCE if is_complete else _MIN_INCOMPLETE_CONFIDENCE
    return suspects if share >= threshold else []


def _score_line(line: LineEvidence) -> float:
    """Return the log-odds of a fault, up to a constant."""
    score = 0.3 * math.log1p(line.operation_count) + 0.4 * math.log1p(line.effect_count)
    score += 1.8 * line.harmless_count / max(line.effect_count, 1)
    score += math.sqrt(line.selective_share) + 0.8 * line.is_only_in_failures
    score += _STRENGTH_SCORES[line.strength] + 1.2 * line.fixed_share + 0.3 * line.gain
    return score + _TRACEBACK_SCORES.get(line.kind, 0)
