"""Write stored.tar.xz with release 1.0.0: `python generate.py CHECKOUT`. See README.md."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

MEAN = "def mean(X):\n    return X.mean(axis=0)\n"
VARIANCE = "def variance(x):\n    if not len(x):\n        raise ValueError\n    return x.var()\n"
TWICE = "def twice(f, x):\n    return f(f(x))\n"
NAMES = ["张伟", "李娜", "王芳", "赵磊", "Ann Lee", "Bo Chen", "Cy Diaz"]
STUDENTS = {f"00{index}": name for index, name in enumerate(NAMES, 23001)}
SOURCES = {  # 0023007 submits nothing
    "0023001": MEAN + VARIANCE,
    "0023002": MEAN + VARIANCE.replace("x.var()", "x.var(ddof=1)"),
    "0023003": MEAN + "def variance(x):\n    return x.var()\n",
    "0023004": MEAN + VARIANCE,
    "0023005": MEAN,
    "0023006": VARIANCE,
}
ASSIGNMENTS = """
[assignments.hw1]
exercises = ["ch01_basics"]
due = 2020-03-01T23:59:00+08:00
weight = 2

[assignments.hw2]
exercises = ["twice"]
due = 2020-04-01T23:59:00+08:00
"""
POLICY = """drop = ["test_no_samples"]

[late]
percent_per_day = 10

[students."0023001"]
due = 2020-03-04T23:59:00+08:00
received = 2020-03-03T12:00:00+08:00

[students."0023002"]
adjust = [{ points = 0.5, reason = "Appeal upheld" }]

[students."0023004"]
received = 2020-03-03T12:00:00+08:00
"""
PLAN = """[weights]
hw2 = 3

[columns.exam]
file = "exam.csv"
header = "期末成绩"
out_of = 100
weight = 5

[students]
0023007 = { hw2 = "excused", exam = 71.5 }
"""


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def run_grader(*arguments):
    subprocess.run([CHECKOUT / ".venv/bin/grader", *arguments], cwd=ROOT, check=True)


def write_inputs():
    shutil.copytree(CHECKOUT / "tests/grader/tiny", ROOT / "course")
    write_file(ROOT / "course/course.toml", (ROOT / "course/course.toml").read_text() + ASSIGNMENTS)
    roster = ["学号,姓名"]
    exam = ["学号,期末成绩"]
    sheet = ["Student,ID,SIS User ID,SIS Login ID,Section,hw1 (77)", "    Points Possible,,,,,100"]
    for index, (student, name) in enumerate(STUDENTS.items()):
        roster.append(f"{student},{name}")
        exam.append(f"{student},{90 - 5 * index}")
        sheet.append(f"{name},{500 + index},{student},login{index},A,")
    for name, rows in {"roster.csv": roster, "exam.csv": exam, "sheet.csv": sheet}.items():
        write_file(ROOT / name, "\n".join(rows) + "\n")
    for student, source in SOURCES.items():
        write_file(ROOT / "submissions" / student / "ch01_basics.py", source)
        write_file(ROOT / "submissions" / student / "ch02_calls.py", TWICE)
    write_file(ROOT / "term.toml", PLAN)


def write_batches():
    batch = ["batch", "submissions", "--course=course", "--roster=roster.csv"]
    hw1 = [*batch, "--only=hw1", "--out=results/hw1", "--sheet=sheet.csv"]
    run_grader(*batch, "--only=hw2", "--out=results/hw2")
    run_grader(*hw1)
    write_file(ROOT / "results/hw1/policy.toml", POLICY)
    gradebook = ROOT / "results/hw1/gradebook.csv"
    text = gradebook.read_bytes().decode()
    text = text.replace("Ann Lee,2,", "Ann Lee,3.25,").replace("Bo Chen,2,", "Bo Chen,excused,")
    gradebook.write_bytes(text.encode())
    run_grader(*hw1)
    total = ["total", "results/hw1", "results/hw2", "--course=course", "--plan=term.toml"]
    run_grader(*total, "--out=total.csv")
    run_grader("grade", "submissions/0023002", "--course=course", "--out=graded")


def write_handouts():
    run_grader("handout", "handout", "--course=course", "--only=hw1")
    [release] = ROOT.glob("handout/build/*.zip")
    shutil.unpack_archive(release, ROOT / "student")
    release.unlink()  # it repeats the directory, and would double the size of the archive
    check = [CHECKOUT / ".venv/bin/python", "check.py"]
    subprocess.run(check, cwd=ROOT / "student", check=True)
    chapter = ROOT / "student/exercises/ch01_basics.py"
    solution = "return average_rows(X)  # 我的解答"
    source = chapter.read_text("utf-8").replace("raise NotImplementedError", solution, 1)
    write_file(chapter, source + "\n\nfrom my_tools import average_rows\n")
    write_file(chapter.with_name("my_tools.py"), MEAN.replace("def mean", "def average_rows"))
    subprocess.run(check, cwd=ROOT / "student", check=True)


def filter_member(member):
    if "__pycache__" in member.name:
        return None
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    CHECKOUT = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as directory:
        ROOT = Path(directory)
        write_inputs()
        write_batches()
        write_handouts()
        run_grader("init", "initialized")
        with tarfile.open(Path(__file__).with_name("stored.tar.xz"), "w:xz") as archive:
            for path in sorted(ROOT.iterdir()):
                archive.add(path, path.name, filter=filter_member)
