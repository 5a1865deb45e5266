"""The next assignment that is due."""

from datetime import UTC, datetime

from grader.course.config import Course
from grader.course.names import select
from grader.grading.result import Result
from grader.i18n import N_, tr

_WEEKDAYS = (N_("Mon"), N_("Tue"), N_("Wed"), N_("Thu"), N_("Fri"), N_("Sat"), N_("Sun"))


def describe_next_deadline(course: Course, result: Result) -> str | None:
    """Describe the earliest future deadline, or else the first unfinished undated assignment."""
    now = datetime.now(UTC)
    upcoming = [(a.due, name) for name, a in course.assignments.items() if a.due and a.due > now]
    if upcoming:
        due = min(upcoming)[0]
        names = tr(" and ").join(name for time, name in upcoming if time == due)
        minutes = int((due - now).total_seconds() // 60)
        remaining = tr("{hours} h {minutes} min", hours=minutes // 60, minutes=minutes % 60)
        if minutes >= 48 * 60:
            remaining = tr("{count} days", count=minutes // (24 * 60))
        date = tr(
            "{weekday} {due:%Y-%m-%d} at {due:%H:%M} UTC{due:%z}",
            weekday=tr(_WEEKDAYS[due.weekday()]),
            due=due,
        )
        return tr(
            "Due next: {names}, on {date}, in {remaining}.",
            names=names,
            date=date,
            remaining=remaining,
        )
    unfinished = {exercise.id for exercise in result.exercises if exercise.status != "passed"}
    for name, assignment in course.assignments.items():
        selection = select(course, [name])
        required = [e.name for e in selection.exercises if e.name not in selection.optional]
        if not assignment.due and unfinished.intersection(required):
            return tr(
                "Due next: {name} (no date is set): {names}.", name=name, names=", ".join(required)
            )
    return None
