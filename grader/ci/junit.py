"""JUnit XML reports for GitLab."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.ci.text import sanitize_excerpt
from grader.grading.result import ExerciseResult, Result
from grader.i18n import tr

_TAGS = {"todo": "skipped", "failed": "failure"}


def encode_junit_xml(result: Result) -> bytes:
    suites = Element("testsuites")
    for chapter in result.chapters:
        suite = SubElement(suites, "testsuite", name=chapter.id)
        for exercise in chapter.exercises:
            _add_cases(suite, exercise, chapter.id)
        suite.set("tests", str(len(suite)))
        for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    return tostring(suites, encoding="utf-8", xml_declaration=True)


def _add_cases(suite: Element, exercise: ExerciseResult, chapter: str) -> None:
    name_counts: Counter[str] = Counter()
    for case in exercise.cases:
        name = sanitize_excerpt(f"{exercise.id}: {case.title}", 200)
        name_counts[name] += 1  # GitLab keeps only the first of equal names
        if name_counts[name] > 1:
            name += f" ({name_counts[name]})"
        element = SubElement(suite, "testcase", classname=chapter, name=name)
        if exercise.line:
            element.set("file", sanitize_excerpt(exercise.line.path, 500))
        if case.status != "passed":
            hint = tr("Hint: {hint}", hint=exercise.diagnosis) + "\n" if exercise.diagnosis else ""
            outcome = SubElement(element, _TAGS.get(case.status, "error"))
            outcome.text = sanitize_excerpt(hint + str(case.message or ""), 4000)
