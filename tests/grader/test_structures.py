"""A data structures course: fixtures, a custom exception, patches and provided definitions."""

import json
import re
import subprocess
import sys
from itertools import islice

import pytest

from grader.cases.executor import CallRecord
from grader.cases.outcomes import OperationLimitExceeded
from grader.course.config import load_course
from grader.release.merge import merge_chapter
from grader.verify.guesses import create_always_equal_class, create_constant_solution
from tests.grader.conftest import read_exercises, replace_in_file
from tests.grader.corpus import write_files

REFERENCE = '''"""Stacks."""

from grader import exercise

CAPACITY = 2


@exercise(points=1)
class FullError(ValueError):
    """Has the rejected `items`, sorted."""

    def __init__(self, items):
        super().__init__("full")
        self.items = sorted(items)


@exercise(points=2)
class Stack:
    """Last in, first out."""

    def __init__(self):
        self._items = []

    def push(self, item):
        """Add `item`."""
        self._items.append(item)

    def __iter__(self):
        return iter(self._items[::-1])


class DoubleFullError(FullError):
    pass


class BoundedStack(Stack):
    def push(self, item):
        if len(list(self)) == CAPACITY:
            raise DoubleFullError([item])
        super().push(item)


KINDS = {"plain": Stack, "bounded": BoundedStack}
'''
CASES = """import pytest
from exercises.stacks import KINDS, BoundedStack, FullError, Stack

@pytest.fixture
def stack():
    return Stack()

@pytest.mark.exercise("Stack")
@pytest.mark.parametrize("items", [[11, 25], [34, 27, 90]])
def test_order(stack, items):
    for item in items:
        stack.push(item)
    assert list(stack) == items[::-1]

@pytest.mark.exercise("Stack")
def test_bounded():
    stack = KINDS["bounded"]()
    assert isinstance(stack, BoundedStack) and list(Stack()) == []
    with pytest.raises(FullError, match="full") as raised:
        for item in (7, 8, 9):
            stack.push(item)
    assert raised.value.items == [9]
"""
ERROR_CASES = """import pytest
from exercises.stacks import FullError

@pytest.mark.exercise("FullError")
def test_error():
    with pytest.raises(ValueError, match="full") as raised:
        raise FullError([30, 10, 20])
    assert raised.value.items == [10, 20, 30]
"""
FILES = {
    "course.toml": """title = "Stacks"
seed = "a seed for stacks"
verify = { min_public_cases = 1, min_hidden_cases = 0, min_mistakes = 1 }
""",
    "reference/stacks.py": REFERENCE,
    "reference/mistakes/stacks.py": """from grader import mistake
mistake("Stack", "Oldest first.", change={"[::-1]": ""})
mistake("FullError", "Unsorted.", change={"sorted(": "list("})
""",
    "tests/public/test_stacks.py": CASES,
    "tests/public/test_errors.py": ERROR_CASES,
}
SOLUTION = re.sub(r"(@exercise|from grader).*\n", "", REFERENCE)
UNREACHABLE_PATCHES = [
    'mock.patch("random.random").start()',
    'mock.patch("exercises.stacks.CAPACITY", 5).start()',
    'mock.patch.object(random.Random, "choice").start()',
    'mock.patch.multiple("builtins", input=None).start()',
    'mock.patch.dict("os.environ", A="b").start()',
    'monkeypatch.setattr("builtins.input", None)',
    'monkeypatch.setattr(random, "random", None)',
    'monkeypatch.setenv("A", "b")',
]
HARMLESS_PATCHES = [
    'monkeypatch.setattr("sys.stdout", io.StringIO())',
    'mock.patch.object(Fake, "size", 2).start()',
    'mock.patch.object(Fake(), "size", 2).start()',
    'mock.patch.dict({"a": 1}, a=2).start()',
]
PATCH_CASES = """import io, random
import pytest
from exercises.stacks import Stack

class Fake:
    size = 1

@pytest.mark.exercise("Stack")
@pytest.mark.parametrize("index", range({count}))
def test_patch(index, monkeypatch):
    from unittest import mock
    eval({patches}[index])
    assert list(Stack()) == []
"""


@pytest.fixture
def course(tmp_path):
    return write_files(tmp_path / "course", FILES)


def test_course_verifies_until_provided_code_uses_a_private_name(run_grader, course):
    # This also grades the stubs, whose abort in the fixture must not affect later submissions.
    assert "2 of 2 known mistakes" in run_grader("verify", cwd=course).stdout
    replace_in_file(course / "reference/stacks.py", "CAPACITY", "_CAPACITY")
    stdout = run_grader("verify", "--only", "FullError", cwd=course, status=1).stdout
    assert "the stub of stacks uses _CAPACITY, but omits it" in stdout


def test_stubs_names_a_provided_definition_that_changed(run_grader, course):
    assert run_grader("stubs", cwd=course).stdout == "Wrote exercises/stacks.py\n"
    replace_in_file(course / "reference/stacks.py", "CAPACITY = 2", "CAPACITY = 3")
    assert "differs from the course in CAPACITY." in run_grader("stubs", cwd=course).stdout


def test_endless_guess_stops_early(course):
    """`verify` tries one for every hidden case and guess, so each must end at once."""
    exercise = load_course(course).chapters[0].exercises[1]
    calls = [CallRecord(exercise, b"", "iter", handle=0), CallRecord(exercise, b"", "next")]
    with pytest.raises(OperationLimitExceeded):
        list(islice(create_constant_solution(exercise, 7, calls)(), 1000))
    node = create_always_equal_class("Node", calls)()
    with pytest.raises(OperationLimitExceeded):
        for _ in range(1000):
            node = node.next


def test_dependent_definitions_are_released_with_their_exercises(course):
    [chapter] = load_course(course).chapters
    first = chapter.select_exercises({"FullError"})
    assert "DoubleFullError" in first.stub and "Stack(" not in first.stub
    merged, _ = merge_chapter(first.stub, chapter, first)
    for text in (chapter.stub, merged):
        names = re.findall(r"^(?:class )?(\w+)", text, re.M)
        assert names == "CAPACITY FullError DoubleFullError Stack BoundedStack KINDS".split()  # noqa: SIM905


def test_handout_gives_hints_for_plain_asserts(run_grader, course, tmp_path):
    run_grader("handout", copy := tmp_path / "copy", cwd=course)
    run_grader("notebook", "stacks", cwd=copy)
    [notebook] = copy.glob("exercises/*.ipynb")
    cells = [cell for cell in json.loads(notebook.read_bytes())["cells"] if "outputs" in cell]
    exec(re.sub(r"(?m)^%.*", "", "\n".join("".join(cell["source"]) for cell in cells)), names := {})
    assert issubclass(names["KINDS"]["bounded"], names["Stack"])
    wrong = SOLUTION.replace("[::-1]", "").replace("sorted(", "list(")
    write_files(copy, {"exercises/stacks.py": wrong})
    stdout = run_grader("check", cwd=copy, status=1).stdout
    assert "Oldest first." in stdout and "Unsorted." in stdout and "__raise__" not in stdout
    assert "iter(object0)" in stdout and "len(" not in stdout  # a pasted len() would raise


def test_exception_with_another_base_fails(grade_submission, course):
    source = SOLUTION.replace("(ValueError)", "(Exception)")
    exercises = grade_submission({"stacks.py": source}, "--only", "FullError", cwd=course)
    assert exercises["FullError"]["score"] == 0


def test_patch_that_cannot_reach_the_worker_is_a_grader_error(run_grader, course, tmp_path):
    patches = UNREACHABLE_PATCHES + HARMLESS_PATCHES
    cases = PATCH_CASES.format(count=len(patches), patches=patches)
    write_files(course, {"tests/public/test_stacks.py": cases})
    process = run_grader("grade", "reference", "--out", tmp_path / "out", cwd=course, status=3)
    results = read_exercises(tmp_path / "out")["Stack"]["cases"]
    expected = ["grader_error"] * len(UNREACHABLE_PATCHES) + ["passed"] * len(HARMLESS_PATCHES)
    assert [case["status"] for case in results] == expected
    assert "patches random.random, but the solution runs in another" in process.stdout
    command = [sys.executable, "-m", "pytest", "--submission=reference", "-k", "patch"]
    stdout = subprocess.run(command, cwd=course, capture_output=True, text=True).stdout
    assert f"{len(UNREACHABLE_PATCHES)} failed, {len(HARMLESS_PATCHES)} passed" in stdout
