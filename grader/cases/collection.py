"""Collect the cases with pytest once, to run them any number of times.

This is the only module that uses pytest's private API; pyproject.toml caps pytest's version for it.
"""

import inspect
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import ConftestImportFailure, _prepareconfig
from _pytest.runner import runtestprotocol

from grader.cases.declarations import bind_variables, find_variables
from grader.cases.patches import install_patch_guards
from grader.cases.plugin import COPY_MARKER, MARKER, FixturePlugin, get_case_id
from grader.cases.proxies import install_proxies
from grader.course.config import Course
from grader.course.names import Selection
from grader.errors import InternalError, suggest_names

_DISABLED_PLUGINS = """
    terminal terminalprogress cacheprovider stepwise faulthandler unraisableexception
    threadexception doctest junitxml pastebin debugging
"""
_PROTOCOL_MARKERS = {"skip", "skipif", "xfail", "filterwarnings", "usefixtures"}


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    exercise: str
    title: str
    hidden: bool
    run: Callable[[], Any]  # raises if the case fails
    is_direct: bool  # called without pytest's protocol, so no fixture affects it
    copies_arguments: bool  # it does not see what a solution changes in place
    weight: float = 1
    homework: str | tuple[str, ...] = ()
    edge: str | None = None
    open_ended: bool = False  # scores a quality, so it has no expected answer and no faulty line


@contextmanager
def collect_cases(course: Course, selection: Selection, hidden: bool) -> Iterator[list[Case]]:
    """Yield the selected cases, and keep the pytest session open for their fixtures."""
    install_proxies(course)
    directories = ["public", "hidden"] if hidden else ["public"]
    excluded = {f"test_{c.id}.py" for c in course.chapters if c.id not in selection.chapters}
    paths = []
    for directory in directories:
        test_files = sorted((course.root / "tests" / directory).rglob("test_*.py"))
        paths += [path for path in test_files if path.name not in excluded]
    if not paths:
        yield []
        return
    collector = _Collector(course)
    with _open_session(course.root, paths, collector) as session:
        if collector.collection_errors:
            raise InternalError(collector.collection_errors[0]) from collector.collection_cause
        install_patch_guards(paths)
        selected = {exercise.name for exercise in selection.exercises}
        cases = [case for item in session.items for case in collector.build_cases(item)]
        session.config.option.tbstyle = "no"  # formatting a traceback takes longer than a case
        yield [case for case in cases if case.exercise in selected]


@contextmanager
def _open_session(root: Path, paths: list[Path], plugin: object) -> Iterator[pytest.Session]:
    options = ["-c", os.devnull, f"--rootdir={root}", f"--confcutdir={root}", "-s"]
    options += ["--import-mode=importlib", *(f"-pno:{name}" for name in _DISABLED_PLUGINS.split())]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        patch.delenv("PYTEST_ADDOPTS", raising=False)
        patch.delenv("PYTEST_PLUGINS", raising=False)
        try:
            config = _prepareconfig([*options, *map(str, paths)], [plugin])
        except (ConftestImportFailure, pytest.UsageError) as error:
            raise InternalError(f"pytest cannot collect the cases: {error}") from None
    session = pytest.Session.from_config(config)
    try:
        config._do_configure()
        config.hook.pytest_sessionstart(session=session)
        config.hook.pytest_collection(session=session)
        yield session
    finally:
        config.hook.pytest_sessionfinish(session=session, exitstatus=0)
        config._ensure_unconfigure()


class _Collector(FixturePlugin):
    """A pytest plugin that converts collected items to cases."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.exercise_names = {exercise.name for exercise in course.exercises}
        self.collection_errors: list[str] = []
        self.collection_cause: InternalError | None = None  # the first error, without traceback
        self._exceptions: list[BaseException] = []

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in (MARKER, COPY_MARKER):
            config.addinivalue_line("markers", marker)
        # unittest cases read these options; their plugin is disabled as it replaces breakpoint().
        config.option.trace = config.option.usepdb = False

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.collection_errors.append(f"Cannot collect {report.nodeid}:\n{report.longreprtext}")

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo and not self.collection_cause:
            error = call.excinfo.value.__cause__ or call.excinfo.value  # pytest wraps ImportError
            summary = f"Cannot collect {node.nodeid}: {type(error).__name__}: {error}"
            self.collection_cause = InternalError(summary)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Iterator[Any]:
        report = yield
        if call.excinfo:
            self._exceptions.append(call.excinfo.value)
        return report

    def build_cases(self, item: pytest.Item) -> list[Case]:
        """Return a case for each exercise that the marker of `item` names."""
        case_id = get_case_id(item, self.course.root)
        marker = item.get_closest_marker("exercise")
        names = [str(name) for name in marker.args] if marker else []
        unknown = [name for name in names if name not in self.exercise_names]
        if marker is None or not names or unknown:
            hint = suggest_names("".join(unknown[:1]), self.exercise_names)
            raise InternalError(
                f"{case_id} needs @pytest.mark.exercise with an exercise's name.{hint}"
            )
        function = getattr(item, "obj", None)
        words = getattr(item, "originalname", item.name).removeprefix("test_").replace("_", " ")
        title = (inspect.getdoc(function) or words.capitalize()).splitlines()[0]
        hidden = case_id.startswith("tests/hidden/")
        # A parameter id distinguishes cases with one title, but could reveal a hidden case's data.
        if not hidden and (label := re.search(r"\[([A-Za-z][A-Za-z ]+)\]$", item.name)):
            title = f"{title} ({label[1]})"
        is_direct = _needs_only_parameters(item)
        run: Callable[[], Any] = partial(self._run_protocol, item)
        if function and is_direct:
            run = partial(function, **getattr(getattr(item, "callspec", None), "params", {}))
        if variables := find_variables(function):
            run = partial(_run_with_variables, run, variables)
        options = is_direct, bool(item.get_closest_marker("copy_arguments"))
        try:
            return [Case(case_id, n, title, hidden, run, *options, **marker.kwargs) for n in names]
        except TypeError as error:
            raise InternalError(f"{case_id}: the marker is {MARKER.partition(':')[0]}.") from error

    def _run_protocol(self, item: pytest.Item) -> None:
        self._exceptions.clear()
        reports = runtestprotocol(item, log=False)
        if any(report.skipped or hasattr(report, "wasxfail") for report in reports):
            pytest.skip()
        if self._exceptions:  # a failed subtest is in none of the reports
            raise self._exceptions[0]
        if any(report.failed for report in reports):
            raise AssertionError(reports[-2].longreprtext)


def _run_with_variables(run: Callable[[], Any], variables: list[Any]) -> None:
    with bind_variables(variables):
        run()


def _needs_only_parameters(item: pytest.Item) -> bool:
    if type(item) is not pytest.Function or item.cls or inspect.iscoroutinefunction(item.obj):
        return False
    parameters: set[str] = set()
    for marker in item.iter_markers():
        if marker.name in _PROTOCOL_MARKERS or marker.kwargs.get("indirect"):
            return False
        if marker.name == "parametrize":
            names = marker.args[0] if marker.args else marker.kwargs["argnames"]
            parameters.update(names.replace(",", " ").split() if isinstance(names, str) else names)
    return parameters == set(item.fixturenames)
