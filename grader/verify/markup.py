"""Check the step hints, and the formulas in statements and hints, in every language."""

from collections.abc import Iterator

from grader.catalogs import COURSE_DOMAIN, list_languages
from grader.course.hints import read_hints
from grader.course.notes import read_notes_index
from grader.course.translation import find_docstrings, load_translator
from grader.errors import InputError
from grader.grading.grader import Grader
from grader.reports.statement import find_formula_errors


def check_markup(grader: Grader) -> Iterator[str]:
    course = grader.course
    translators = [
        load_translator(COURSE_DOMAIN, course.root, n) for n in list_languages(course.root)
    ]
    for name, question in course.written.items():
        statements = {translator.translate(question.statement) for translator in translators}
        for text in sorted({question.statement, question.answer, *statements}):
            yield from (f"{name}: {error}" for error in find_formula_errors(text))
    try:
        read_notes_index(course)
    except InputError as error:
        yield str(error)
    for chapter in map(course.get_chapter, grader.selection.chapters):
        try:
            steps = read_hints(course, chapter.id)
        except InputError as error:
            steps = {}
            yield str(error)
        texts = [(chapter.id, prose) for _, prose, _ in find_docstrings(chapter.header)]
        for exercise in chapter.exercises:
            if exercise in grader.selection.exercises:
                name = exercise.name
                texts += [(name, prose) for _, prose, _ in find_docstrings(exercise.stub)]
                texts += [(f"a hint of {name}", step) for step in steps.get(name, [])]
        translated = []
        for language in list_languages(course.root):
            catalog = load_translator(chapter.id, course.root, language).translations
            translated += [(f"{n} ({language})", catalog[t]) for n, t in texts if t in catalog]
        for name, text in texts + translated:
            yield from (f"{name}: {error}" for error in find_formula_errors(text))
