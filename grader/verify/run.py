"""Run every check on a course, and print the problems."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from grader.cases.proxies import load_reference
from grader.catalogs import list_languages
from grader.course.config import Course
from grader.course.mistakes import wrap_course_errors
from grader.course.names import Selection
from grader.course.seed import pin_seed
from grader.grading.grader import Grader
from grader.grading.session import open_grader
from grader.translation.extraction import extract_course_strings
from grader.translation.po_files import check_catalog, list_catalogs
from grader.verify import cases, guesses, solutions, stubs
from grader.verify.markup import check_markup
from grader.verify.mistakes import check_mistakes_diagnosed
from grader.verify.mutants import check_mutants_killed
from grader.verify.plain import PlainPytestCheck

_MAX_CATALOG_PROBLEMS = 5
_CHECKS: dict[str, Callable[[Grader], Iterator[str]]] = {
    "each exercise has its cases and mistakes": cases.check_completeness,
    "the stubs define every name that they use": stubs.check_stub_names,
    "the references earn everything": solutions.check_references_pass,
    "the stubs earn nothing": stubs.check_stubs_score_zero,
    "no constant passes a hidden case": guesses.check_constants_fail,
    "no always-equal object passes a case": guesses.check_always_equal_fails,
    "each mistake loses points and is diagnosed as itself": check_mistakes_diagnosed,
    "the docstring examples are true": stubs.check_examples,
    "the hint tables are valid, and the formulas convert": check_markup,
    "cases repeat their arguments, in any order": cases.check_cases_deterministic,
}


def _check_translations(grader: Grader) -> Iterator[str]:
    course = grader.course
    domains = extract_course_strings(course, grader.selection.chapters, grader.cases)
    for path, strings in list_catalogs(course, list_languages(course.root), domains).items():
        problems = list(check_catalog(path, strings))
        yield from problems[:_MAX_CATALOG_PROBLEMS]
        if problems:
            yield f"{len(problems)} entries need work: run `grader translate {path.parent.name}`."


def verify_course(
    course: Course, selection: Selection, mutants: bool = False, seeds: int = 0
) -> bool:
    if course.seed:  # even a published one, so that the outcome is the same in every clone
        course = pin_seed(course, course.seed)
    selected_checks = dict(_CHECKS)
    if solutions.get_second_solutions_path(course).is_dir():
        claim = "the second solutions earn everything"
        selected_checks[claim] = solutions.check_second_solutions_pass
    if list_languages(course.root):
        selected_checks["the translations are complete and current"] = _check_translations
    if seeds:
        check_seeds = partial(solutions.check_other_seeds, seed_count=seeds)
        selected_checks[f"{seeds} other seeds give the same verdicts"] = check_seeds
    if mutants:
        selected_checks["the cases detect the mutants"] = check_mutants_killed

    with ExitStack() as stack:
        grader = stack.enter_context(open_grader(course, selection, confined=False, figures=False))
        for path in map(course.get_reference_path, selection.chapters):
            with wrap_course_errors(path):
                load_reference(path)
        print(f"{len(selection.exercises)} exercises, {len(grader.cases)} cases")
        selected_checks["plain pytest agrees"] = PlainPytestCheck(grader, stack)
        all_passed = True
        for claim, check in selected_checks.items():
            problems = [problem.replace("\n", "\n       ") for problem in check(grader)]
            print(f"{'FAIL' if problems else 'ok  '} {claim}", *problems, sep="\n     ", flush=True)
            all_passed &= not problems
    return all_passed
