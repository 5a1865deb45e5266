"""Print the attempts that grading would choose, as JSON, for the pytest plugin.

A pytest session cannot contain the grader's own, so the plugin runs this module as a program.
It runs in the course. Its arguments are the submission (empty for the workspace) and the exercises.
"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

from grader.course.config import load_course
from grader.course.names import Selection
from grader.grading.choice import choose_attempts
from grader.grading.session import open_grader
from grader.submission.find import read_submission, read_workspace


def query_attempts(submission_path: str, *names: str) -> dict[str, str]:
    course = load_course(Path.cwd())
    if submission_path:
        submission = read_submission(Path(submission_path), course)
    else:
        submission = read_workspace(course)
    selection = Selection(tuple(e for e in course.exercises if e.name in names))
    with open_grader(course, selection, hidden=False, confined=False) as grader:
        cases, create_executor = grader.cases_by_exercise, grader.create_executor
        return dict(choose_attempts(submission, selection.exercises, cases, create_executor).chosen)


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):  # a case may print
        chosen = query_attempts(*sys.argv[1:])
    print(json.dumps(chosen))
