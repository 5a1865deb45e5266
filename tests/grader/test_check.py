"""Student commands: check, list, watch, --debug, and the stubs."""

import os
import pty
import re
import subprocess
import sys
from itertools import takewhile

import pytest

from tests.grader import corpus
from tests.grader.conftest import read_exercises, replace_in_file
from tests.grader.corpus import FILE, RIGHT

N_MINUS_ONE = RIGHT.replace("np.var(x)", "np.var(x, ddof=1)")


def write_chapter(course, code):
    corpus.write_files(course / "exercises", {FILE: code})


def test_unmodified_stubs_are_todo(run_grader, course):
    run_grader("stubs", cwd=course)
    output = run_grader("check", cwd=course).stdout
    assert "3 to do" in output and "cover 1.25 of 5 points" in output and "\x1b" not in output
    assert {e["status"] for e in read_exercises(course / "build/check").values()} == {"todo"}
    assert "variance    2 pt  to do" in run_grader("list", cwd=course).stdout


def test_incorrect_answer_shows_values_hint_and_reproduction(run_grader, course):
    write_chapter(course, N_MINUS_ONE)
    output = run_grader("check", "1", cwd=course, status=1).stdout
    assert "variance is 7, expected 4.67" in output and "Hint: This is divided by N-1." in output
    assert f"Next: fix variance at exercises/{FILE}:4" in output
    pasted = re.search(r"paste this into .*:\n((?:\S.*\n)+)", output)[1]
    repeated = subprocess.run([sys.executable, "-c", pasted], cwd=course, capture_output=True)
    assert repeated.stdout == b"7.0\n"


def test_traceback_shows_only_student_frames_in_any_encoding(run_grader, course):
    write_chapter(
        course, "import numpy as np\ndef mean(X):\n    print('均值\\x1b[2J')\n    np.linalg.inv(X)"
    )
    for encoding in ("ascii", "cp936"):
        output = run_grader(
            "check", "mean", cwd=course, status=1, env={"PYTHONIOENCODING": encoding}
        ).stdout
        assert f"exercises/{FILE}:4: np.linalg.inv(X)" in output and "LinAlgError" in output
        assert "site-packages" not in output and "\x1b" not in output


def test_spawned_workers_give_the_same_scores(run_grader, course):
    write_chapter(
        course, N_MINUS_ONE.replace("return X.sum", "while len(X) == 3: pass\n    return X.sum")
    )
    corpus.write_files(
        course / "exercises", {"ch02_calls.py": "def twice(f, x):\n    return f(f(x))"}
    )
    scores = []
    for start_method in ("fork", "spawn"):
        run_grader("check", cwd=course, status=1, env={"GRADER_WORKER": start_method})
        scores.append((course / "build/check/scores.json").read_bytes())
    assert scores[0] == scores[1] and b'"timeout"' in scores[0] and b'"passed"' in scores[0]


def test_breakpoint_stops_only_with_debug(run_grader, course):
    write_chapter(course, RIGHT.replace("    return X.sum", "    breakpoint()\n    return X.sum"))
    assert "Pdb" not in run_grader("check", "mean", cwd=course).stdout
    output = run_grader("check", "mean", "--debug", cwd=course, input="p X.shape\nc\nc\n").stdout
    assert "(Pdb) (3, 2)" in output and "1 passed" in output


def test_watch_reruns_on_save(course):
    write_chapter(course, N_MINUS_ONE)
    command = [sys.executable, "-m", "grader", "watch", "01"]
    with subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE, text=True) as watch:
        try:
            verdicts = (line for line in watch.stdout if line.startswith("Score"))
            assert "1 to fix" in next(verdicts)
            write_chapter(
                course, "# moves every line\n" + N_MINUS_ONE.replace("X.sum", "2 * X.sum")
            )
            next(line for line in watch.stdout if line.startswith("Checked at"))
            output = "".join(takewhile(lambda line: "Checked at" not in line, watch.stdout))
            changed = output.partition("Changed by this save")[2]
            assert "mean[0] is" in changed and "Next: fix mean" in changed
            assert "variance" not in changed and "Hint: This is divided" not in output
            write_chapter(course, RIGHT)
            assert "2 passed" in next(verdicts)
        finally:
            watch.kill()


def test_refreshing_stubs_preserves_work(run_grader, course):
    run_grader("stubs", cwd=course)
    stub, reference = course / "exercises" / FILE, course / "reference" / FILE
    assert "X.sum" not in stub.read_text()
    replace_in_file(stub, '    """\n    raise NotImplementedError', '    """\n    return 1  # mine')
    run_grader("stubs", "--check", cwd=course)
    replace_in_file(reference, "Return the", "Compute the")
    with reference.open("a") as file:
        file.write('\n\n@exercise(points=1)\ndef extra() -> int:\n    """New."""\n    return 5\n')
    assert "stale" in run_grader("stubs", "--check", cwd=course, status=1).stdout
    run_grader("stubs", cwd=course)
    for kept in ("return 1  # mine", "Return the mean", "Compute the variance", "def extra"):
        assert kept in stub.read_text()


def test_help_imports_no_heavy_modules():
    command = [sys.executable, "-X", "importtime", "-m", "grader", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "argparse" in imports
    assert not any(name in imports for name in ("numpy", "pytest", "matplotlib", "msgspec"))


def test_second_check_redraws_only_changed_figures(run_grader, course):
    def run_check_with_import_profile(code):
        write_chapter(course, code)
        process = run_grader(
            "check", "mean", cwd=course, status=1, env={"PYTHONPROFILEIMPORTTIME": "1"}
        )
        return process.stderr, (course / "build/check/feedback.html").read_bytes()

    first = run_check_with_import_profile("def mean(X):\n    return X[0]")
    again = run_check_with_import_profile("def mean(X):\n    return X[0]")
    other = run_check_with_import_profile("def mean(X):\n    return X[1]")
    assert "matplotlib" not in again[0] and again[1] == first[1]
    assert "matplotlib" in other[0]


def test_many_failures_and_untouched_exercises_are_folded(run_grader, course):
    names = [f"add_{number}" for number in range(25)]
    reference = "from grader import exercise\n"
    cases = "import pytest\nfrom exercises import ch03_many\nfrom grader import expect\n"
    for name in names:
        reference += f'@exercise(points=1)\ndef {name}(x):\n    """Sum."""\n    return sum(x)\n'
        cases += f'@pytest.mark.exercise("{name}")\ndef test_{name}():\n    """Long input."""\n'
        cases += f"    expect.close(ch03_many.{name}(list(range(200))), 19900)\n"
    files = {"reference/ch03_many.py": reference, "tests/public/test_ch03_many.py": cases}
    bodies = ["return -1"] * 15 + ["raise NotImplementedError"] * 10
    files["exercises/ch03_many.py"] = "".join(
        f"def {name}(x):\n    {body}\n" for name, body in zip(names, bodies, strict=True)
    )
    corpus.write_files(course, files)
    output = run_grader("check", "03", cwd=course, status=1).stdout
    verdict = output.partition("Score")[0]
    assert verdict.count("is -1, expected 19900") == 15 and len(verdict.splitlines()) < 40
    assert re.search(r"to do +add_15, add_16, .* and \d more\n", verdict)
    assert "198, 199" not in output
    assert "198, 199" in run_grader("check", "add_3", cwd=course, status=1).stdout


@pytest.mark.parametrize("terminal_type, has_codes", [("xterm", True), ("dumb", False)])
def test_watch_sends_escape_codes_only_if_supported(course, terminal_type, has_codes):
    write_chapter(course, RIGHT)
    controller, terminal = pty.openpty()
    command = [sys.executable, "-m", "grader", "watch", "mean"]
    environment = os.environ | {"TERM": terminal_type}
    with subprocess.Popen(command, cwd=course, stdout=terminal, env=environment) as watch:
        os.close(terminal)
        try:
            output = b""
            while b"Checked at" not in output:
                output += os.read(controller, 4096)
        finally:
            watch.kill()
            os.close(controller)
    assert (b"\x1b" in output) == has_codes


def test_figures_are_drawn_under_a_kernels_backend(run_grader, course):
    write_chapter(course, "def mean(X):\n    return X[0]")
    environment = {"MPLBACKEND": "uninstalled_inline_backend"}
    run_grader("check", "mean", cwd=course, status=1, env=environment)
    assert "<img" in (course / "build/check/feedback.html").read_text("utf-8")
