"""Recognise known mistakes by their answers, never by their source text."""

import msgspec
import numpy as np

from grader.cases.collection import Case
from grader.course.manifest import Exercise
from grader.grading.answers import record_answers
from grader.grading.catalogue import Candidate, MistakeCatalogue
from grader.grading.matching import count_unexplained, has_same_answers, matches_item
from grader.grading.patterns import find_general_pattern
from grader.grading.runner import CaseRun
from grader.messages import Text, build_message

Runs = dict[Case, CaseRun]
_MAX_CACHED_FILTERS = 4096
_MAX_ITEMS = 8
_VAGUE_PATTERNS = ("pattern.edge_case", "pattern.scaled", "pattern.shifted")


class Diagnoser:
    def __init__(self, catalogue: MistakeCatalogue) -> None:
        self.catalogue = catalogue
        self._filtered: dict[tuple[Case, bytes], list[Candidate]] = {}

    def diagnose(self, exercise: Exercise, runs: Runs) -> Text | None:
        if all(a.status in ("passed", "todo", "grader_error") for a in runs.values()):
            return None
        if hints := self.match_mistakes(exercise, runs):
            return hints.pop() if len(hints) == 1 else None
        if exercise.has_fixed_answer:
            return None
        # A pattern is simpler than a pair of mistakes, but explains only one item of a tuple.
        pattern = find_general_pattern(runs)
        if pattern and pattern.code not in _VAGUE_PATTERNS and not _count_items(runs):
            return pattern
        match self._match_derived(exercise, runs) or self._match_items(exercise, runs):
            case [hint]:
                return hint
            case [first, second, *_]:
                return build_message("pattern.two_mistakes", first=first, second=second)
        return pattern

    def match_mistakes(self, exercise: Exercise, runs: Runs) -> set[str]:
        """Return the hints of the single mistakes that leave the fewest failures unexplained."""
        matches = _select_best(exercise, runs, self.catalogue.list_mistakes(exercise))
        return {candidate.hints[0] for candidate in matches}

    def _match_derived(self, exercise: Exercise, runs: Runs) -> list[str]:
        """Return the hints that all the best-matching variants or pairs have in common."""
        matches = _select_best(exercise, runs, self._filter_derived(exercise, runs))
        matches = [match for match in matches if len(match.hints) == 1] or matches
        if not matches:
            return []
        return [hint for hint in matches[0].hints if all(hint in m.hints for m in matches)]

    def _filter_derived(self, exercise: Exercise, runs: Runs) -> list[Candidate]:
        """Keep the candidates that match on the smallest failing case, so most run only once."""
        failed = [
            case
            for case, run in runs.items()
            if run.status == "failed" and run.calls and not run.calls[-1].raised
        ]
        # Many faults collapse an array to one value, and so does one of the many pairs.
        if all(_is_uniform(runs[case].calls[-1].answer) for case in failed):
            return []
        case = min(failed, key=lambda case: (bool(case.edge), runs[case].input_bytes))
        key = case, msgspec.msgpack.encode(record_answers(runs[case]))
        if key not in self._filtered:
            if len(self._filtered) >= _MAX_CACHED_FILTERS:
                self._filtered.clear()
            self._filtered[key] = [
                candidate
                for candidate in self.catalogue.list_derived(exercise)
                if (recorded := candidate.get_answers(case))
                and not recorded.passed
                and has_same_answers(exercise, runs[case], recorded)
            ]
        return self._filtered[key]

    def _match_items(self, exercise: Exercise, runs: Runs) -> list[str]:
        """Return a hint for each item of a returned tuple that exactly one mistake explains."""
        item_count = _count_items(runs)
        if isinstance(exercise.same, tuple):
            item_count = min(item_count, len(exercise.same))
        elif exercise.same != "close":  # the equivalence spans the items
            return []
        get_expected = self.catalogue.get_reference(exercise)
        hints: list[str] = []
        for index in range(min(item_count, _MAX_ITEMS)):
            matches = {
                mistake.hints[0]
                for mistake in self.catalogue.list_mistakes(exercise)
                if matches_item(exercise, runs, index, mistake.get_answers, get_expected)
            }
            if len(matches) == 1:
                hints += matches.difference(hints)
        return hints


def _is_uniform(answer: object) -> bool:
    if not isinstance(answer, np.ndarray) or answer.size < 2:
        return False
    return bool((answer == answer.flat[0]).all())


def _count_items(runs: Runs) -> int:
    """Return the length of the returned tuples, or 0 if the answers are not tuples."""
    answers = [call.answer for run in runs.values() for call in run.calls[:1]]
    return max((len(answer) for answer in answers if isinstance(answer, tuple)), default=0)


def _select_best(exercise: Exercise, runs: Runs, candidates: list[Candidate]) -> list[Candidate]:
    counts = [count_unexplained(exercise, runs, candidate.get_answers) for candidate in candidates]
    fewest = min((count for count in counts if count is not None), default=0)
    return [c for c, count in zip(candidates, counts, strict=True) if count == fewest]
