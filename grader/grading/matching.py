"""Decide whether a student's answers are those of a known mistake."""

from typing import Any

from grader.cases.collection import Case
from grader.course.manifest import Exercise
from grader.grading.answers import (
    MIN_EVIDENCE_BITS,
    Answers,
    AnswerSource,
    decode_answer,
    estimate_bits,
    is_equivalent,
    is_same_answer,
)
from grader.grading.runner import CaseRun
from grader.protocol.codec import encode_value

_MIN_ITEM_BITS = 4 * MIN_EVIDENCE_BITS


def has_same_answers(exercise: Exercise, actual: CaseRun, recorded: Answers) -> bool:
    return all(
        call.raised == raised and is_same_answer(exercise, call.answer, answer)
        for call, (raised, answer) in zip(actual.calls, recorded.calls, strict=False)
    )


def count_unexplained(
    exercise: Exercise, runs: dict[Case, CaseRun], get_answers: AnswerSource
) -> int | None:
    """Return how many failures a mistake leaves unexplained, or None if it does not match."""
    bits = {True: 0.0, False: 0.0}  # by whether the case passed
    separate_count = other_count = 0
    # Failed cases first: they rule out most mistakes, which then need not run on the others.
    for case, actual in sorted(runs.items(), key=lambda item: item[1].status == "passed"):
        recorded, passed = get_answers(case), actual.status == "passed"
        if recorded is None or actual.status in ("timeout", "todo"):
            return None
        if recorded.passed != passed and (passed or not _is_separate_fault(case, actual)):
            return None
        if passed and bits[False] + bits[True] >= MIN_EVIDENCE_BITS:
            continue
        pairs = list(zip(actual.calls, recorded.calls, strict=False))
        if recorded.passed == passed and has_same_answers(exercise, actual, recorded):
            # An exception is no evidence: two programs that both raise need not share a cause.
            # Nor is an object, since only a placeholder for it is recorded.
            if bits[False] < 10 * MIN_EVIDENCE_BITS:
                calls = [call for call, _ in pairs if not call.raised and call.handle is None]
                bits[passed] += sum(estimate_bits(call.answer) for call in calls)
        elif passed:
            continue  # two right answers may differ freely
        elif _is_separate_fault(case, actual):
            separate_count += 1
        elif other_count:
            return None
        else:
            other_count = 1  # one is allowed, since a wrong method can magnify rounding errors
    if separate_count or other_count:
        min_bits = (10 if other_count else 3) * MIN_EVIDENCE_BITS
        return separate_count + other_count if bits[False] >= min_bits else None
    has_evidence = bits[False] and sum(bits.values()) >= MIN_EVIDENCE_BITS
    if exercise.kind == "variable":  # its one value is all the evidence that there can be
        has_evidence = bits[False] > 0
    return 0 if exercise.choice or has_evidence else None


def _is_separate_fault(case: Case, run: CaseRun) -> bool:
    """A missed edge case or an exception does not contradict the answers to other cases."""
    return bool(case.edge) or run.status == "error"


def matches_item(
    exercise: Exercise,
    runs: dict[Case, CaseRun],
    index: int,
    get_answers: AnswerSource,
    get_expected: AnswerSource,
) -> bool:
    """Whether item `index` of every returned tuple is the mistake's, and wrong often enough."""
    same = exercise.same[index] if isinstance(exercise.same, tuple) else exercise.same
    bits: dict[bytes, float] = {}  # by value: the same wrong value again is no new evidence
    for case, run in runs.items():
        recorded, expected = get_answers(case), get_expected(case)
        if recorded is None or expected is None:
            return False
        if run.status == "passed":
            if recorded.passed:
                continue
            return False
        if _is_separate_fault(case, run) or not (run.calls and recorded.calls and expected.calls):
            continue
        # Only the first call, since the arguments of later ones may depend on other items.
        item = _get_item(run.calls[0].answer, index)
        mistaken = _get_item(decode_answer(recorded.calls[0][1]), index)
        if not is_equivalent(item, mistaken, same, exercise.tolerance):
            return False
        correct = _get_item(decode_answer(expected.calls[0][1]), index)
        if not recorded.passed and not is_equivalent(item, correct, same, exercise.tolerance):
            bits[encode_value(item)] = estimate_bits(item)
    return sum(bits.values()) >= _MIN_ITEM_BITS


def _get_item(answer: Any, index: int) -> Any:
    return answer[index] if isinstance(answer, tuple) and index < len(answer) else None
