"""The whole course's handout has no solution and, in Chinese, shows no English sentence.

These tests share one handout, because building it takes most of their time.
"""

import ast
import base64
import html
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from grader.course.config import load_course
from grader.course.manifest import read_chapter
from grader.course.translation import find_docstrings
from tests.grader.releases import read_texts

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted(path.stem for path in ROOT.glob("locale/zh/ch*.po"))
ENGLISH_SENTENCE = re.compile(r"(?<![\w.])[A-Za-z][a-z]+(?:,? (?:a|[a-z]{2,})\b){2,}")
ENGLISH_LABEL = re.compile(r"\b[A-Za-z][a-z]{2,} [a-z]{3,}\b")
MARKUP = re.compile(r"`[^`]+`|\$\$.+?\$\$|\$[^$]+\$", re.S)
CODE_LINE = re.compile(r"^(import |from \S+ import |\w+ = |print\(| *exercises/\S+:\d+: ).*", re.M)
PYTHON_MESSAGE = re.compile(r"\b\w+(Error|Warning): [ -~]*")  # stays in English
CODE_ELEMENT = re.compile(r"<(pre|code|style|script|math)\b.*?</\1>", re.S)


def run_python(*arguments, statuses=(0,), encoding="utf-8"):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    process = subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True
    )
    output = (process.stdout + process.stderr).decode(encoding)
    assert process.returncode in statuses, output
    return output


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    directory = tmp_path_factory.mktemp("chinese") / "students"
    run_python("-m", "grader", "handout", directory, "--language=zh")
    return directory


def build_source(chapter, work):
    reference = (ROOT / "reference" / f"{chapter}.py").read_text("utf-8")
    if work == "right":
        return reference
    if work == "wrong":
        return apply_first_mistakes(reference, chapter)
    stub = read_chapter(ROOT / "reference" / f"{chapter}.py").stub
    return stub.replace("raise NotImplementedError", "raise KeyError(7)")


def apply_first_mistakes(source, chapter):
    """Apply, for each exercise, the first known mistake that is a literal one-place change."""
    changed = set()
    mistakes = (ROOT / "reference" / "mistakes" / f"{chapter}.py").read_text("utf-8")
    for node in ast.walk(ast.parse(mistakes)):
        match node:
            case ast.Call(
                args=[ast.Constant(exercise), *_],
                keywords=[
                    ast.keyword("change", ast.Dict([ast.Constant(old)], [ast.Constant(new)]))
                ],
            ) if exercise not in changed and source.count(old) == 1:
                source = source.replace(old, new)
                changed.add(exercise)
    assert changed
    return source


def find_english(text):
    return ENGLISH_SENTENCE.findall(PYTHON_MESSAGE.sub("", text))


def find_english_in_page(page):
    text = html.unescape(re.sub(r"<[^>]*>", "\n", CODE_ELEMENT.sub("\n", page)))
    matches = find_english(text)
    for data in re.findall(r"svg\+xml;base64,([\w+/=]+)", page):
        labels = re.findall(r">([^<]+)</text>", base64.b64decode(data).decode())
        matches += ENGLISH_LABEL.findall("\n".join(labels))
    return matches


def test_handout_contains_no_solution_line(handout):
    texts = read_texts(handout)
    assert any(".zip/manifest.json" in name for name in texts)
    assert not [
        name
        for name in texts
        if re.search(r"/(reference|hidden|batch|verify|handout|lms|tables|term)/", name)
    ]
    shipped = {line.strip() for text in texts.values() for line in text.splitlines()}
    stubs = "".join(chapter.stub for chapter in load_course(handout).chapters)
    solutions = {
        line.strip()
        # Short lines of mistakes are mostly the names of exercises.
        for pattern, min_length in (("reference/*.py", 30), ("reference/mistakes/*.py", 45))
        for path in ROOT.glob(pattern)
        for line in path.read_text().splitlines()
        if line.startswith(" ") and len(line.strip()) >= min_length and line.strip() not in stubs
    }
    assert len(solutions) > 500
    assert solutions & shipped == set()
    seed = tomllib.loads((ROOT / "course.toml").read_text())["seed"]
    assert not [name for name, text in texts.items() if seed in text]


def test_stubs_readme_and_help_are_chinese(handout):
    texts = [re.sub(r"```.*?```", "", (handout / "README.md").read_text("utf-8"), flags=re.S)]
    for chapter in CHAPTERS:
        source = (handout / "exercises" / f"{chapter}.py").read_text("utf-8")
        texts += [prose for _, prose, _ in find_docstrings(source)]
    for arguments in (["--help"], ["pack", "--help"], ["pack"], ["no_such_exercise"]):
        texts.append(run_python(handout / "check.py", *arguments, statuses=(0, 2)))
    assert [text for text in texts if not re.search("[一-鿿]", text)] == []
    assert [
        match for text in texts for match in ENGLISH_SENTENCE.findall(MARKUP.sub("", text))
    ] == []


@pytest.mark.parametrize(
    "work, label, status",
    [
        ("untouched", "待完成", 0),
        ("right", "通过", 0),
        ("wrong", "提示：", 1),
        ("crashing", "KeyError", 1),
    ],
    ids=["untouched", "right", "wrong", "crashing"],
)
def test_terminal_and_pages_are_chinese(handout, tmp_path, work, label, status):
    copy = shutil.copytree(handout, tmp_path / "copy")
    if work != "untouched":
        for chapter in CHAPTERS:
            (copy / "exercises" / f"{chapter}.py").write_text(build_source(chapter, work), "utf-8")
    output = run_python(copy / "check.py", statuses=[status], encoding="cp936")
    assert label in output
    assert find_english(CODE_LINE.sub("", output)) == []
    assert re.findall(r".{0,20}\\(?:u[0-9a-f]{4}|x[0-9a-f]{2})", output) == []  # not in cp936
    pages = [path.read_text("utf-8") for path in copy.glob("build/**/*.html")]
    assert pages and all('<html lang="zh"' in page for page in pages)
    assert [match for page in pages for match in find_english_in_page(page)] == []


def test_english_is_detected(handout, tmp_path):
    copy = shutil.copytree(handout, tmp_path / "copy")
    (copy / "exercises/ch02_bayes.py").write_text(build_source("ch02_bayes", "wrong"), "utf-8")
    output = run_python(copy / "check.py", "gaussian_mle", "--language=en", statuses=[1])
    assert "This covariance is divided by" in find_english(CODE_LINE.sub("", output))
    page = (copy / "build/check/feedback.html").read_text("utf-8")
    assert {"standard deviations", "Five samples whose features rise together"} <= set(
        find_english_in_page(page)
    )
