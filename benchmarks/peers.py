"""Run the same cases under four other graders. Each `prepare_*` returns a grading function."""

import json
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from grader import ONE_THREAD
from grader.course.config import Course
from grader.course.names import select
from grader.grading.session import open_grader
from grader.protocol.codec import decode_value

CHAPTER = "ch02_bayes"
PACKAGES = "gradescope-utils==0.5.0 pytest-json-report==1.5.0 otter-grader==7.0.0 nbgrader==0.9.6"
Failures = dict[str, set[str]]  # student ID -> exercises that did not pass


class Peers:
    def __init__(self, course: Course, environment: Path, directory: Path) -> None:
        self.directory, self.bin = directory, environment / "bin"
        directory.mkdir(parents=True)
        if not (self.bin / "nbgrader").exists():
            import numpy
            import pytest

            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
            pinned = [f"numpy=={numpy.__version__}", f"pytest=={pytest.__version__}", "ipykernel"]
            self._run_program("pip", "install", "--quiet", *PACKAGES.split(), *pinned)
        cases = _record_cases(course)
        self.cases_path = directory / "cases.pickle"
        self.cases_path.write_bytes(pickle.dumps(cases))
        shutil.copy(Path(__file__).with_name("peer_cases.py"), directory)
        self.exercises = [exercise for exercise, _ in cases]
        self._run_program("python", "-m", "compileall", "-q", ".")

    def _run_program(
        self, program: str, *args: object, path: Path | str = "", check: bool = True
    ) -> str:
        environment = os.environ | ONE_THREAD | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        environment["PYTHONPATH"] = os.pathsep.join(map(str, filter(None, [self.directory, path])))
        environment["PATH"] = f"{self.bin}{os.pathsep}{environment['PATH']}"
        command = [str(self.bin / program), *map(str, args)]
        process = subprocess.run(command, cwd=self.directory, env=environment, capture_output=True)
        if check and process.returncode:
            raise SystemExit(f"{command} failed:\n{process.stderr.decode()[-3000:]}")
        return process.stdout.decode()

    def _render_cases(self, template: str) -> str:
        return "".join(template.format(i=i, name=name) for i, name in enumerate(self.exercises))

    def prepare_gradescope(self, students: list[Path]) -> Callable[[], Failures]:
        (self.directory / "gradescope_cases.py").write_text(
            f"import unittest, {CHAPTER} as student\nfrom peer_cases import check_case\n"
            "from gradescope_utils.autograder_utils.decorators import weight\n"
            "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n"
            "class Cases(unittest.TestCase):\n"
            + self._render_cases(
                "    @weight(1)\n    def test_{i}(self):\n"
                "        '{name}'\n        check_case({i}, student.{name})\n"
            )
            + "JSONTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Cases))\n"
        )
        self._run_program("python", "-m", "compileall", "-q", "gradescope_cases.py")

        def find_failures(student: Path) -> set[str]:
            report = self._run_program("python", "-Bc", "import gradescope_cases", path=student)
            return {test["name"] for test in json.loads(report)["tests"] if not test["score"]}

        return lambda: {student.name: find_failures(student) for student in students}

    def prepare_pytest(self, students: list[Path]) -> Callable[[], Failures]:
        (self.directory / "test_cases.py").write_text(
            f"import {CHAPTER} as student\nfrom peer_cases import check_case\n"
            + self._render_cases("def test_{i}():\n    check_case({i}, student.{name})\n")
        )
        options = f"-c {os.devnull} -p pytest_jsonreport.plugin -p no:cacheprovider --json-report"

        def find_failures(student: Path) -> set[str]:
            command = [*options.split(), "--rootdir=.", "--tb=line", "-q", "test_cases.py"]
            self._run_program("pytest", *command, path=student, check=False)
            tests = json.loads((self.directory / ".report.json").read_text())["tests"]
            return {
                e for e, t in zip(self.exercises, tests, strict=True) if t["outcome"] != "passed"
            }

        return lambda: {student.name: find_failures(student) for student in students}

    def prepare_otter(self, students: list[Path]) -> Callable[[], Failures]:
        with zipfile.ZipFile(self.directory / "autograder.zip", "w") as autograder:
            autograder.writestr("otter_config.json", "{}")
            for name in set(self.exercises):
                header = "from otter.test_files import test_case\n"
                header += "from peer_cases import check_case\n"
                cases = [
                    f"@test_case(points=1)\ndef test_{i}({name}):\n    check_case({i}, {name})\n"
                    for i, exercise in enumerate(self.exercises)
                    if exercise == name
                ]
                header += f"OK_FORMAT = False\nname = {name!r}\n"
                autograder.writestr(f"tests/{name}.py", header + "".join(cases))
        script = (
            "import json, sys\nfrom otter.api import grade_submission\n"
            "results = [grade_submission(path, quiet=True).results for path in sys.argv[1:]]\n"
            "print(json.dumps([[n for n, t in r.items() if not t.passed_all] for r in results]))"
        )

        def grade_students() -> Failures:
            output = self._run_program(
                "python", "-c", script, *(s / f"{CHAPTER}.py" for s in students)
            )
            failures = json.loads(output.splitlines()[-1])
            return {s.name: set(names) for s, names in zip(students, failures, strict=True)}

        return grade_students

    def prepare_nbgrader(self, students: list[Path]) -> Callable[[], Failures]:
        self._write_notebook("source/hw", "### BEGIN SOLUTION\npass\n### END SOLUTION")
        for student in students:
            code = (student / f"{CHAPTER}.py").read_text(encoding="utf-8")
            self._write_notebook(f"submitted/{student.name}/hw", code)
        self._run_program(
            "nbgrader", "generate_assignment", "hw", "--CourseDirectory.course_id=bench"
        )

        def grade_students() -> Failures:
            self._run_program(
                "nbgrader", "autograde", "hw", "--force", "--CourseDirectory.course_id=bench"
            )
            query = """
                SELECT a.student_id, c.name FROM grade g JOIN base_cell c ON c.id = g.cell_id
                JOIN submitted_notebook n ON n.id = g.notebook_id
                JOIN submitted_assignment a ON a.id = n.assignment_id WHERE g.auto_score = 0"""
            with closing(sqlite3.connect(self.directory / "gradebook.db")) as database:
                rows = database.execute(query).fetchall()
            return {
                s.name: {cell.split("-")[0] for student_id, cell in rows if student_id == s.name}
                for s in students
            }

        return grade_students

    def _write_notebook(self, directory: str, solution: str) -> None:
        def build_cell(source: str, name: str, is_test: bool) -> dict[str, object]:
            metadata = {"grade": is_test, "solution": not is_test, "locked": is_test}
            metadata |= {"task": False, "grade_id": name, "schema_version": 3}
            if is_test:
                metadata["points"] = 1
            fields = {"cell_type": "code", "execution_count": None, "outputs": []}
            return fields | {"source": source, "metadata": {"nbgrader": metadata}}

        cells = [build_cell(solution, "solution", False)] + [
            build_cell(
                f"from peer_cases import check_case\ncheck_case({i}, {name})", f"{name}-{i}", True
            )
            for i, name in enumerate(self.exercises)
        ]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
        notebook = {"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}
        (self.directory / directory).mkdir(parents=True)
        (self.directory / directory / "work.ipynb").write_text(json.dumps(notebook))


class PlainPytest:
    """A copy of the course, in which pytest runs the real cases on one submission at a time."""

    def __init__(self, course: Course, directory: Path) -> None:
        self.directory = directory
        for name in ("reference", "exercises", "tests/public", "tests/hidden"):
            shutil.copytree(course.root / name, directory / name)
        for name in ("course.toml", "pyproject.toml"):
            shutil.copy(course.root / name, directory)

    def run_cases(self, chapters: tuple[str, ...], students: list[Path]) -> None:
        paths = [f"tests/{kind}/test_{c}.py" for kind in ("public", "hidden") for c in chapters]
        command = [sys.executable, "-m", "pytest", "-q", "--tb=no", *paths]
        for student in students:
            shutil.copytree(student, self.directory / "exercises", dirs_exist_ok=True)
            process = subprocess.run(
                command, cwd=self.directory, env=os.environ | ONE_THREAD, capture_output=True
            )
            if process.returncode > 1 or b" passed" not in process.stdout:
                raise SystemExit(f"{command} failed:\n{process.stdout.decode()[-3000:]}")


def _record_cases(course: Course) -> list[tuple[str, list[tuple[object, ...]]]]:
    """Return each case's exercise, and the reference's calls as (args, kwargs, answer)."""
    cases = []
    with open_grader(course, select(course, [CHAPTER]), confined=False) as grader:
        for case in grader.cases:
            calls = grader.references.get_run(case).calls
            cases.append((case.exercise, [(*decode_value(c.arguments), c.answer) for c in calls]))
    return cases
