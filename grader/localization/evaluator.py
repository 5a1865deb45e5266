"""Run candidates in a worker, and judge their replies with the real cases in this process."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated

import msgspec

from grader.cases.collection import Case
from grader.cases.outcomes import CaseAborted
from grader.grading.connection import WorkerConnection
from grader.localization import harness
from grader.localization.client import UNEDITED, HarnessClient, SearchAbandoned, WorkerLost
from grader.localization.profile import Profile, instrument_definition
from grader.localization.program import Edit
from grader.localization.progress import ABORTED, RAISED, Progress, measure_progress

MAX_STEPS = 200_000  # of the student's own program in one case
SPARE_STEPS = 3000  # where the program does not finish, so that its own count says little
_LOOP_STEPS = 300
_CANCEL_INTERVAL = 25  # verdicts
# Costs are in units of one candidate that runs without a loop on a small input.
_COMPILE_COST, _JUDGE_COST, _EXCHANGE_COST, _OPERATION_COST = 3, 2, 1.5, 0.0004
_BYTES_PER_COST = 8000
MAX_COST, BATCH_COST = 30_000, 600
_BatchReply = tuple[
    Annotated[list[int], msgspec.Meta(min_length=2)],
    list[tuple[bytes, ...]],
    Annotated[int, msgspec.Meta(ge=0, le=10**9)],
]


class _Diverged(CaseAborted):
    """The case sent a request that was not recorded."""


@dataclass(eq=False)
class Baseline:
    """The unedited program's run of a case."""

    case: Case
    progress: Progress
    requests: list[bytes]  # the longest sequence that the case has sent
    step_count: int
    step_cost: float = 0.1
    verdicts: dict[tuple[bytes, ...], Progress | None] = field(default_factory=dict)

    @property
    def size_factor(self) -> float:
        return 1 + sum(map(len, self.requests)) / max(len(self.requests), 1) / _BYTES_PER_COST

    @property
    def cost(self) -> float:
        """Estimate what screening one candidate costs."""
        step_count = min(self.step_count, self.get_step_limit(True))
        return len(self.requests) * self.size_factor + step_count * self.step_cost

    def get_step_limit(self, is_screening: bool) -> int:
        """Screening runs every edit; only the few that pass it run on the other cases."""
        if self.progress.stage > RAISED:
            return 2 * self.step_count + _LOOP_STEPS
        if not is_screening:
            return 4 * SPARE_STEPS
        return _LOOP_STEPS if self.progress.stage == ABORTED else SPARE_STEPS


class Evaluator:
    def __init__(self, client: HarnessClient) -> None:
        self.client = client
        self._cost = 0.0

    @property
    def cost(self) -> float:
        """What has been spent so far. It depends on the code and the cases alone."""
        return self._cost + self.client.exchange_count * _EXCHANGE_COST

    def run_baseline(self, case: Case, step_limit: int) -> Baseline:
        progress, requests = self.client.run_case(case, UNEDITED, step_limit)
        step_count = 0
        with suppress(WorkerLost):
            step_count = self.client.call_harness(int, "get_step_count")
        if step_count > step_limit:
            progress = progress._replace(stage=ABORTED)
        baseline = Baseline(case, progress, requests, min(max(step_count, 0), step_limit))
        self._cost += baseline.cost
        return baseline

    def record_profile(self, baseline: Baseline) -> Profile:
        program = self.client.program
        self.client.program = tuple(
            replace(definition, source=instrument_definition(index, definition))
            for index, definition in enumerate(program)
        )
        try:
            self.client.run_case(baseline.case, UNEDITED, min(baseline.step_count, SPARE_STEPS))
            profile = self.client.call_harness(Profile, "take_profile")
            baseline.step_cost = max(0.002, profile.operations_per_step * _OPERATION_COST)
            return profile
        except WorkerLost:
            return Profile({}, {}, 0)
        finally:
            self.client.program = program

    def locate_exception(self, baseline: Baseline) -> list[tuple[int, int]]:
        """Return the (definition index, row) of each frame, innermost last."""
        requests = baseline.requests[: baseline.progress.position[0]]
        with suppress(WorkerLost):
            frames = self.client.call_harness(
                list[tuple[int, int]], "locate_exception", requests, baseline.step_count
            )
            row_counts = dict(enumerate(len(d.rows) for d in self.client.program))
            return [(index, row) for index, row in frames if 0 < row <= row_counts.get(index, 0)]
        return []

    def evaluate_edits(
        self, edits: list[Edit], baseline: Baseline, is_screening: bool = False
    ) -> dict[Edit, Progress]:
        """Return the progress of each edit, except those that leave the replies unchanged."""
        results: dict[Edit, Progress] = {}
        step_limit = baseline.get_step_limit(is_screening)
        # The margin is for validating the last batch, and for collecting evidence.
        while edits and self.cost < 1.3 * MAX_COST:
            edits = self._evaluate_batch(edits, baseline, step_limit, results)
        return results | dict.fromkeys(edits, Progress(ABORTED))

    def _evaluate_batch(
        self, edits: list[Edit], baseline: Baseline, step_limit: int, results: dict[Edit, Progress]
    ) -> list[Edit]:
        """Add to `results`, and return the edits that the worker did not reach."""
        groups: dict[object, list[Edit]] = defaultdict(list)
        for edit in edits:
            groups[edit[:3] if edit.is_expression else edit].append(edit)
        sources = [(g[0].definition, self._build_source(g), len(g)) for g in groups.values()]
        candidates = [
            (edit, (index, source, variant))
            for group, (index, source, _) in zip(groups.values(), sources, strict=True)
            for variant, edit in enumerate(group)
        ]
        requests = baseline.requests
        # In seconds: about ten times what a candidate needs to reach `step_limit`.
        timeout = 0.2 + (step_limit * baseline.step_cost + baseline.cost) / 1000
        limits = step_limit, int(BATCH_COST / baseline.step_cost), timeout
        try:
            indices, transcripts, step_count = self.client.call_harness(
                _BatchReply, "run_candidates", [(-1, "", 1), *sources], requests, *limits
            )
        except WorkerLost:
            results.update(dict.fromkeys(edits, Progress(ABORTED)))
            return []
        if indices[0] == harness.TIMED_OUT:  # the unedited program is too slow to search
            raise SearchAbandoned
        self._cost += len(indices) * (len(requests) * baseline.size_factor)
        self._cost += min(len(groups), len(indices)) * _COMPILE_COST
        self._cost += step_count * baseline.step_cost
        for (edit, candidate), index in zip(candidates, indices[1:], strict=False):
            progress: Progress | None = None
            if 0 <= index < len(transcripts):
                if index == indices[0]:
                    continue
                progress = self._judge_replies(baseline, requests, transcripts[index])
            elif index != harness.NEEDS_CALLBACK:
                progress = Progress(ABORTED)
            if progress is None:
                progress, sent = self.client.run_case(baseline.case, candidate, step_limit)
                self._cost += baseline.cost
                if len(sent) > len(baseline.requests) and sent[: len(requests)] == requests:
                    baseline.requests = sent
            results[edit] = progress
        return [edit for edit, _ in candidates[len(indices) - 1 :]]

    def _build_source(self, group: list[Edit]) -> str:
        """Alternatives for one expression share a source, since compiling costs the most."""

        def select_variant(low: int, high: int) -> str:
            if high - low == 1:
                return f"({group[low].text})"
            middle = (low + high) // 2
            branches = select_variant(low, middle), select_variant(middle, high)
            return f"({branches[0]} if _grader_variant < {middle} else {branches[1]})"

        edit = group[0]
        text = select_variant(0, len(group)) if edit.is_expression else edit.text
        return self.client.program[edit.definition].splice_text(edit.start, edit.end, text)

    def _judge_replies(
        self, baseline: Baseline, requests: list[bytes], replies: tuple[bytes, ...]
    ) -> Progress | None:
        """Return None if the case needs a reply to a request that is not in `requests`."""
        if replies not in baseline.verdicts:
            if len(baseline.verdicts) % _CANCEL_INTERVAL == 0 and self.client.is_cancelled():
                raise SearchAbandoned
            steps, is_complete = zip(requests, replies, strict=False), True

            def replay_exchange(request: bytes, continues_call: bool) -> bytes:
                nonlocal is_complete
                recorded, reply = next(steps, (None, b""))
                if recorded != request:
                    is_complete = False
                    raise _Diverged
                return reply

            connection = WorkerConnection(replay_exchange)
            progress = measure_progress(baseline.case, self.client.course, connection)
            baseline.verdicts[replies] = progress if is_complete else None
            self._cost += _JUDGE_COST * len(requests) * baseline.size_factor
        return baseline.verdicts[replies]
