"""Which code is graded: attempts, notebooks, data files, helper modules and encodings."""

import csv
import hashlib
import json
import random
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from grader.course.config import Limits, load_course
from grader.course.stubs import read_source
from grader.source import is_untouched, parse_statements
from grader.submission.find import read_submission
from grader.submission.listing import open_listing
from grader.submission.notebook import read_notebook
from grader.text import decode_source
from tests.grader.conftest import TINY, read_exercises
from tests.grader.corpus import FILE, make_notebook, write_files
from tests.grader.test_archives import build_zip

NUMPY = "import numpy as np\n"
MEAN = "def mean(X):\n    return X.mean(axis=0)\n"
VARIANCE = (
    "def variance(x):\n    if not len(x):\n        raise ValueError\n"
    "    return float(mean((x - mean(x)) ** 2))\n"
)
RIGHT = NUMPY + MEAN + VARIANCE
WRONG_MEAN = MEAN.replace("mean(axis", "sum(axis")
DRAFT = NUMPY + WRONG_MEAN + VARIANCE
PUBLIC_ONLY = RIGHT.replace("axis=0)", "axis=0) + (len(X) > 9)")
MEAN_STUB = 'def mean(X):\n    """To do."""\n    raise NotImplementedError\n'
VARIANCE_STUB = MEAN_STUB.replace("mean", "variance")
STUB = NUMPY + MEAN_STUB + VARIANCE_STUB
SCALED = RIGHT.replace("axis=0)", "axis=0) * ONE")
READS_DATA = "ONE = int(open('one.txt').read())\n" + SCALED

# Each earns full marks. The text is what staff must be told; None means that they are told nothing.
CORRECT = {
    "notebook_beside_stub": (
        {f"exercises/{FILE}": STUB, "作业.ipynb": make_notebook(NUMPY, MEAN, VARIANCE)},
        "Graded 作业.ipynb for mean: no other",
    ),
    "file_per_question": ({"q1.py": MEAN, "q2.py": VARIANCE}, "Graded q2.py for variance"),
    "stub_copy_per_question": (
        {f"1/{FILE}": MEAN + VARIANCE_STUB, f"2/{FILE}": MEAN_STUB + VARIANCE},
        f"Graded 2/{FILE} for variance",
    ),
    "best_of_each": (
        {FILE: WRONG_MEAN + VARIANCE.replace("mean(", "np.mean(") + NUMPY, "x.py": MEAN},
        f"Graded x.py, not {FILE}, for mean: it does best",
    ),
    "tie_to_final": ({FILE: PUBLIC_ONLY, "ch01_basics_最终版.py": RIGHT}, "none does better"),
    "tie_to_version": ({"hw_v2.py": PUBLIC_ONLY, "hw_v10.py": RIGHT}, "Graded hw_v10.py, not"),
    "draft_hangs": ({FILE: "def mean(X):\n    while True: pass\n", "b.py": RIGHT}, "Graded b.py"),
    "solution_above_stub": ({FILE: RIGHT + STUB}, "stub at line 9 of ch01_basics.py repeats"),
    "import_above_stub": ({FILE: "from mine import *\n" + STUB, "mine.py": RIGHT}, "repeats"),
    "redefined": ({FILE: WRONG_MEAN + RIGHT}, "the last definition counts: line 4"),
    "own_helpers": (
        {
            f"a/{FILE}": "from tools import ONE\n" + SCALED,
            "a/tools.py": "ONE = 2",
            f"b/{FILE}": "from tools import ONE\n\n" + SCALED,
            "b/tools.py": "ONE = 1",
        },
        f"Graded b/{FILE}, not a/{FILE}",
    ),
    "many_files": (
        {FILE: RIGHT} | {f"z{n}.py": f"{WRONG_MEAN}# {n}" for n in range(250)},
        "Only 8 attempts at mean are compared",
    ),
    "damaged_attachment": ({FILE: RIGHT, "证明.zip": b"PK\3\4 cut"}, "证明.zip is damaged"),
    "damaged_nested_attachment": (
        {"work.zip": build_zip({FILE: RIGHT, "proof.rar": b"Rar!"})},
        "proof.rar is damaged",
    ),
    "damaged_notebook": ({FILE: RIGHT, "notes.ipynb": '{"cells": ['}, "cut short at line 1"),
    "oversized_data": (
        {FILE: READS_DATA, "one.txt": "1", "big.zip": build_zip({"big.csv": bytes(17 << 20)})},
        "cannot read big.zip/big.csv",
    ),
    "demo_script": (
        {FILE: RIGHT, "demo.py": "from ch01_basics import variance\nmean = sum([1]) / 1\n"},
        None,
    ),
    "helper_in_other_case": (
        {FILE: "from helpers import mean, variance", "Helpers.py": RIGHT},
        None,
    ),
    "nan_output": (
        {"ch01_basics.ipynb": make_notebook(RIGHT).replace('"code",', '"code", "outputs": [NaN],')},
        None,
    ),
    "magics": (
        {
            "ch01_basics.ipynb": make_notebook(
                "%matplotlib inline\nnp.mean?\nfiles = !ls \\\n  -l\n%time A = 2",
                "\n%%time\nB = %time A * 2",
                "%%writefile tools.py\nC = 3",
                "%%writefile d.txt\n8",
                "%%timeit\nA = 0",
                "%run -i 'my script.py'",
                "from IPython.display import Markdown\nfrom tools import C\n"
                "get_ipython().run_line_magic('time', 'D = int(open(\"d.txt\").read())')",
                "  ONE = (A + B + C + D + E + len(files)\n  %time_base)\n  display(Markdown('x'))",
                SCALED.replace("    if not", "    display(1)\n    if not"),
            ),
            "my script.py": "E = 1 - 17\ntime_base = 1",
        },
        None,
    ),
    "exported_notebook": (
        {FILE: "get_ipython().run_cell_magic('time', '', 'ONE = 1\\n')\n" + SCALED},
        None,
    ),
    "data_paths": (
        {
            f"hw/exercises/{FILE}": "from pathlib import Path\n"
            "paths = 'a.txt', 'exercises/a.txt', 'data/b.txt', '../data/b.txt', "
            "Path(__file__).with_name('a.txt')\n"
            "ONE = sum(int(Path(path).read_text()) for path in paths) / 7\n" + SCALED,
            "hw/exercises/a.txt": "1",
            "hw/data/b.txt": "2",
        },
        None,
    ),
    "data_is_restored": (
        {FILE: READS_DATA + "open('one.txt', 'w').write('2')\n", "one.txt": "1"},
        None,
    ),
    **{
        encoding: ({FILE: f"{name} = 1\n{SCALED.replace('ONE', name)}".encode(encoding)}, None)
        for encoding, name in {"gbk": "梯度", "shift_jis": "分散表", "big5": "變異數"}.items()
    },
}
OTHERS = {
    "hidden_cases_do_not_choose": {FILE: PUBLIC_ONLY, "other.py": RIGHT},
    "other_data": {FILE: READS_DATA, "one.txt": "2"},
    "same_code": {FILE: READS_DATA, "one.txt": "1"},
    "missing_helper": {FILE: "from helpers import mean\nimport scipy\n"},
    "unrelated_function": {FILE: STUB, "ch02_calls.py": "def mean(a, b):\n    return a\n"},
    "unrelated_helper": {FILE: STUB, "ch02_calls.py": "import util", "util.py": WRONG_MEAN},
    "wrong_beside_stub": {f"exercises/{FILE}": STUB, "question 1.py": WRONG_MEAN},
    "skipped_cell": {"a.ipynb": make_notebook("x = 1", "\nONE = 1 / 0", SCALED)},
    "failing_cell": {"a.ipynb": make_notebook("x = 1", "%%time\n\ndef mean(X):\n    return 1 / 0")},
}


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(name="graded_class", scope="module")
def grade_class(run_grader, tmp_path_factory):
    root = tmp_path_factory.mktemp("attempts")
    for name, files in ({name: sample[0] for name, sample in CORRECT.items()} | OTHERS).items():
        write_files(root / "class" / name, files)
    archive = shutil.make_archive(root / "export", "zip", root / "class")
    run_grader("batch", archive, "--only", "01", "--out", root / "out", "--scores-only")
    return root / "out"


@pytest.mark.parametrize("name", CORRECT)
def test_correct_work_earns_full_marks_and_choices_are_listed(graded_class, name):
    [row] = [row for row in read_csv(graded_class / "gradebook.csv") if row["student"] == name]
    assert row["score"] == "4", read_exercises(graded_class / "students" / name)
    notices = [n["text"] for n in read_csv(graded_class / "attention.csv") if n["subject"] == name]
    if expected := CORRECT[name][1]:
        assert expected in " ".join(notices)
    else:
        assert notices == []


def test_scores_of_other_layouts(graded_class):
    rows = {row["student"]: row for row in read_csv(graded_class / "gradebook.csv")}
    assert rows["hidden_cases_do_not_choose"]["mean"] == "0.5"
    assert (rows["same_code"]["mean"], rows["other_data"]["mean"]) == ("2", "0")
    assert rows["same_code"]["checksum"] != rows["other_data"]["checksum"]
    for student in ("unrelated_function", "unrelated_helper"):
        assert read_exercises(graded_class / "students" / student)["mean"]["status"] == "todo"


def test_failures_name_missing_file_and_cell(graded_class):
    def read_message(student):
        return read_exercises(graded_class / "students" / student)["mean"]["cases"][0]["message"]

    assert "helpers.py is not among the files" in read_message("missing_helper")
    assert "(cell 3, line 4)" in read_message("failing_cell")
    assert "Line 2 of cell 3 should define it" in read_message("skipped_cell")


def test_repeated_call_uses_graded_file(graded_class, tmp_path):
    result = json.loads((graded_class / "staff/wrong_beside_stub/result.json").read_bytes())
    call = result["chapters"][0]["exercises"][0]["cases"][1]["detail"]["call"]
    write_files(tmp_path, OTHERS["wrong_beside_stub"])
    output = subprocess.check_output([sys.executable, "-c", call], cwd=tmp_path, text=True)
    assert output == "[ 3.  6. 11.]\n"


def test_policy_names_another_file(run_grader, tmp_path):
    write_files(tmp_path / "class/1", OTHERS["hidden_cases_do_not_choose"])
    write_files(tmp_path / "class/2", {FILE: RIGHT})
    command = "batch", tmp_path / "class", "--only", "01", "--out", tmp_path / "out"
    run_grader(*command, "--scores-only")
    policy = tmp_path / "out/policy.toml"
    policy.write_text("[students.1]\nfile = 'othr.py'\n")
    assert f"which are {FILE}, other.py" in run_grader(*command, status=2).stderr
    policy.write_text("[students.1]\nfile = { mean = 'other.py' }\n")
    run_grader(*command)
    assert read_csv(tmp_path / "out/gradebook.csv")[0]["mean"] == "2"
    assert "as the staff decided" in (tmp_path / "out/students/1/feedback.html").read_text("utf-8")


def test_check_pack_pytest_and_grade_agree(run_grader, tmp_path):
    run_grader("handout", copy := tmp_path / "copy")
    files = {"hw.ipynb": make_notebook(READS_DATA), "final.py": DRAFT, "one.txt": "1"}
    files["proof.pdf"] = "%PDF"
    write_files(copy, files)
    for options in ((), ("--debug",)):
        assert "Graded hw.ipynb, not final.py" in run_grader("check", *options, cwd=copy).stdout
        assert read_exercises(copy / "build/check")["variance"]["status"] == "passed"
    command = [sys.executable, "-m", "pytest", "tests/public/test_ch01_basics.py"]
    output = subprocess.run(command, cwd=copy, capture_output=True, text=True).stdout
    assert "4 passed" in output and "pytest tests hw.ipynb, as grading does" in output
    output = run_grader("pack", "01", "--student", "1", cwd=copy).stdout
    assert set(zipfile.ZipFile(copy / "1_01.zip").namelist()) == {f"exercises/{FILE}", *files}
    run_grader("grade", copy / "1_01.zip", "--only", "01", "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out/scores.json").read_bytes())["score"] == 4
    checksum = re.search(r"Checksum: (\w+)", output)[1]
    assert checksum in (tmp_path / "out/feedback.html").read_text("utf-8")


def test_code_only_checksum_keeps_format_1(tmp_path):
    notebook = make_notebook("%time x = 1", "%%bash\nls", RIGHT)
    write_files(tmp_path, {"ch01_basics.ipynb": notebook, "notes.txt": "x", "proof.pdf": "x"})
    entries = [("ch01_basics", f"%time x = 1\n\n{RIGHT}\n")]
    expected = hashlib.sha256(ascii(entries).encode()).hexdigest()[:16]
    assert read_submission(tmp_path, load_course(TINY)).checksum == expected


def test_attachments_are_listed_and_are_not_data(tmp_path):
    archive = build_zip({FILE: READS_DATA, "one.txt": "1", "a/proof.PDF": "pdf"})
    write_files(tmp_path, {"work.zip": archive, "photo.jpg": "jpg"})
    assert list(read_submission(tmp_path, load_course(TINY)).data) == ["work.zip/one.txt"]
    with open_listing(tmp_path, Limits(), with_attachments=True) as listing:
        contents = {name: path.read_text() for name, path in listing.list_attachments().items()}
    assert contents == {"photo.jpg": "jpg", "work.zip/a/proof.PDF": "pdf"}


@pytest.mark.parametrize(
    "source, expected",
    [
        (MEAN_STUB, True),
        ("def f():\n    raise NotImplementedError('later')", True),
        ("class A:\n    'Doc.'\n    def fit(self):\n        raise NotImplementedError", True),
        ("x = ...", True),
        ("def f():\n    'Doc.'\n    pass", True),
        ("class A:\n    def f(self): raise NotImplementedError\n    def g(self): return 1", False),
        ("def f():\n    x = 1\n    raise NotImplementedError", False),
        ("x = 0", False),
    ],
)
def test_untouched_stub_is_recognised(source, expected):
    assert is_untouched(parse_statements(source)[0]) == expected


def test_notebook_translation_leaves_python_unchanged():
    statements = [
        's = """\n%time x\n!ls\nwhy?\n"""',
        "a = (7\n%b)",
        "a = (7\n!= 2)  # why?",
        "a = 7 \\\n%b",
        "s = 'it\\'s (' + \"#\"",
        "s = r'''\\'''\n%d'''",
        "pip = 3",
        "if a:\n    b = a %b",
    ]
    for seed in range(200):
        source = "\n".join(random.Random(seed).choices(statements, k=5))
        file, _ = read_notebook(make_notebook(f"{source}\n%time z = 1"), "a.ipynb")
        assert file.text == f"{source}\nz = 1\n", seed


@pytest.mark.parametrize(
    "encoding, text",
    [
        ("gbk", "# 我的注释"),
        ("gbk", "print('梯度')"),
        ("gb18030", "# 方差 σ² 的计算"),
        ("shift_jis", "print('平均を計算する\\n')"),
        ("big5", "# 計算平均值"),
        ("cp1252", "# moyenne pondérée"),
        ("utf-8", "# σ²"),
        ("utf-8-sig", "# a"),
        ("utf-16", "# 梯度"),
    ],
)
def test_mostly_ascii_source_is_decoded_and_extended_in_its_encoding(tmp_path, encoding, text):
    source = f"{RIGHT * 50}{text}\n"
    (tmp_path / FILE).write_bytes(source.encode(encoding))
    assert decode_source(source.encode(encoding)) == source
    decoded, detected = read_source(tmp_path / FILE)
    extended = f"{decoded}# 方 σ² é\n".encode(detected, "backslashreplace").decode(encoding)
    assert extended == f"{source}# 方 σ² é\n".encode(encoding, "backslashreplace").decode(encoding)


def test_coding_declaration_decides_encoding():
    source = f"# -*- coding: gbk -*-\n{RIGHT}print('类别')\n"
    assert decode_source(source.encode("gbk")) == source
