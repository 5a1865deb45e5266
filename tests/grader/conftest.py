"""The grader's tests use real commands on a tiny course: mean and variance (ch01), twice (ch02)."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.grader import corpus
from tests.grader.fork_server import TIMEOUT_SECONDS, ForkServer

TINY = Path(__file__).parent / "tiny"
# Imports take half of the time of these commands on the tiny course.
FORKED_COMMANDS = {"batch", "dispute", "grade", "handout", "marks", "markers", "total", "verify"}
FORKED_COMMANDS |= {"check", "gradescope", "notebook", "pack", "stubs", "translate"}
collect_ignore = ["tiny", "other_course", "object_course", "class_course"]


def pytest_configure(config):
    # These select or forbid a seed. A test that needs one sets it.
    for name in ("GRADER_SEED", "GITHUB_ACTIONS", "GITLAB_CI"):
        os.environ.pop(name, None)
    os.environ["XDG_STATE_HOME"] = state_directory = tempfile.mkdtemp(prefix="state-")
    os.environ["XDG_CACHE_HOME"] = os.path.join(state_directory, "cache")
    config.add_cleanup(lambda: shutil.rmtree(state_directory))
    config.addinivalue_line("markers", "root: needs root; deselected for any other user")
    config.addinivalue_line("markers", "torch: needs torch; deselected unless it is installed")


def pytest_collection_modifyitems(config, items):
    """Deselect the tests that need root or torch, if it is missing. CI has a job with root."""
    for marker, is_available in (("root", os.geteuid() == 0), ("torch", find_spec("torch"))):
        if not is_available:
            deselected = [item for item in items if item.get_closest_marker(marker)]
            config.hook.pytest_deselected(items=deselected)
            items[:] = [item for item in items if item not in deselected]


def pytest_sessionfinish(session):
    """With CI set, a skipped test fails the run: it would hide a missing tool or sandbox."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if not os.environ.get("CI") or reporter is None or not reporter.stats.get("skipped"):
        return
    for report in reporter.stats["skipped"]:
        reporter.write_line(f"\nERROR: {report.nodeid} was skipped, and CI is set", red=True)
    if session.exitstatus == pytest.ExitCode.OK:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def run_grader():
    """`run_grader("grade", path, ...)` runs the command and asserts its exit `status`.

    With `env`, or an option of `subprocess.run`, the command always gets a new interpreter.
    """
    server = ForkServer()

    def run_command(*args, cwd=TINY, status=0, env=None, **options):
        arguments = list(map(str, args))
        if FORKED_COMMANDS.intersection(arguments[:1]) and not env and not options:
            process = server.run_command(arguments, cwd)
        else:
            process = subprocess.run(
                [sys.executable, "-P", "-m", "grader", *arguments],
                cwd=cwd,
                env=os.environ | (env or {}),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TIMEOUT_SECONDS,
                **options,
            )
        assert status is None or process.returncode == status, process.stdout + process.stderr
        return process

    yield run_command
    server.close()


@pytest.fixture(name="course")
def copy_tiny_course(tmp_path):
    """Return the path of a copy of the tiny course that a test may change."""
    return shutil.copytree(TINY, tmp_path / "course", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture(name="browser", scope="session")
def launch_browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--no-sandbox"])


@pytest.fixture
def grade_submission(run_grader, tmp_path):
    """`grade_submission(source)` grades into tmp_path/out and returns the exercises by ID.

    `source` is the text of ch01_basics.py, or a mapping of file names to contents.
    """

    def grade_source(source, *arguments, **options):
        files = source if isinstance(source, dict) else {corpus.FILE: source}
        submission = corpus.write_files(tmp_path / "2023001", files)
        run_grader("grade", submission, "--out", tmp_path / "out", *arguments, **options)
        return read_exercises(tmp_path / "out")

    return grade_source


def read_exercises(output_directory):
    chapters = json.loads((output_directory / "scores.json").read_bytes())["chapters"]
    return {exercise["id"]: exercise for chapter in chapters for exercise in chapter["exercises"]}


def replace_in_file(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
