"""Run the same cases under plain pytest, to cross-check the grader's own run loop."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.course.mistakes import apply_changes
from grader.errors import InternalError
from grader.grading.grader import Grader
from grader.grading.result import ExerciseResult
from grader.verify.mistakes import list_mistakes
from grader.verify.solutions import (
    build_submission,
    grade_exercises,
    grade_references,
    read_references,
)

_REPORT_DETAILS = ("collectors", "log", "traceback", "streams", "warnings", "keywords")


class PlainPytestCheck:
    """Starts pytest at once, so that it runs during the other checks. `stack` stops it."""

    def __init__(self, grader: Grader, stack: ExitStack) -> None:
        self._runs: dict[str, _PytestRun] = {}
        if results := grade_references(grader):
            references = read_references(grader)
            self._runs["the references"] = _PytestRun(grader, references, results, stack)
            mistakes = _inject_mistakes(grader, references)
            results = grade_exercises(grader, build_submission(mistakes))
            self._runs["known mistakes"] = _PytestRun(grader, mistakes, results, stack)

    def __call__(self, _: Grader) -> Iterator[str]:
        for name, run in self._runs.items():
            outcomes = run.wait_for_outcomes()
            for case_id, status in run.statuses.items():
                outcome = outcomes.get(case_id, "not run")
                if status != "timeout" and (status == "passed") != (outcome == "passed"):
                    yield f"{case_id}, on {name}: {status} here, but {outcome} under pytest"


def _inject_mistakes(grader: Grader, references: dict[str, str]) -> dict[str, str]:
    """Return the references with one known mistake in each exercise."""
    sources, injected = dict(references), set()
    for exercise, mistake in list_mistakes(grader):
        with suppress(InternalError, SyntaxError):  # another check reports it
            changed = apply_changes(mistake, references[exercise.chapter])
            if exercise not in injected and list(changed) == [exercise.name]:
                compile(changed[exercise.name], mistake.location, "exec")
                sources[exercise.chapter] += f"\n\n{changed[exercise.name]}"
                injected.add(exercise)
    return sources


class _PytestRun:
    def __init__(
        self,
        grader: Grader,
        sources: dict[str, str],
        results: list[ExerciseResult],
        stack: ExitStack,
    ) -> None:
        """`results` are the grader's own for `sources`."""
        self.statuses = {case.id: case.status for result in results for case in result.cases}
        root, directory = grader.course.root, Path(stack.enter_context(TemporaryDirectory()))
        self._report, self._log = directory / "report.json", directory / "pytest.log"
        submission = directory / "submission"
        submission.mkdir()
        for chapter, text in sources.items():
            (submission / f"{chapter}.py").write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "pytest", "-c", os.devnull, f"--rootdir={root}"]
        command += ["-pgrader.cases.plugin", "-ppytest_jsonreport.plugin", "-pno:cacheprovider"]
        command += ["--json-report-omit", *_REPORT_DETAILS, f"--json-report-file={self._report}"]
        command += ["--json-report", f"--submission={submission}", f"--confcutdir={root}"]
        command += ["--tb=no", "--no-summary", "--no-header", "-s"]
        # Plain pytest has no time limit.
        command += [f"--deselect={c}" for c, status in self.statuses.items() if status == "timeout"]
        command += sorted({case.id.partition("::")[0] for case in grader.cases})
        # The user's options could deselect cases, or change how outcomes are named.
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                command, cwd=root, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        stack.enter_context(self._process)
        stack.callback(self._process.kill)

    def wait_for_outcomes(self) -> dict[str, str]:
        self._process.wait()
        if not self._report.exists():
            log = self._log.read_text(errors="replace")
            raise InternalError(f"Plain pytest did not run:\n{log}")
        tests = json.loads(self._report.read_bytes())["tests"]
        return {test["nodeid"]: test["outcome"] for test in tests}
