"""A course without numerical work: text, dicts, sets, exceptions, None and large integers."""

import shutil
from pathlib import Path

import pytest

from tests.grader import corpus
from tests.grader.conftest import read_exercises, replace_in_file
from tests.grader.releases import run_check_py

OTHER = Path(__file__).parent / "other_course"
FILE = "ch01_words.py"
IMPORTS = """import collections
import numpy as np

class BadTime(ValueError):
    pass

def clock(a, error=BadTime):
    if a >= "24" or a[3] > "5":
        raise error(a)
    return int(a[:2]) * 60 + int(a[3:])
"""
INITIALS, COMMON = '"".join(w[0].upper() + "." for w in a.split())', "a.split() if w in b.split()"
RIGHT = [
    ("initials", f"np.str_({INITIALS})"),
    ("word_counts", "collections.Counter(a.lower().split())"),
    ("word_counts", "dict(zip(*np.unique(a.lower().split(), return_counts=True)))"),
    ("shared_words", f"dict.fromkeys(w for w in {COMMON}).keys()"),
    ("shared_words", f"sorted({{w for w in {COMMON}}})"),
    ("minutes", "float(clock(a)) if a else None"),
    ("powers", "(a**k for k in range(b))"),
    ("powers", "a ** np.arange(b).astype(object)"),
]
WRONG = [  # each with a substring of the expected feedback
    ("initials", f"{INITIALS} + ' '", "is 'A.T. ', expected 'A.T.'"),
    ("initials", '"".join(w[0] + "." for w in a.split())', "must be capitals"),
    ("word_counts", "collections.Counter(a.split())", "'The' and 'the' are one word"),
    ("shared_words", f"[w for w in {COMMON}]", "a list of 3 with repeats, not a set"),
    ("minutes", "clock(a) or None if a else None", "is None, expected 0"),
    ("minutes", "clock(a) if a else 0", "is 0, expected None"),
    ("minutes", "clock(a, KeyError) if a else None", "KeyError"),
    ("minutes", "int(a[:2]) * 60 + int(a[3:]) if a else None", "DID NOT RAISE"),
    ("powers", "[float(a) ** k for k in range(b)]", "A float keeps only 16 digits"),
    ("powers", "[a**k + (a**k > 2**53) for k in range(b)]", "expected 1000000002000000001"),
    ("powers", "{a**k for k in range(b)}", "a set of 5, not a list"),
    ("powers", "[10**400] * b", "answer[0] is 1000"),
]


def build_solution(name, answer):
    return f"{IMPORTS}\ndef {name}(a, b=None):\n    return {answer}\n"


@pytest.fixture
def other_course(tmp_path):
    return shutil.copytree(OTHER, tmp_path / "other")


def test_course_verifies_with_typing_module_annotations(run_grader, other_course):
    reference = other_course / "reference" / FILE
    replace_in_file(
        reference, "import Counter", "import Counter\nfrom typing import List, Optional"
    )
    replace_in_file(reference, "int | None", "Optional[int]")
    replace_in_file(reference, "list[int]", "List[int]")
    assert run_grader("verify", cwd=other_course).stdout.count("\nok ") == 11


def test_handout_check_reports_hint(run_grader, other_course, tmp_path):
    run_grader("handout", tmp_path / "students", "--only", "hw1", cwd=other_course)
    (tmp_path / "students/exercises" / FILE).write_text(build_solution(*WRONG[2][:2]))
    assert WRONG[2][2] in run_check_py(tmp_path / "students", status=1).stdout


def test_batch_compares_values_regardless_of_container_type(run_grader, other_course, tmp_path):
    answers = {str(2023000 + n): answer for n, answer in enumerate(RIGHT + WRONG)}
    for student, answer in answers.items():
        corpus.write_files(tmp_path / "class" / student, {FILE: build_solution(*answer[:2])})
    run_grader(
        "batch", tmp_path / "class", "--only", "hw1", "--out", tmp_path / "out", cwd=other_course
    )
    for student, (name, answer, *messages) in answers.items():
        [scores] = (tmp_path / "out").glob(f"*/{student}/scores.json")
        exercise = read_exercises(scores.parent)[name]
        assert (exercise["score"] == exercise["max_score"]) == (not messages), answer
        assert all(message in scores.read_text(encoding="utf-8") for message in messages), answer
