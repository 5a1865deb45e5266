"""The pytest plugin that lets plain `pytest` run a course's cases. Inactive outside a course."""

import json
import subprocess
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from grader.errors import InputError
from grader.messages import build_message

if TYPE_CHECKING:
    from grader.cases.local import SubmissionConnection
    from grader.course.config import Course
    from grader.submission.model import Submission

MARKER = (
    "exercise(*names, weight=1, homework=(), edge=None, open_ended=False): "
    "the exercises that a case scores"
)
COPY_MARKER = "copy_arguments: a solution that changes an argument in place changes only a copy"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--submission", type=Path, metavar="DIR", help="instead of exercises/")


def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    directories = (early_config.rootpath, *early_config.rootpath.parents)
    root = next((path for path in directories if (path / "course.toml").is_file()), None)
    if root is None or not (root / "tests" / "public").is_dir():
        return
    from grader.cases.proxies import install_proxies
    from grader.course.config import load_course

    try:
        course = load_course(root)
    except InputError as error:
        raise pytest.UsageError(str(error)) from None
    install_proxies(course)
    args.append("--import-mode=importlib")  # public and hidden files share names
    for marker in (MARKER, COPY_MARKER):
        early_config.addinivalue_line("markers", marker)
    early_config.pluginmanager.register(_CoursePlugin(course))


def get_case_id(item: pytest.Item, root: Path) -> str:
    """Return the node id relative to the course's `root`, wherever pytest was started."""
    return f"{_get_relative_path(item.path, root)}::{item.nodeid.partition('::')[2]}"


@cache
def _get_relative_path(path: Path, root: Path) -> str:
    return path.resolve().relative_to(root).as_posix()


class FixturePlugin:
    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Iterator[Any]:
        """Record an abort as pytest does an Exception, or every later use of the fixture fails."""
        try:
            return (yield)
        except BaseException as error:
            failure = error, error.__traceback__
            fixturedef.cached_result = None, fixturedef.cache_key(request), failure
            raise


class _CoursePlugin(FixturePlugin):
    def __init__(self, course: "Course") -> None:
        self.course = course
        self._connection: SubmissionConnection | None = None
        self._exercise_args: tuple[Any, ...] = ()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        from grader.cases.patches import install_patch_guards

        cases = [item for item in session.items if item.get_closest_marker("exercise")]
        if cases:
            install_patch_guards({item.path for item in cases})

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[Any]:
        from grader.cases import context
        from grader.cases.executor import Executor
        from grader.worker.determinism import seed_generators

        if marker := item.get_closest_marker("exercise"):
            connection = self._connection or self._connect(item.session)
            if marker.args != self._exercise_args:
                self._start_exercise(connection, marker)
            self._connection, self._exercise_args = connection, marker.args
            seed_generators()
            case_id = get_case_id(item, self.course.root)
            copies_arguments = bool(item.get_closest_marker("copy_arguments"))
            executor = Executor(connection, self.course, copies_arguments)
            context.active = context.CaseContext(case_id, self.course.seed, executor)
        try:
            return (yield)
        finally:
            if context.active:
                context.active.executor.close()
            context.active = None

    def _start_exercise(self, connection: "SubmissionConnection", marker: pytest.Mark) -> None:
        name = marker.args[0] if marker.args else marker.kwargs.get("name")
        submission = connection.submission
        for exercise in self.course.exercises:
            if exercise.name == name:
                connection.start_exercise(exercise)
                if len(modules := submission.list_attempts(exercise)) > 1:
                    paths = {m: submission.files[m].path for m in modules if m in submission.files}
                    note = build_message(
                        "submission.tested_attempt",
                        name=name,
                        paths=", ".join(paths.values()),
                        path=paths.get(submission.get_module(exercise), exercise.chapter),
                    )
                    warnings.warn(str(note), stacklevel=1)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[Any]:
        from grader.cases.declarations import bind_variables, find_variables

        with bind_variables(find_variables(getattr(item, "obj", None))):
            return (yield)

    def _connect(self, session: pytest.Session) -> "SubmissionConnection":
        from grader.cases.local import SubmissionConnection
        from grader.submission.find import read_submission, read_workspace

        submission_path = session.config.getoption("submission")
        path = (submission_path or self.course.root).resolve()
        try:
            if submission_path:
                submission = read_submission(path, self.course)
            else:
                submission = read_workspace(self.course)
        except InputError as error:
            pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        submission = self._choose_attempts(submission, session, path if submission_path else "")
        return SubmissionConnection(submission, path if path.is_dir() else path.parent, self.course)

    def _choose_attempts(
        self, submission: "Submission", session: pytest.Session, path: Path | str
    ) -> "Submission":
        """Ask the grader which attempt it takes, for each tested exercise that has several."""
        markers = (item.get_closest_marker("exercise") for item in session.items)
        tested = {name for marker in markers if marker for name in marker.args}
        names = [
            exercise.name
            for exercise in self.course.exercises
            if exercise.name in tested and len(submission.list_attempts(exercise)) > 1
        ]
        if not names:
            return submission
        command = [sys.executable, "-m", "grader.grading.attempt_query", str(path), *names]
        process = subprocess.run(command, cwd=self.course.root, capture_output=True)
        if process.returncode:
            pytest.exit(process.stderr.decode(errors="replace"), pytest.ExitCode.INTERNAL_ERROR)
        return replace(submission, chosen=json.loads(process.stdout))
