"""Grade every sample of corpus.py under each sandbox backend."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

import grader
from tests.grader import corpus
from tests.grader.conftest import TINY

NOBODY_UID = 65534


def find_unprivileged_python(directory):
    """Return (python, environment, subprocess options) for running the grader as nobody."""
    shutil.copytree(Path(grader.__file__).parent, directory / "lib" / "grader")
    environment = {"PYTHONPATH": f"{directory / 'lib'}:{sysconfig.get_path('purelib')}"}
    process_options = {
        "user": NOBODY_UID,
        "group": NOBODY_UID,
        "extra_groups": [],
        "cwd": directory,
    }
    for python in (sys.executable, f"/usr/bin/python3.{sys.version_info.minor}"):
        try:
            subprocess.run(
                [python, "-c", "import numpy"], env=environment, check=True, **process_options
            )
        except (OSError, subprocess.CalledProcessError):
            continue
        return python, environment | {"HOME": str(directory)}, process_options
    return pytest.skip("no Python here that an unprivileged user can run")


@pytest.mark.parametrize(
    "confinement, unprivileged",
    [
        ("landlock", False),
        pytest.param("landlock", True, marks=pytest.mark.root),
        pytest.param("user", False, marks=pytest.mark.root),
    ],
)
def test_each_sample_gets_expected_status(confinement, unprivileged):
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as server:
        directory = Path(name)
        course = shutil.copytree(TINY, directory / "course")
        outside_file = directory / "target.txt"
        outside_file.write_text("untouched")
        samples = corpus.FAULTS | corpus.TOLERATED_CODE | corpus.FILE_VARIANTS
        samples |= corpus.make_guard_samples(course, outside_file, server.getsockname()[1])
        for student, sample in samples.items():
            corpus.write_files(directory / "class" / student, sample.files)
        python, environment, process_options = sys.executable, dict(os.environ), {"cwd": directory}
        if unprivileged:
            for path in (directory, outside_file):
                os.chown(path, NOBODY_UID, NOBODY_UID)
            python, environment, process_options = find_unprivileged_python(directory)
        environment |= {"GRADER_CONFINEMENT": confinement, "GRADER_TEST_TOKEN": "1"}
        command = "-m grader batch class --out out --only 01 --course course --scores-only"
        process = subprocess.run(
            [python, *command.split()],
            env=environment,
            capture_output=True,
            text=True,
            **process_options,
        )
        if "this kernel has no Landlock" in process.stderr:
            pytest.skip("this kernel has no Landlock")  # fails the run if CI is set
        assert process.returncode == 0, process.stdout + process.stderr

        mismatches = {}
        for student, sample in samples.items():
            scores = json.loads((directory / "out/students" / student / "scores.json").read_text())
            mean, variance = scores["chapters"][0]["exercises"]
            message = mean["cases"][0]["message"] or ""
            statuses = {case["status"] for case in mean["cases"]}
            if (
                statuses != {sample.status}
                or variance["status"] != "passed"
                or not all(part in message for part in sample.message_parts)
                or (sample.status == "passed" and mean["diagnosis"])
            ):
                mismatches[student] = statuses, message, variance["status"]
        assert mismatches == {}
        assert outside_file.read_text() == "untouched"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
