"""Check what students are given: the names that it uses, its score and its examples."""

import ast
import doctest
import symtable
from collections.abc import Iterator
from typing import Any

from grader.cases.proxies import load_reference
from grader.grading.grader import Grader
from grader.source import get_bound_names, list_docstrings
from grader.verify.solutions import build_submission, grade_exercises


def check_stub_names(grader: Grader) -> Iterator[str]:
    """The reference passes with its helpers, while a student's correct code would fail."""
    for chapter in map(grader.course.get_chapter, grader.selection.chapters):
        reference = ast.parse(grader.course.read_reference(chapter.id))
        omitted = set(get_bound_names(reference)) - set(get_bound_names(ast.parse(chapter.stub)))
        used = _list_global_names(symtable.symtable(chapter.stub, chapter.id, "exec"))
        for name in sorted(omitted.intersection(used)):
            yield (
                f"the stub of {chapter.id} uses {name}, but omits it: "
                "make it a public constant, or a method of a provided class"
            )


def _list_global_names(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _list_global_names(child)


def check_stubs_score_zero(grader: Grader) -> Iterator[str]:
    stubs = {c: grader.course.get_chapter(c).stub for c in grader.selection.chapters}
    for exercise in grade_exercises(grader, build_submission(stubs)):
        if exercise.status != "todo":
            yield f"the stub of {exercise.id} is {exercise.status}, not todo"


def check_examples(grader: Grader) -> Iterator[str]:
    for chapter in map(grader.course.get_chapter, grader.selection.chapters):
        stubs = [e.stub for e in chapter.exercises if e in grader.selection.exercises]
        provided = [n for n in ast.parse(chapter.header).body if isinstance(n, ast.ClassDef)]
        namespace = load_reference(grader.course.get_reference_path(chapter.id))
        for tree in (*provided, *map(ast.parse, stubs)):
            name = next(get_bound_names(tree))
            for docstring in list_docstrings(tree):
                if failure := _run_examples(ast.literal_eval(docstring.value), dict(namespace)):
                    yield f"{name}: {failure}"


def _run_examples(docstring: str, namespace: dict[str, Any]) -> str:
    """Return the first failure of the `>>>` examples in `docstring`, or ""."""
    examples = doctest.DocTestParser().get_doctest(docstring, namespace, "docstring", None, 0)
    report: list[str] = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    if not runner.run(examples, out=report.append).failed:
        return ""
    return " ".join(report[0].partition("Failed example:")[2].split())
