"""The job that runs a student's code. It has no token and calls no API."""

import io
import os
from collections.abc import Callable
from contextlib import redirect_stderr
from pathlib import Path

import msgspec

from grader.ci import actions
from grader.ci.junit import encode_junit_xml
from grader.files import write_atomic
from grader.grading.result import Result
from grader.i18n import tr
from grader.reports.scores import decode_scores
from grader.reports.translation import translate_result

_ARTIFACTS_URL = "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}#artifacts"


def run_ci_check(root: Path, run_check: Callable[[], int]) -> int:
    """Call `run_check`, then write junit.xml, the job summary and annotations."""
    output_directory = root / "build" / "check"
    for name in ("result.json", "scores.json", "feedback.html", "junit.xml"):
        (output_directory / name).unlink(missing_ok=True)  # a committed report would be stale
    with actions.suspend_workflow_commands(), redirect_stderr(io.StringIO()) as errors:
        exit_code = run_check()
        print(errors.getvalue(), end="")
    scores_file = output_directory / "scores.json"
    if not scores_file.exists():
        actions.report_problem(tr("The check did not finish"), errors.getvalue().strip()[-1000:])
        return exit_code
    result = msgspec.json.decode((output_directory / "result.json").read_bytes(), type=Result)
    result = translate_result(result)
    write_atomic(output_directory / "junit.xml", encode_junit_xml(result))
    if os.environ.get("GITHUB_ACTIONS"):
        actions.print_annotations(result)
        scores = decode_scores(scores_file.read_bytes())
        actions.append_feedback(scores, "", _ARTIFACTS_URL.format_map(os.environ))
    return exit_code
