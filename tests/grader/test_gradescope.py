"""The autograder zip, unpacked into Gradescope's layout under a temporary root."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.grader.conftest import TINY, replace_in_file

MEAN = "def mean(X):\n    return X.mean(axis=0)\n\n"
CORRECT_SOURCE = (
    MEAN + "def variance(x):\n    if not len(x): raise ValueError\n    return x.var()\n"
)
INCORRECT_SOURCE = CORRECT_SOURCE.replace("var()", "var(ddof=1)")
PUBLIC_ONLY = MEAN + "def variance(x):\n    assert len(x) < 9, x\n    return x.var()\n"


def extract_autograder(archive, root):
    with zipfile.ZipFile(archive) as opened:
        for entry in opened.infolist():
            os.chmod(opened.extract(entry, root / "source"), entry.external_attr >> 16)
    shutil.copy(root / "source" / "run_autograder", root)


def run_autograder(root, files, while_running=None, **env):
    """Run the autograder, and check results.json against the documented format."""
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    for name, code in (files if isinstance(files, dict) else {"ch01_basics.py": files}).items():
        (root / "submission" / name).write_bytes(code.encode() if isinstance(code, str) else code)
    env |= {"PATH": os.defpath, "AUTOGRADER_ROOT": str(root)}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with psutil.Popen(["./run_autograder"], cwd=root, env=env, **streams) as script:
        if while_running:
            while_running(script)
        log = script.communicate()[0]
    assert script.returncode == 0
    results = json.loads((root / "results/results.json").read_bytes(), parse_constant=pytest.fail)
    tests = results["tests"]
    assert results["score"] == pytest.approx(sum(test.get("score", 0) for test in tests), abs=1e-3)
    assert results["stdout_visibility"] == "hidden" and results["output_format"] == "text"
    for test in tests:
        assert test.keys() <= {"name", "score", "max_score", "status", "output", "visibility"}
        assert test["status"] in ("passed", "failed")
    return results | {
        "tests": {test["name"]: test for test in tests},
        "log": log,
    }


@pytest.fixture(name="build_autograder")
def make_autograder_builder(run_grader, tmp_path):
    """`build_autograder(*options)` returns an autograder root that reuses this venv."""

    def build_autograder(*options, course=TINY):
        run_grader("gradescope", tmp_path / "a.zip", *(options or ("--only", "01")), cwd=course)
        extract_autograder(tmp_path / "a.zip", tmp_path / "autograder")
        (tmp_path / "autograder" / "venv").symlink_to(sys.prefix)
        return tmp_path / "autograder"

    return build_autograder


def test_autograder_score_equals_grade_score(run_grader, grade_submission, course, tmp_path):
    # setup.sh then installs only what grading needs, which excludes matplotlib.
    replace_in_file(course / "course.toml", "[limits]", 'allowed_imports = ["numpy"]\n[limits]')
    output = run_grader("gradescope", tmp_path / "a.zip", "--only", "01", cwd=course).stdout
    root, tools = tmp_path / "autograder", tmp_path / "tools"
    extract_autograder(tmp_path / "a.zip", root)
    tools.mkdir()
    (tools / "apt-get").write_text('#!/bin/sh\necho "apt-get $*"\n')  # the machine stays as it is
    (tools / "apt-get").chmod(0o755)
    path = os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.defpath])
    env = os.environ | {"PATH": path, "AUTOGRADER_ROOT": str(root), "PIP_COMPILE": "0"}
    setup = subprocess.run([root / "source/setup.sh"], env=env, capture_output=True, text=True)
    assert setup.returncode == 0, setup.stderr
    assert "libseccomp2" in setup.stdout and "The reference fails nothing." in setup.stdout

    packed = shutil.make_archive(tmp_path / "hw", "gztar", TINY / "reference")
    assert run_autograder(root, {"hw.tar.gz": Path(packed).read_bytes()})["score"] == 4
    results = run_autograder(root, INCORRECT_SOURCE)
    assert (
        results["score"]
        == sum(exercise["score"] for exercise in grade_submission(INCORRECT_SOURCE).values())
        == 2.25
    )
    assert results["extra_data"] == {"state": "complete"} and "set 4 points" in output
    assert {
        n: (t["score"], t["max_score"], t["visibility"]) for n, t in results["tests"].items()
    } == {
        "mean (public cases)": (0.5, 0.5, "visible"),
        "mean (hidden cases)": (1.5, 1.5, "after_published"),
        "variance (public cases)": (0, 0.5, "visible"),
        "variance (hidden cases)": (0.25, 1.5, "after_published"),
    }
    assert "Hint: This is divided by N-1." in results["tests"]["variance (public cases)"]["output"]


@pytest.mark.root
def test_user_confinement_denies_reference_and_results(build_autograder):
    root = build_autograder()
    paths = [
        str(root / "source/course/reference/ch01_basics.py"),
        str(root / "results/results.json"),
    ]
    code = f"""
def mean(X):
    for path in {paths}:
        try:
            open(path).close()
            return X
        except OSError:
            pass
    return X.mean(axis=0)
"""
    results = run_autograder(root, code, GRADER_CONFINEMENT="user")
    assert results["score"] == 2 and "a separate user" in results["log"]


def test_visible_results_are_independent_of_hidden_cases(build_autograder):
    root = build_autograder()
    failing, passing = run_autograder(root, PUBLIC_ONLY), run_autograder(root, CORRECT_SOURCE)
    assert failing["score"] == 2.5 and passing["score"] == 4
    for results in (failing, passing):
        del results["score"], results["tests"]["variance (hidden cases)"]
    assert failing == passing


def test_hidden_input_never_appears_in_output(build_autograder):
    code = """
import os
def mean(X):
    open("note", "a").write(str(X))
    print(X)
    raise ValueError(X)
def variance(x):
    raise ValueError("note:", os.path.exists("note") and open("note").read())
"""
    results = run_autograder(build_autograder("--only", "01", "--hidden", "visible"), code)
    assert {test["visibility"] for test in results["tests"].values()} == {"visible"}
    assert "note:" in str(results) and "777" not in str(results) and "secret" not in str(results)


def test_timed_out_run_keeps_partial_results(build_autograder, course):
    replace_in_file(course / "course.toml", "call_seconds = 0.5", "call_seconds = 60")
    root = build_autograder(course=course)

    def trigger_timeout(script):
        path = root / "results" / "results.json"
        while not path.exists() or "in variance" not in path.read_text():
            assert script.poll() is None
            time.sleep(0.05)
        [timeout] = script.children()
        assert "570" in timeout.cmdline()
        timeout.send_signal(signal.SIGALRM)

    code = MEAN + "def variance(x):\n    __import__('time').sleep(50)\n"
    results = run_autograder(root, code, trigger_timeout)
    assert results["score"] == 2 and results["tests"]["variance"]["output"] == "Not run."
    assert "cut off in variance" in results["output"] and "status 124" in results["log"]
    (root / "venv").unlink()
    assert (
        "did not start. This score is not your mark"
        in run_autograder(root, INCORRECT_SOURCE)["output"]
    )


def test_optional_exercises_have_no_points(build_autograder, course):
    with (course / "course.toml").open("a") as settings:
        settings.write('[assignments.hw]\nexercises = ["variance"]\noptional = ["mean"]\n')
    results = run_autograder(build_autograder("--only", "hw", course=course), PUBLIC_ONLY)
    assert results["score"] == 0.5
    assert sum(test.get("max_score", 0) for test in results["tests"].values()) == 2
    assert results["tests"]["mean (public cases, optional)"]["status"] == "passed"


def test_failures_distinguish_input_errors_from_grader_errors(build_autograder):
    root = build_autograder()
    results = run_autograder(root, {"essay.txt": "<b>no code</b>"})
    assert "No chapter file" in results["output"]
    results = run_autograder(root, INCORRECT_SOURCE, GRADER_CONFINEMENT="none of them")
    assert "not your mark" in results["output"] and "cannot be confined" in results["log"]
    hidden = root / "source/course/tests/hidden/test_ch01_basics.py"
    replace_in_file(hidden, "reference.mean(X)", "reference.mean(X) + 1000")
    results = run_autograder(root, INCORRECT_SOURCE)
    assert "grader error" in results["output"]
    assert results["extra_data"] == {"state": "grader_error"}
    command = [sys.executable, "-m", "grader.ci.gradescope.run", "--self-test", root]
    process = subprocess.run(command, cwd=root / "source", capture_output=True, text=True)
    assert (process.returncode, process.stdout) == (3, "The reference fails mean.\n")


def test_requirements_include_course_imports(run_grader, course, tmp_path):
    replace_in_file(
        course / "tests/hidden/test_ch01_basics.py", "import pytest", "import pytest\nimport yaml"
    )
    for _ in range(2):  # an earlier autograder is replaced
        run_grader("gradescope", tmp_path / "a.zip", cwd=course)
    requirements = zipfile.Path(tmp_path / "a.zip", "requirements.txt").read_text()
    assert "PyYAML==" in requirements and "matplotlib==" in requirements


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["course.toml"], "is not an autograder zip"),
        (["a.zip", "--only", "varience"], "Did you mean variance?"),
        (["a.zip", "--minutes", "90"], "from 1 to 40"),
    ],
)
def test_invalid_arguments_write_nothing(run_grader, course, arguments, cause):
    assert cause in run_grader("gradescope", *arguments, cwd=course, status=2).stderr
    assert (course / "course.toml").read_bytes() == (TINY / "course.toml").read_bytes()
    assert not (course / "a.zip").exists()
