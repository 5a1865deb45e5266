"""Choose among several attempts at an exercise, by their results on the public cases."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from math import fsum

from grader.cases.collection import Case
from grader.course.manifest import Exercise
from grader.grading.executors import WorkerExecutor
from grader.messages import Message
from grader.submission.listing import join_paths
from grader.submission.model import Submission, build_note

MAX_ATTEMPTS = 8  # for each exercise, in tie-break order


def choose_attempts(
    submission: Submission,
    exercises: Sequence[Exercise],
    cases: Mapping[str, Sequence[Case]],
    create_executor: Callable[[Submission], WorkerExecutor],
) -> Submission:
    """Return `submission` with `chosen` filled in for `exercises`, and a note on each choice."""
    undecided = [exercise for exercise in exercises if exercise.name not in submission.chosen]
    contested = [exercise for exercise in undecided if len(submission.list_attempts(exercise)) > 1]
    if not contested:
        return submission
    by_module: dict[str, list[Exercise]] = defaultdict(list)
    for exercise in contested:
        for module in submission.list_attempts(exercise)[:MAX_ATTEMPTS]:
            by_module[module].append(exercise)
    scores: dict[tuple[str, str], float] = {}
    for module, attempted in by_module.items():
        trial = replace(submission, chosen={exercise.name: module for exercise in attempted})
        with closing(create_executor(trial)) as executor:
            for exercise in attempted:
                executor.start_exercise(exercise)
                public = [case for case in cases[exercise.name] if not case.hidden]
                passed = [case for case in public if executor.run_case(case).status == "passed"]
                scores[exercise.name, module] = fsum(case.weight for case in passed)
    chosen, notes = dict(submission.chosen), dict(submission.notes)
    for exercise in contested:
        name, modules = exercise.name, submission.list_attempts(exercise)
        results = {module: scores[name, module] for module in modules[:MAX_ATTEMPTS]}
        chosen[name] = max(results, key=results.__getitem__)  # the first of equals
        notes[name] = [*notes.get(name, ()), *_describe_choice(submission, exercise, results)]
    return replace(submission, chosen=chosen, notes=notes)


def _describe_choice(
    submission: Submission, exercise: Exercise, scores: dict[str, float]
) -> list[Message]:
    modules = submission.list_attempts(exercise)
    paths = {m: submission.files[m].path if m in submission.files else f"{m}.py" for m in modules}
    best, *others = sorted(scores, key=lambda module: -scores[module])
    code = "tied_attempts" if scores[others[0]] == scores[best] else "best_attempt"
    other_paths = join_paths([paths[module] for module in others])
    notes = [build_note(code, name=exercise.name, path=paths[best], others=other_paths)]
    if untried := [paths[module] for module in modules[MAX_ATTEMPTS:]]:
        fields = {"name": exercise.name, "paths": join_paths(untried), "max": MAX_ATTEMPTS}
        notes.append(build_note("attempt_limit", **fields))
    return notes
