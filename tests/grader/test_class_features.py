"""Stubs, handouts, updates, hints, `verify` and reports, for class and variable exercises."""

import base64
import html
import json
import re
import shutil
from pathlib import Path

import pytest

from grader.course.config import load_course
from grader.course.manifest import read_chapter
from grader.course.stubs import refresh_stubs
from grader.course.translation import Translator, find_docstrings
from grader.release.merge import merge_chapter, switch_language
from grader.similarity.fingerprints import collect_fingerprints, find_definitions
from grader.source import find_definition, parse_statements
from grader.verify.solutions import build_submission
from tests.grader import corpus
from tests.grader.conftest import read_exercises, replace_in_file
from tests.grader.releases import run_check_py

COURSE = Path(__file__).parent / "class_course"
REFERENCE, WORK = "reference/scaling.py", "exercises/scaling.py"
PUBLIC, HIDDEN = "tests/public/test_scaling.py", "tests/hidden/test_scaling.py"
CORRECT = (COURSE / REFERENCE).read_text()
SOLUTION = re.sub(r"@exercise.*\n|exercise\(points=1\)|from grader.*\n", "", CORRECT)
STUB = load_course(COURSE).chapters[0].stub
NEW_METHOD = '''    def invert(self, value):
        """Undo `transform`."""
        return value * self._interval.get_width() + self._interval.low

'''
CORRECTIONS = {
    "the fitted values": "the training values",
    "Store the range": "Remember the range",
    '    def transform(self, value: float) -> float:\n        """Return the scaled `value`.': (
        f'{NEW_METHOD}    def transform(self, value: float) -> float:\n        """Scale `value`.'
    ),
    " * 1.0": " + 0.0",
    "until convergence": "until it converges",
}


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(COURSE, tmp_path / "course")


@pytest.fixture(scope="module")
def handout(run_grader, tmp_path_factory):
    directory = tmp_path_factory.mktemp("handout")
    run_grader("handout", directory, cwd=COURSE)
    return directory


def apply_corrections(course):
    for old, new in CORRECTIONS.items():
        replace_in_file(course / REFERENCE, old, new)
    return read_chapter(course / REFERENCE)


def test_stubs_refresh_untouched_definitions_and_append_missing_ones(run_grader, course):
    without_subclass = re.sub(r"class PercentScaler.*?\n\n\n", "", STUB, flags=re.S)
    corpus.write_files(course, {WORK: without_subclass.replace("A class,", "Old:")})
    chapter = apply_corrections(course)
    run_grader("stubs", "--check", cwd=course, status=1)
    run_grader("stubs", cwd=course)
    text = (course / WORK).read_text()
    assert all(exercise.stub in text for exercise in chapter.exercises) and "Old:" not in text
    run_grader("stubs", "--check", cwd=course)


@pytest.mark.parametrize("work", ["return self", "raise NotImplementedError  # my plan"])
def test_stubs_keep_edited_methods_and_values(run_grader, course, work):
    edited = STUB.replace("raise NotImplementedError", work, 1).replace("= ...", "= 7")
    corpus.write_files(course, {WORK: edited})
    apply_corrections(course)
    run_grader("stubs", cwd=course)
    expected = edited.replace("Return the scaled `value`.", "Scale `value`.")
    method = re.sub("return value .*", "raise NotImplementedError", NEW_METHOD)
    expected = expected.replace("\nclass PercentScaler", f"{method}\nclass PercentScaler")
    assert (course / WORK).read_text() == expected
    run_grader("stubs", "--check", cwd=course)


@pytest.mark.parametrize(
    "base, is_added",
    [
        ("class Base:\n    pass\n", True),
        ("class Base:\n    def invert(self, value):\n        raise NotImplementedError\n", True),
        ("class Base:\n    pass\nclass Other:\n    def invert(self):\n        return 1\n", True),
        ("class Base:\n    def invert(self, value):\n        return value\n", False),
        ("class Base:\n    def __init__(self):\n        self.invert = abs\n", False),
        ("from helpers import Base\n", False),
    ],
)
def test_new_method_is_added_unless_it_may_be_inherited(course, base, is_added):
    previous, chapter = read_chapter(course / REFERENCE), apply_corrections(course)
    work = SOLUTION.replace("class Scaler:", f"{base}class Scaler(Base):")
    for text in (refresh_stubs(work, chapter), merge_chapter(work, chapter, previous)[0]):
        scaler = find_definition(parse_statements(text), "Scaler")
        names = {getattr(member, "name", "") for member in scaler.body}
        assert names == (
            {"", "fit", "transform", "invert"} if is_added else {"", "fit", "transform"}
        )


def test_new_method_is_added_to_a_subclass_of_a_library_class(course):
    base = "from collections import UserDict\n"
    replace_in_file(course / REFERENCE, "from dataclasses", f"{base}from dataclasses")
    replace_in_file(course / REFERENCE, "class Scaler:", "class Scaler(UserDict):")
    previous, chapter = read_chapter(course / REFERENCE), apply_corrections(course)
    work = base + SOLUTION.replace("class Scaler:", "class Scaler(UserDict):")
    for text in (refresh_stubs(work, chapter), merge_chapter(work, chapter, previous)[0]):
        assert "\n    def invert(" in text


def test_update_corrects_a_solved_file(run_grader, course, handout, tmp_path):
    copy = shutil.copytree(handout, tmp_path / "copy")
    (copy / WORK).write_text(SOLUTION)
    apply_corrections(course)
    run_grader("handout", tmp_path / "second", cwd=course)
    output = run_check_py(copy, "update", tmp_path / "second").stdout
    for change in ("of Scaler was", "of Scaler.fit was", "added Scaler.invert", "of STEP_COUNT"):
        assert change in output
    expected = SOLUTION
    for old, new in CORRECTIONS.items():
        expected = expected.replace(
            old, re.sub("return value .*", "raise NotImplementedError", new)
        )
    assert (copy / WORK).read_text() == expected
    assert "3 passed" in run_check_py(copy).stdout


@pytest.mark.parametrize(
    "old, new, quoted",
    [
        (" * 1.0", " * 1  # mine", "return abs(self.high - self.low) + 0.0"),
        ("Store the range", "My notes on the range", "Remember the range"),
        ("the fitted values", "my values", "the training values"),
        ("until convergence", "(see page 3)", "until it converges"),
        ("        return self\n", "        self.invert = abs\n        return self\n", "def invert"),
        ("    def fit(self, values):", "    def fit(self, values:", "def invert"),
        ("def fit(", "def train(", "Remember the range"),
    ],
)
def test_merge_quotes_a_correction_of_edited_code(course, old, new, quoted):
    previous, chapter = read_chapter(course / REFERENCE), apply_corrections(course)
    work = SOLUTION.replace(old, new)
    merged, _ = merge_chapter(work, chapter, previous)
    assert new in merged and re.search(rf"^ *# .*{re.escape(quoted)}", merged, re.M)
    code_lines = [line for line in work.splitlines() if re.search("return [(1s]|self._|def", line)]
    assert set(code_lines) <= set(merged.splitlines())


@pytest.mark.parametrize("indent", ["  ", "\t"])
def test_merge_keeps_the_students_indentation(course, indent):
    previous, chapter = read_chapter(course / REFERENCE), apply_corrections(course)
    merged, _ = merge_chapter(SOLUTION.replace("    ", indent), chapter, previous)
    namespace = {}
    exec(merged, namespace)
    assert namespace["Scaler"]().fit([1, 3]).transform(2) == 0.5
    assert namespace["Scaler"].invert.__doc__ == "Undo `transform`."


def test_handout_holds_no_value_and_no_settings_of_verify(handout):
    records = json.loads((handout / "mistakes.json").read_bytes())
    cases = [case for group in records.values() for r in group for case in r["cases"].values()]
    answers = [base64.b64decode(answer) for case in cases for _, answer in case[1]]
    assert answers and not any(b"86413" in answer for answer in answers)
    files = [path for path in handout.rglob("*") if path.is_file()]
    assert not any(b"86413" in path.read_bytes() for path in files)
    assert "verify" not in (handout / "course.toml").read_text()


@pytest.mark.parametrize(
    "path, old, new, expected_message",
    [
        (PUBLIC, "STEP_COUNT > 1000", "STEP_COUNT == pytest.approx(86413)", "value of STEP_COUNT"),
        (
            PUBLIC,
            "def test_percent():\n",
            "def test_percent():\n    def compute(self, value):\n"
            "        return (value - self._interval.low) / self._interval.get_width()\n",
            "the code of Scaler.transform",
        ),
        (
            HIDDEN,
            "scaling.STEP_COUNT, reference.STEP_COUNT",
            "scaling.ANSWER, 5",
            "public constant",
        ),
    ],
)
def test_handout_refuses_a_leak(run_grader, course, tmp_path, path, old, new, expected_message):
    replace_in_file(course / REFERENCE, "import exercise\n", "import exercise\n\nANSWER = 5\n")
    replace_in_file(course / path, old, new)
    process = run_grader("handout", tmp_path / "out", cwd=course, status=2)
    assert expected_message in process.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "old, new, name, hint",
    [
        ("(value - self._interval.low)", "(0 + value)", "Scaler", "The minimum is not subtracted."),
        ("l.get_width()", "l.high", "Scaler", "This divides by the maximum."),
        ("86413", "2", "STEP_COUNT", "That is the number of epochs."),
        ("86413", "3", "STEP_COUNT", None),
    ],
)
def test_handout_gives_the_hint_and_the_line(handout, tmp_path, old, new, name, hint):
    copy = shutil.copytree(handout, tmp_path / "copy")
    (copy / WORK).write_text(SOLUTION.replace(old, new))
    output = run_check_py(copy, status=1).stdout
    assert read_exercises(copy / "build/check")[name].get("diagnosis") == hint
    line = SOLUTION.count("\n", 0, SOLUTION.index(f"{name}:")) + 1
    assert f"Next: fix {name} at {WORK}:{line}." in output and "86413" not in output


def test_list_shows_every_kind(handout):
    output = run_check_py(handout, "list").stdout
    assert re.findall(r"(\w+) +\d pt +to do", output) == ["Scaler", "PercentScaler", "STEP_COUNT"]


def test_verify_passes_and_mutates_methods(run_grader, course):
    stdout = run_grader("verify", "--mutants", cwd=course).stdout
    assert "3 of 3 known mistakes fail a public case" in stdout
    assert int(re.search(r"(\d+) of \1 mutants of scaling are killed", stdout)[1]) > 10


def test_verify_reports_defects_in_a_class(run_grader, course):
    replace_in_file(course / REFERENCE, "0.25", "0.5")
    replace_in_file(course / "course.toml", "min_hidden_cases = 2", "min_hidden_cases = 4")
    with (course / HIDDEN).open("a") as file:
        file.write(
            "@pytest.mark.exercise('Scaler')\ndef test_zero():\n"
            "    assert scaling.Scaler().fit([1, 2]).transform(1) == 0.1 - 0.1\n"
            "@pytest.mark.exercise('PercentScaler')\ndef test_public_answer():\n"
            "    expect.close(scaling.PercentScaler().fit([0, 100]).transform(11.1), 11.1)\n"
        )
    stdout = run_grader("verify", cwd=course, status=1).stdout
    assert "Scaler has 3 hidden cases, and needs 4" in stdout
    assert "Scaler: Scaler().fit([0, 4]).transform(1) Expected: 0.5" in stdout
    for case_name in ("test_zero", "test_public_answer"):
        assert f"{case_name} is passed by always returning" in stdout


def test_every_docstring_is_translated_in_stubs_and_in_solved_files(run_grader, course):
    run_grader("translate", "zh", cwd=course, status=None)
    sources = [prose for _, prose, _ in find_docstrings(STUB)]
    catalogue = (course / "locale/zh/scaling.po").read_text("utf-8")
    assert len(sources) == 8 and all(source in catalogue for source in sources)
    translator = Translator({source: f"译文 {index}" for index, source in enumerate(sources)})
    previous = read_chapter(course / REFERENCE)
    (course / REFERENCE).write_text(translator.translate_docstrings(CORRECT), "utf-8")
    translated = switch_language(SOLUTION, read_chapter(course / REFERENCE), previous)
    assert translated == translator.translate_docstrings(SOLUTION) and translated.count("译文") == 8


def test_similarity_reads_methods_and_ignores_values():
    exercises = load_course(COURSE).exercises
    renamed = SOLUTION.replace("_interval", "bounds").replace("values", "data")
    original, copy = (
        find_definitions(build_submission({"scaling": text}), exercises, ())
        for text in (SOLUTION.replace("86413", "2 * 43206 + 1"), renamed)
    )
    assert collect_fingerprints(original["Scaler"]) == collect_fingerprints(copy["Scaler"]) != set()
    assert collect_fingerprints(original["STEP_COUNT"]) == set()


def test_batch_prefers_an_answered_file_and_disputes_list_the_code(run_grader, course, tmp_path):
    wrong = SOLUTION.replace("86413", "2").replace("l.get_width()", "l.high")
    files = {f"1001/{WORK}": STUB, "1001/final/scaling.py": STUB.replace("= ...", "= 86413")}
    corpus.write_files(tmp_path / "class", files | {"1002/scaling.py": wrong})
    output_directory = tmp_path / "out"
    run_grader("batch", tmp_path / "class", "--out", output_directory, "--jobs=1", cwd=course)
    assert read_exercises(output_directory / "students/1001")["STEP_COUNT"]["status"] == "passed"
    for name, code in (("STEP_COUNT", "STEP_COUNT: int = (2)"), ("Scaler", "def fit(self")):
        stdout = run_grader("dispute", output_directory, "1002", name, cwd=course).stdout
        page = html.unescape(Path(re.search(r"/\S+\.html", stdout)[0]).read_text("utf-8"))
        assert page.count(code) == 2  # in the exercise's listing, and in the whole file


@pytest.mark.parametrize("open_ended", [False, True])
def test_open_ended_case_has_no_expected_answer_or_faulty_line(run_grader, course, open_ended):
    replace_in_file(course / PUBLIC, '("Scaler")', f'("Scaler", open_ended={open_ended})')
    corpus.write_files(course, {WORK: SOLUTION.replace("(value - self", "(value + self")})
    stdout = run_grader("check", "Scaler", cwd=course, status=1).stdout
    assert ["# Expected" in stdout, "Where to look" in stdout] == [not open_ended] * 2
