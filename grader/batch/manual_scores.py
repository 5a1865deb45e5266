"""Scores that staff enter by hand."""

import re

from grader.decisions.records import Decision, Kind
from grader.decisions.store import DecisionStore
from grader.errors import InputError
from grader.tables.io import normalize_id
from grader.tables.scores import Score, parse_score

SCORE = Kind("score", float | str)  # points, "excused" or "missing"; replaces the computed score


def parse_manual_score(text: str, max_score: float, location: str, bonus: float = 0) -> Score:
    """Parse `text`. Reject points above `max_score` + `bonus` unless it has the word "bonus"."""
    number, keyword_count = re.subn(r"[(（]?(bonus|加分)[)）]?", "", text, flags=re.I)
    score = parse_score(number if number.strip() else text, max_score, location)
    if isinstance(score, float) and round(score - max_score - bonus, 6) > 0 and not keyword_count:
        raise InputError(
            f"{location}: {score:g} is more than the maximum, {max_score + bonus:g}. "
            f'If that is intended, write "{score:g} bonus".'
        )
    return score


def list_manual_scores(store: DecisionStore) -> dict[str, Decision]:
    """Return the SCORE decisions in force, by normalized student ID."""
    return {normalize_id(d.student): d for d in store.list_current(SCORE)}
