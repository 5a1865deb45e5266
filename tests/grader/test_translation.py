"""Catalogues, and commands in another language, on the tiny course."""

import base64
import json
import shutil
import tarfile
from pathlib import Path

import pytest
from babel.messages.pofile import write_po

from grader import catalogs, plot
from grader.course.translation import Translator, find_docstrings
from grader.errors import InputError
from grader.grading.result import Panel
from grader.messages import build_message
from grader.protocol.codec import encode_value
from grader.reports.figures import render_data_uri
from grader.text import get_display_width
from grader.translation.case_strings import extract_case_strings
from grader.translation.extraction import SourceString, extract_grader_strings
from grader.translation.po_files import check_catalog, refresh_catalog
from tests.grader.conftest import TINY, replace_in_file
from tests.grader.releases import CHAPTER, N_MINUS_ONE, run_check_py

STEPS = '[mean]\nsteps = ["Add the rows."]\n[variance]\nsteps = ["Centre the samples first."]\n'
SOLUTION = "    return X.mean(axis=0)  # mine\n"


def fill_catalog(path, translate=lambda text: f"译{text}"):
    catalog = catalogs.parse_po(path, path.read_bytes())
    for entry in catalog:
        if entry.id:
            entry.string = translate(entry.id)
            entry.flags.discard("fuzzy")
    with path.open("wb") as file:
        write_po(file, catalog, width=0)


@pytest.fixture(scope="module")
def translated_template(run_grader, tmp_path_factory):
    course = shutil.copytree(TINY, tmp_path_factory.mktemp("translated") / "course")
    (course / "reference/hints").mkdir(exist_ok=True)
    (course / "reference/hints/ch01_basics.toml").write_text(STEPS)
    run_grader("translate", "zh", cwd=course)
    for path in course.glob("locale/zh/*.po"):
        fill_catalog(path)
    return course


@pytest.fixture(name="translated")
def copy_translated_course(translated_template, tmp_path):
    """Return the tiny course with a translation that puts 译 before each string."""
    return shutil.copytree(translated_template, tmp_path / "translated")


@pytest.mark.parametrize("language", catalogs.list_languages(catalogs.PACKAGE_ROOT))
def test_bundled_catalog_is_complete(language):
    path = catalogs.get_catalog_path(catalogs.PACKAGE_ROOT, language, catalogs.GRADER_DOMAIN)
    problems = list(check_catalog(path, extract_grader_strings()))
    assert not problems, f"Run `grader translate {language} --grader` and fill in {path}."


def test_refresh_keeps_translations_and_marks_reworded_ones(tmp_path):
    path = catalogs.get_catalog_path(tmp_path, "zh", "ch01")
    texts = [r"Return $\frac{a}{b}$ as `x`.", "Two\n\nparagraphs", "Removed later"]
    strings = [SourceString(text, "statement") for text in texts]
    refresh_catalog(path, strings)
    assert len(list(check_catalog(path, strings))) == 3
    fill_catalog(path)
    reworded = [strings[0], SourceString("Two\n\nshort paragraphs", "statement")]
    for _ in range(2):
        refresh_catalog(path, reworded)
        [problem] = check_catalog(path, reworded)
        assert "stale" in problem
        assert catalogs.load_translations(tmp_path, "zh", "ch01") == {texts[0]: f"译{texts[0]}"}
    refresh_catalog(path, [*reworded, strings[2]])
    assert catalogs.load_translations(tmp_path, "zh", "ch01")[texts[2]] == f"译{texts[2]}"


@pytest.mark.parametrize(
    "source, translation, difference",
    [
        (SourceString("{name} is {size:g}", "", True), "{name} 为 {size}", "{size:g}"),
        (SourceString("Done", "", True), "完成 {", "{"),
        (SourceString("Return `(w, b)`.", ""), "返回 `(b, w)`。", "`(w, b)`"),
        (SourceString(r"Use $\frac{1}{N}$.", ""), "使用 $\frac{1}{N}$。", r"$\frac{1}{N}$"),
    ],
)
def test_changed_placeholder_or_formula_is_reported(tmp_path, source, translation, difference):
    path = catalogs.get_catalog_path(tmp_path, "zh", "ch01")
    refresh_catalog(path, [source])
    fill_catalog(path, lambda text: translation)
    [problem] = check_catalog(path, [source])
    assert f"differs in {difference}" in problem


def test_case_strings_are_traced_through_variables_and_helpers():
    module = """
@pytest.mark.parametrize("side", ["above", "below"])
def test_fit(side):
    caption = "The fit"
    draw_fit(solve("not shown"), caption)
    expect.that(False, f"{rows.size} targets lie {side} the tube")
    expect.close(*pair, "weights[0]")
    assert False, "Plain assertion"
"""
    helper = """
def draw_fit(answer, caption):
    plot.compare(answer, None, lambda a: [plot.points(a, "samples")], caption + ", scaled", x="x1")
def unused():
    expect.that(False, "Never called")
"""
    assert set(extract_case_strings([module], [helper])) == {
        *("{value} targets lie {side} the tube", "above", "below", "weights", "Plain assertion"),
        *("{caption}, scaled", "The fit", "samples"),
    }


@pytest.mark.parametrize(
    "text, expected",
    [
        ("3 targets lie above the tube", "管道上方有 3 个"),
        ("{side} targets lie {0} the tube", "管道{0}有 {side} 个"),
        ("weights[0, 1]", "权重[0, 1]"),
        ("weights\nassert 1 == 2", "权重\nassert 1 == 2"),
        ("other weights", "other weights"),
    ],
)
def test_formatted_text_is_translated(text, expected):
    template = {"{count} targets lie {side} the tube": "管道{side}有 {count} 个"}
    assert Translator(template | {"above": "上方", "weights": "权重"}).translate(text) == expected


@pytest.mark.parametrize("translation", ['以 "引号"', r"$\frac{1}{N}$", '"""\nimport os', "末尾\\"])
def test_translated_docstring_stays_a_string(translation):
    source = (
        'def f():\n    """Do it.\n\n    >>> f()\n    1\n    """\n\n\ndef g():\n    """Do it."""\n'
    )
    translated = Translator({"Do it.": translation}).translate_docstrings(source)
    docstrings = [parts[1:] for parts in find_docstrings(translated)]
    assert docstrings == [(translation, ">>> f()\n1"), (translation, "")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("判决结果", "判决结果为甲 乙，应为 1"),
        ("权重[0]", "权重[0] 为甲 乙，应为 1"),
        ("w", "w 为甲 乙，应为 1"),
    ],
)
def test_chinese_message_has_a_space_only_beside_latin_text(name, expected):
    with catalogs.use_language(TINY, "zh"):
        text = str(build_message("expect.value", name=name, actual="甲 乙", expected=1))
    assert text == expected


def test_language_codes_are_normalized():
    names = ("zh", "ZH", "zh_CN", "zh-Hans", "en_GB")
    assert [catalogs.resolve_language(TINY, name) for name in names] == [*["zh"] * 4, "en"]
    for name in ("zh_TW", "fr", "../zh"):
        with pytest.raises(InputError, match="The languages are en, zh"):
            catalogs.resolve_language(TINY, name)


def test_verify_reports_missing_and_stale_translations(run_grader, translated):
    assert "ok   the translations" in run_grader("verify", "--only=01", cwd=translated).stdout
    replace_in_file(translated / "reference/ch01_basics.py", "of the rows", "of all rows")
    (translated / "locale/zh/ch02_calls.po").unlink()
    run_grader("translate", "zh", "--only=mean", cwd=translated)
    output = run_grader("verify", cwd=translated, status=1).stdout
    assert "stale translation (marked fuzzy): 'Return the mean of all rows" in output
    assert "ch02_calls.po: no translation" in output


def test_course_adds_a_language_without_changing_the_grader(run_grader, course, tmp_path):
    run_grader("translate", "fr", cwd=course)
    for path in course.glob("locale/fr/*.po"):
        fill_catalog(path, lambda text: f"é{text}")
    replace_in_file(course / "course.toml", "seed =", 'language = "fr"\nseed =')
    run_grader("handout", tmp_path / "handout", cwd=course)
    assert "éReturn the mean" in (tmp_path / "handout" / CHAPTER).read_text("utf-8")
    assert "éScore" in run_check_py(tmp_path / "handout").stdout


def test_handout_ships_only_released_translations(run_grader, translated, tmp_path):
    handout = tmp_path / "handout"
    run_grader("handout", handout, "--only=mean", "--language=zh", cwd=translated)
    shipped = "".join(path.read_text("utf-8") for path in handout.glob("locale/zh/*"))
    assert all(f"译{text}" in shipped for text in ("Add the rows.", "Two rows.", "This is the sum"))
    for secret in ("Fresh rows", "Centre the", "variance", "N-1", "no samples", "Adding one"):
        assert secret not in shipped
    assert "language" not in (handout / "course.toml").read_text()  # 1.0.0 refuses unknown keys


@pytest.mark.parametrize(
    "secret, description",
    [
        ("\nreturn X.sum(axis=0) / len(X)", "the code of mean"),
        ("译Centre the samples first.", "a hint of variance"),
    ],
)
def test_leak_in_a_translation_is_refused(run_grader, translated, tmp_path, secret, description):
    path = translated / "locale/zh/ch01_basics.po"
    fill_catalog(path, lambda text: f"译{text}{secret if text == 'Two rows.' else ''}")
    process = run_grader("handout", tmp_path / "out", "--only=mean", cwd=translated, status=2)
    assert f"locale/zh/ch01_basics.json contains {description}" in process.stderr


def test_switching_language_keeps_work_through_update(run_grader, translated, tmp_path):
    handout = tmp_path / "handout"
    run_grader("handout", handout, "--only=mean", cwd=translated)
    student = shutil.copytree(handout, tmp_path / "student")
    replace_in_file(student / CHAPTER, "    raise NotImplementedError\n", SOLUTION)
    english = (student / CHAPTER).read_bytes()
    run_check_py(student, "language", "zh")
    assert "译Return the mean" in (student / CHAPTER).read_text("utf-8")
    run_check_py(student, "language", "en")
    assert (student / CHAPTER).read_bytes() == english

    run_check_py(student, "language", "zh")
    run_grader("handout", handout, "--only=variance", cwd=translated)
    assert "更正" not in run_check_py(student, "update", handout).stdout
    source = (student / CHAPTER).read_text("utf-8")
    assert SOLUTION in source and source.count('"""译') == 3
    lines = run_check_py(student).stdout.splitlines()
    prefixes = [
        line.split(name)[0]
        for name in ("mean", "variance")
        for line in lines
        if f"  {name} " in line
    ]
    assert "通过" in prefixes[0] and len(set(map(get_display_width, prefixes))) == 1


def test_version_1_copy_updates_to_a_chinese_release(run_grader, tmp_path):
    with tarfile.open(Path(__file__).parent / "format1/stored.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    course, student = tmp_path / "course", tmp_path / "student"
    run_grader("translate", "zh", cwd=course)
    for path in course.glob("locale/zh/*.po"):
        fill_catalog(path)
    run_grader("handout", tmp_path / "handout", "--language=zh", cwd=course)
    run_check_py(student, "update", tmp_path / "handout")
    assert "1 题通过" in run_check_py(student).stdout
    assert "译Return the mean" in (student / CHAPTER).read_text("utf-8")


def test_batch_changes_language_without_regrading(run_grader, translated, tmp_path):
    (tmp_path / "class/2023001").mkdir(parents=True)
    (tmp_path / "class/2023001/ch01_basics.py").write_text(N_MINUS_ONE)
    output = tmp_path / "results"

    def run_batch(*options):
        process = run_grader("batch", tmp_path / "class", "--out", output, *options, cwd=translated)
        scores = json.loads((output / "students/2023001/scores.json").read_bytes())
        exercises = scores["chapters"][0]["exercises"]
        verdicts = [(c["status"], c["score"]) for e in exercises for c in e["cases"]]
        return "this time: 0" in process.stdout, verdicts, exercises[1]["diagnosis"]

    is_cached, verdicts, diagnosis = run_batch()
    assert (is_cached, diagnosis) == (False, "This is divided by N-1.")
    assert run_batch("--language=zh") == (True, verdicts, f"译{diagnosis}")
    fill_catalog(translated / "locale/zh/ch01_basics.po", lambda text: f"新{text}")
    assert run_batch() == (True, verdicts, f"新{diagnosis}")
    page = run_grader("dispute", output, "2023001", "variance", cwd=translated).stdout.split("\n")[
        0
    ]
    assert "隐藏：新Fresh samples." in Path(page).read_text("utf-8")


def test_chinese_legend_entries_do_not_overlap(browser):
    labels = ["第一类样本点", "第二类样本点", "支持向量所在处", "判别界面与间隔"]
    layers = [plot.points([[index, index]], label) for index, label in enumerate(labels)]
    uri = render_data_uri(Panel("", encode_value(layers), "特征", "概率密度", False))
    page = browser.new_page()
    page.set_content(base64.b64decode(uri.partition(",")[2]).decode())
    boxes = [page.get_by_text(label).bounding_box() for label in labels]
    page.close()
    points_to_pixels = 4 / 3
    for label, box in zip(labels, boxes, strict=True):
        right = box["x"] + len(label) * 8 * points_to_pixels  # one em a character, in any CJK font
        same_row = [other["x"] for other in boxes if abs(other["y"] - box["y"]) < 1]
        assert not [x for x in same_row if box["x"] < x < right + 20]
    assert len({round(box["x"]) for box in boxes}) > 1
