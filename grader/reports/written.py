"""Show students the written questions, which staff mark."""

from collections.abc import Collection

from grader.course.config import Course
from grader.course.translation import load_translator
from grader.files import write_atomic
from grader.i18n import tr
from grader.reports.html import get_environment
from grader.reports.summary import format_points


def report_written_questions(course: Course, names: Collection[str], is_listed: bool) -> list[str]:
    """Write the statements of `names` to a page, and return lines that point to it."""
    translate, path = load_translator().translate, course.root / "build/check/written.html"
    questions = {name: course.written[name] for name in names}
    template = get_environment().get_template("written.html")
    write_atomic(
        path, template.render(title=course.title, questions=questions, translate=translate)
    )
    lines = []
    if is_listed:
        width = max(map(len, names))
        for name, question in questions.items():
            points = tr("{points:>3} pt", points=format_points(question.points))
            lines.append(f"  {name:<{width}}  {points}  {translate(question.title)}")
    heading = tr(
        "Written questions ({count}), marked by staff: {page}", count=len(names), page=path
    )
    return [heading, *lines]
