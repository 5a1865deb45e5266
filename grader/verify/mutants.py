"""Mutation testing: the cases should detect each mutant, and the public cases should do so too."""

import ast
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from enum import Enum, auto

import msgspec

from grader.course.manifest import Exercise
from grader.grading.grader import Grader
from grader.source import set_indent
from grader.submission.find import SourceFile, Submission, read_submission
from grader.verify.mistakes import print_share
from grader.verify.mutations import Mutant, generate_mutants
from grader.verify.solutions import build_submission, get_second_solutions_path, read_references

MIN_KILLED_PERCENT = 90  # of the reference's mutants
MIN_PUBLIC_PERCENT = 98  # of the mutants that lose points
_PLACEHOLDER = "__mutated_function__"
_Definition = ast.FunctionDef | ast.ClassDef


class _Outcome(Enum):
    FAILS_PUBLIC = auto()
    FAILS_ONLY_HIDDEN = auto()
    SURVIVES = auto()


def check_mutants_killed(grader: Grader) -> Iterator[str]:
    references = build_submission(read_references(grader))
    second_path = get_second_solutions_path(grader.course)
    second = read_submission(second_path, grader.course) if second_path.is_dir() else None
    for chapter in grader.selection.chapters:
        counts: Counter[_Outcome] = Counter()
        for outcome, description in _run_mutants(grader, references, chapter):
            counts[outcome] += 1
            if outcome is _Outcome.SURVIVES:
                print(f"  survived: reference/{description}", flush=True)
            elif outcome is _Outcome.FAILS_ONLY_HIDDEN:
                print(f"  passes the public cases: reference/{description}", flush=True)
        killed_count = counts.total() - counts[_Outcome.SURVIVES]
        claim = f"mutants of {chapter} are killed"
        yield from _check_share(killed_count, counts.total(), claim, MIN_KILLED_PERCENT)

        # A second solution may hold redundant code, so its survivors are no defect of the cases.
        if second and chapter in second.files:
            directory = second_path.relative_to(grader.course.root).as_posix()
            for outcome, description in _run_mutants(grader, second, chapter):
                counts[outcome] += 1
                if outcome is _Outcome.FAILS_ONLY_HIDDEN:
                    print(f"  passes the public cases: {directory}/{description}", flush=True)
        public_count = counts[_Outcome.FAILS_PUBLIC]
        losing_count = public_count + counts[_Outcome.FAILS_ONLY_HIDDEN]
        claim = f"mutants of {chapter} that lose points fail a public case"
        yield from _check_share(public_count, losing_count, claim, MIN_PUBLIC_PERCENT)


def _check_share(count: int, total: int, claim: str, min_percent: int) -> Iterator[str]:
    print_share(count, total, claim)
    if 100 * count < min_percent * total:
        yield f"only {count} of {total} {claim}; the minimum is {min_percent}%"


def _run_mutants(
    grader: Grader, solutions: Submission, chapter: str
) -> Iterator[tuple[_Outcome, str]]:
    """Yield the outcome of each mutant of `chapter` in `solutions`, and its location and change."""
    file = solutions.files[chapter]
    tree = ast.parse(file.text)
    provided = grader.course.get_chapter(chapter).provided_names
    definitions = {
        n.name: n for n in tree.body if isinstance(n, _Definition) and n.name not in provided
    }
    for node in ast.walk(tree):
        if isinstance(node, _Definition) and ast.get_docstring(node) and len(node.body) > 1:
            del node.body[0]
    for name, definition in definitions.items():
        if not (exercises := _list_affected_exercises(grader, chapter, name, definitions)):
            continue
        for mutant in _mutate_definition(tree, definition):
            mutated_file = SourceFile(file.path, mutant.source)
            submission = replace(solutions, files={**solutions.files, chapter: mutated_file})
            outcome = _run_mutant(grader, submission, exercises)
            yield outcome, f"{file.path}:{mutant.line}: {mutant.change}"


def _mutate_definition(tree: ast.Module, definition: _Definition) -> Iterator[Mutant]:
    """Yield the mutants of a function or of a class's methods, as the source of all of `tree`."""
    siblings = definition.body if isinstance(definition, ast.ClassDef) else tree.body
    for index, node in enumerate(siblings):
        if isinstance(node, ast.FunctionDef) and (node is definition or siblings is not tree.body):
            siblings[index] = ast.Expr(ast.Name(_PLACEHOLDER))
            before, after = ast.unparse(tree).split(_PLACEHOLDER)
            siblings[index] = node
            indent = before.rpartition("\n")[2]
            for mutant in generate_mutants(node):
                source = set_indent(mutant.source, indent).lstrip()
                yield mutant._replace(source=before + source + after)


def _list_affected_exercises(
    grader: Grader, chapter: str, name: str, definitions: dict[str, _Definition]
) -> list[Exercise]:
    """Return the selected exercises whose cases may kill a mutant of the definition `name`."""
    # The public cases of a multiple-choice exercise must not reveal its answer.
    selected = [e for e in grader.selection.exercises if e.chapter == chapter and not e.choice]
    if any(exercise.name == name for exercise in grader.course.exercises):
        return [exercise for exercise in selected if exercise.name == name]
    return [
        exercise
        for exercise in selected
        if exercise.name in definitions and name in _list_dependencies(exercise.name, definitions)
    ]


def _list_dependencies(name: str, definitions: dict[str, _Definition]) -> list[str]:
    dependencies = [name]
    for caller in dependencies:
        used = {node.id for node in ast.walk(definitions[caller]) if isinstance(node, ast.Name)}
        dependencies += used.intersection(definitions).difference(dependencies)
    return dependencies


def _run_mutant(grader: Grader, submission: Submission, exercises: list[Exercise]) -> _Outcome:
    # Many mutants never finish, and a correct solution needs only a small part of the limit.
    limits = grader.course.limits
    reduced_limits = msgspec.structs.replace(limits, call_seconds=limits.call_seconds / 4)
    with closing(grader.create_executor(submission, reduced_limits)) as executor:
        for hidden, outcome in ((False, _Outcome.FAILS_PUBLIC), (True, _Outcome.FAILS_ONLY_HIDDEN)):
            for exercise in exercises:
                executor.start_exercise(exercise)
                cases = [c for c in grader.cases_by_exercise[exercise.name] if c.hidden == hidden]
                if any(executor.run_case(c).status not in ("passed", "skipped") for c in cases):
                    return outcome
    return _Outcome.SURVIVES
