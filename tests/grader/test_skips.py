"""The hooks of conftest.py that keep a skipped test from passing in CI."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """import pytest
def test_passes():
    assert True
@pytest.mark.root
def test_needs_root():
    assert False
"""
SKIPPED_TEST = "def test_skips():\n    pytest.skip()\n"
UNPRIVILEGED_CONFTEST = "import os\nos.geteuid = lambda: 1000\n"


@pytest.mark.parametrize(
    "ci, extra_test, expected_status", [("1", "", 0), ("", SKIPPED_TEST, 0), ("1", SKIPPED_TEST, 1)]
)
def test_skip_fails_run_only_in_ci(tmp_path, ci, extra_test, expected_status):
    (tmp_path / "test_sample.py").write_text(TESTS + extra_test)
    (tmp_path / "conftest.py").write_text(UNPRIVILEGED_CONFTEST)
    variables = {
        "CI": ci,
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    process = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.grader.conftest"],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert process.returncode == expected_status, process.stdout + process.stderr
    assert "1 passed" in process.stdout and "1 deselected" in process.stdout
    assert ("test_skips was skipped" in process.stdout) == (expected_status == 1)
