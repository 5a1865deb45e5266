"""`grader update` installs a release and preserves the student's work."""

import ast
import json
import random
import shutil
import zipfile

import pytest

from grader.course.config import load_course
from grader.errors import InputError
from grader.release.update import update_handout
from tests.grader.conftest import TINY, read_exercises, replace_in_file
from tests.grader.releases import CHAPTER, hash_tree, run_check_py

STUDENT_CODE = "return X.mean(axis=0)  # 我的解答"
CORRECTED = "Return the mean μᵀ of the rows of X, as a vector."
EXTRA = '''

WIDE = NARROW * 2


@exercise(points=1)
def spread(x: np.ndarray, scale: float = WIDE) -> float:
    """Return the range of x."""
    return float(np.ptp(x)) * scale
'''


@pytest.fixture(name="releases", scope="module")
def build_releases(run_grader, tmp_path_factory):
    """First: chapter 1. Second: corrected, longer, and with chapter 2. Third: chapter 2 alone."""
    root = tmp_path_factory.mktemp("releases")
    course = shutil.copytree(TINY, root / "course")
    reference = course / "reference/ch01_basics.py"
    replace_in_file(reference, "import exercise\n", "import exercise\n\nNARROW = 1\n")
    replace_in_file(reference, "Return the mean of", "Return the mean (均值, xᵀ) of")
    run_grader("handout", root / "first", "--only", "01", cwd=course)
    replace_in_file(reference, "Return the mean (均值, xᵀ) of the rows of X.", CORRECTED)
    replace_in_file(
        reference, "variance(x: np.ndarray)", "variance(x: np.ndarray, unused: int = 0)"
    )
    reference.write_text(reference.read_text() + EXTRA)
    run_grader("handout", root / "second", cwd=course)
    run_grader("handout", root / "third", "--only", "02", cwd=course)
    return root


@pytest.fixture(name="student_copy")
def copy_first_release(releases, tmp_path):
    directory = shutil.copytree(releases / "first", tmp_path / "copy")
    text = (directory / CHAPTER).read_text()
    (directory / CHAPTER).write_text(text.replace("raise NotImplementedError", STUDENT_CODE, 1))
    return directory


def find_release_zip(directory):
    return next(directory.glob("build/*.zip"))


def assert_second_release_installed(student_copy, releases):
    output = run_check_py(student_copy).stdout
    created = json.loads((releases / "second/release.json").read_text())["made"]
    assert f"of {created[:10]} {created[11:16]} UTC" in output.splitlines()[0]
    text = (student_copy / CHAPTER).read_text()
    assert (
        STUDENT_CODE in text and CORRECTED in text and "unused: int" in text and "均值" not in text
    )
    graded = read_exercises(student_copy / "build/check")
    assert [graded[name]["status"] for name in ("mean", "twice")] == ["passed", "todo"]
    namespace = {}
    exec(text, namespace)
    assert namespace["spread"].__defaults__ == (2,)


def test_update_applies_corrections_backs_up_and_reports(student_copy, releases):
    before = (student_copy / CHAPTER).read_bytes()
    (student_copy / "README.md").write_text("my notes")
    (student_copy / "manifest.json").write_bytes(
        (student_copy / "manifest.json").read_bytes().replace(b"\n", b"\r\n")
    )
    output = run_check_py(student_copy, "update", find_release_zip(releases / "second")).stdout
    for change in ("statement of mean was corrected", "added spread", "test_ch02_calls.py"):
        assert change in output
    assert CORRECTED in output.partition("It now says:")[2]
    assert [path.read_bytes() for path in student_copy.glob(f".backups/2*/{CHAPTER}")] == [before]
    assert (student_copy / "README.md").read_text() == "my notes"
    assert_second_release_installed(student_copy, releases)
    after = hash_tree(student_copy)
    assert (
        "already on release" in update_handout(load_course(student_copy), releases / "second")[-1]
    )
    assert hash_tree(student_copy) == after


def test_handout_and_update_announce_changed_points(run_grader, course, student_copy, tmp_path):
    run_grader("handout", tmp_path / "handout", cwd=course)
    replace_in_file(course / "reference/ch01_basics.py", "points=2", "points=3.5")
    announcement = "The points of mean changed from 2 to 3.5."
    output = run_grader("handout", tmp_path / "handout", cwd=course).stdout
    assert announcement in output and "points of twice" not in output
    assert announcement in update_handout(load_course(student_copy), tmp_path / "handout")


def test_extracting_release_over_copy_preserves_work(student_copy, releases):
    zipfile.ZipFile(find_release_zip(releases / "second")).extractall(student_copy)
    assert STUDENT_CODE in (student_copy / CHAPTER).read_text()
    assert_second_release_installed(student_copy, releases)


def test_checked_work_is_restored_after_directory_overwrite(student_copy, releases):
    run_check_py(student_copy)
    shutil.copytree(releases / "second", student_copy, dirs_exist_ok=True)
    assert STUDENT_CODE not in (student_copy / CHAPTER).read_text()
    assert_second_release_installed(student_copy, releases)


def test_extracted_zip_generates_stubs(releases, tmp_path):
    zipfile.ZipFile(find_release_zip(releases / "first")).extractall(tmp_path)
    assert "2 to do" in run_check_py(tmp_path).stdout
    assert (tmp_path / CHAPTER).read_bytes() == (releases / "first" / CHAPTER).read_bytes()


def test_single_chapter_release_keeps_other_chapters(student_copy, releases):
    replace_in_file(student_copy / CHAPTER, "X.mean(", "X.sum(")
    update_handout(load_course(student_copy), releases / "third")
    output = run_check_py(student_copy, status=1).stdout
    assert "This is the sum of the rows." in output and "ch02_calls: 1 to do" in output


def test_update_adds_no_stub_for_renamed_file(student_copy, releases):
    (student_copy / CHAPTER).rename(student_copy / "exercises/mine.py")
    (student_copy / "exercises/2023001_ch01_basics.py").write_text("from mine import *\n")
    update_handout(load_course(student_copy), releases / "second")
    run_check_py(student_copy, "mean")
    assert read_exercises(student_copy / "build/check")["mean"]["status"] == "passed"


def test_edited_test_is_backed_up_before_replacement(student_copy, releases):
    newer = shutil.copytree(releases / "second", student_copy.parent / "newer")
    case = "tests/public/test_ch01_basics.py"
    replace_in_file(newer / case, "Two rows", "Two long rows")
    replace_in_file(student_copy / case, "Two rows", "My rows")
    assert f"{case} was replaced" in "".join(update_handout(load_course(student_copy), newer))
    assert "Two long rows" in (student_copy / case).read_text()
    assert "My rows" in next(student_copy.glob(f".backups/*/{case}")).read_text()


CORRUPTIONS = {
    "older release": lambda new: replace_in_file(new / "release.json", '"made": "2', '"made": "1'),
    "another course": lambda new: replace_in_file(new / "release.json", "A tiny", "Another"),
    "not a handout": lambda new: (new / "release.json").unlink(),
    "is invalid": lambda new: (new / "release.json").write_text("{"),
    "lacks grader/files.py": lambda new: (new / "grader/files.py").unlink(),
    "would write to '../": lambda new: replace_in_file(
        new / "release.json", '"Makefile', '"../Makefile'
    ),
    "would write to 'exer": lambda new: replace_in_file(new / "release.json", "Makefile", CHAPTER),
    "valid manifest.json": lambda new: (new / "manifest.json").write_text("[{}]"),
}


@pytest.mark.parametrize("cause", CORRUPTIONS)
def test_invalid_release_is_rejected_without_changes(student_copy, releases, cause):
    new = shutil.copytree(releases / "second", student_copy.parent / "new")
    CORRUPTIONS[cause](new)
    before = hash_tree(student_copy)
    with pytest.raises(InputError) as error:
        update_handout(load_course(student_copy), new)
    [line] = str(error.value).splitlines()
    assert cause in line and hash_tree(student_copy) == before


def test_truncated_zip_is_rejected(run_grader, student_copy, releases, tmp_path):
    (tmp_path / "half.zip").write_bytes(find_release_zip(releases / "second").read_bytes()[:5000])
    assert (
        "not a readable zip"
        in run_grader("update", tmp_path / "half.zip", cwd=student_copy, status=2).stderr
    )


def apply_random_edits(stub, rng):
    """Return `stub` with random student edits, which may include a syntax error."""
    header, *functions = stub.split("\n\n\n")
    make_note = lambda: f"第{rng.randrange(10**6)}条笔记，这里是我自己写的内容"  # noqa: E731
    edits = [
        lambda f: f.replace(
            "raise NotImplementedError", f"y = {rng.random()}  # {make_note()}\n    return y"
        ),
        lambda f: f.replace(
            "raise NotImplementedError", f"raise NotImplementedError  # {make_note()}"
        ),
        lambda f: f.replace("    raise", f"    # {make_note()}\n    raise"),
        lambda f: f.replace('"""Return', f'"""{make_note()}\n    Return'),
        lambda f: f.replace(".\n", f". {make_note()}\n", 1),
        lambda f: f.replace(":\n", f":  # {make_note()}\n", 1),
        lambda f: f.replace("def ", "def my_", 1),
        lambda f: f.replace(": np.ndarray", f"{rng.randrange(99)}", 1),
        lambda f: f"# {make_note()}\n@staticmethod\n{f}",
        lambda f: f"{f}\n    # {make_note()}\n\n{f}",
        lambda f: f.replace("    ", "\t"),
    ]
    for _ in range(rng.randrange(1, 6)):
        index = rng.randrange(len(functions))
        functions[index] = rng.choice(edits)(functions[index])
    functions += [f"def helper():\n    return '{make_note()}'", f"WIDE = 7  # {make_note()}"][
        : rng.randrange(3)
    ]
    rng.shuffle(functions)
    lines = "\n\n\n".join([header, *functions, f"# {make_note()}"]).split("\n")
    if rng.random() < 0.4:
        syntax_error = rng.choice(
            ["x = (1,", '    """open', "def broken(:", "%matplotlib inline", "  if"]
        )
        lines.insert(rng.randrange(len(lines)), f"{syntax_error}  # {make_note()}")
    return rng.choice(["\n", "\r\n"]).join(lines)


def dump_functions(text):
    """Each function's code without its docstring, or None if the text does not parse."""
    try:
        compile(text, "chapter", "exec")
    except SyntaxError:
        return None
    functions = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
    return [(node.name, [ast.dump(part) for part in node.body[1:]]) for node in functions]


def test_update_preserves_random_student_edits(releases, tmp_path):
    # Without the grader's own files, which would only make each round slower.
    for name in ("first", "second"):
        shutil.copytree(
            releases / name, tmp_path / name, ignore=shutil.ignore_patterns("grader", "build")
        )
        record = json.loads((tmp_path / name / "release.json").read_text())
        record["files"] = {
            path: content_hash for path, content_hash in record["files"].items() if "/" not in path
        }
        (tmp_path / name / "release.json").write_text(json.dumps(record))
    stub = (releases / "first" / CHAPTER).read_text()
    for seed in range(120):
        rng = random.Random(seed)
        encoding = rng.choice(["utf-8", "utf-8", "utf-8-sig", "gbk", "gbk", "utf-16"])
        student_copy = shutil.copytree(tmp_path / "first", tmp_path / str(seed))
        saved = apply_random_edits(stub, rng).encode(encoding, "replace")
        (student_copy / CHAPTER).write_bytes(saved)
        update_handout(load_course(student_copy), tmp_path / "second")
        before, after = (
            saved.decode(encoding),
            (student_copy / CHAPTER).read_bytes().decode(encoding),
        )
        stub_lines = {
            line.strip() for line in stub.encode(encoding, "replace").decode(encoding).split("\n")
        }
        student_lines = [line for line in before.splitlines() if line.strip() not in stub_lines]
        remaining = iter(after.splitlines())
        assert all(line in remaining for line in student_lines), seed
        assert "def spread(" in after and "as a vector" in after, seed
        assert saved in [
            path.read_bytes() for path in student_copy.glob(f".backups/2*/{CHAPTER}")
        ], seed
        if (functions := dump_functions(before)) is not None:
            assert dump_functions(after)[: len(functions)] == functions, seed
