"""`make demo`: generate an LMS export of model-written submissions, and grade it."""

import argparse
import io
import json
import random
import shlex
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

from classroom import ROOT, STYLES, Student, disguise_source, generate_class
from written_work import QUESTION, generate_written_work

from grader.course.config import load_course

CHAPTER = "ch02_bayes"
FILE_NAME = f"{CHAPTER}.py"
MIN_CLASS_SIZE = 12


def write_demo_inputs(directory: Path, student_count: int, seed: int) -> dict[str, list[str]]:
    """Write download.zip, roster.csv and last-year.zip. Return the copiers' IDs by source."""
    rng, students = random.Random(seed), generate_class(student_count, seed, CHAPTER)
    students[1] = replace(students[1], name=students[0].name)
    absent, resubmitted, damaged, anonymous, invalid_syntax = students[2:7]
    styles = {path.stem: path.read_text("utf-8") for path in (STYLES / CHAPTER).glob("*.py")}
    copy_sources = {
        "a solution passed round": (student_count // 3, styles["plain"]),
        "a friend's solution": (2, styles["objects"]),
        "last year's solution": (1, styles["careful"]),
        "the reference": (1, (ROOT / "reference" / FILE_NAME).read_text("utf-8")),
    }
    available_indices = rng.sample(range(7, student_count), student_count - 7)
    copiers = {}
    for source, (count, text) in copy_sources.items():
        indices = sorted(available_indices.pop() for _ in range(count))
        copiers[source] = [students[index].id for index in indices]
        for index in indices:
            students[index] = replace(students[index], text=disguise_source(text, rng))

    uploads: dict[str, bytes] = {}
    for student in students:
        if student is invalid_syntax:
            student = replace(student, text=student.text.replace("    return", "    retrun", 1))
        if student not in (absent, resubmitted, damaged, anonymous):
            uploads |= _build_upload(student, rng)
    stem = f"{resubmitted.id}-{resubmitted.name}"
    uploads[f"{stem}.zip"] = _build_zip({FILE_NAME: b"import numpy as np\n"})
    uploads[f"{stem}(2).zip"] = _build_zip({FILE_NAME: resubmitted.text.encode()})
    truncated_zip = _build_zip({FILE_NAME: damaged.text.encode()})[:900]
    uploads[f"{damaged.id}-{damaged.name}.zip"] = truncated_zip
    uploads[f"{anonymous.name}的作业.zip"] = _build_zip({FILE_NAME: anonymous.text.encode()})

    for index, student in enumerate(students[7:-1]):  # the last student forgets the proof
        extension, data = generate_written_work(index)
        uploads[f"{student.id}-{student.name}-proof.{extension}"] = data

    directory.mkdir(parents=True, exist_ok=True)
    (directory / "download.zip").write_bytes(_build_zip(uploads))
    stub = load_course(ROOT).get_chapter(CHAPTER).stub
    files = {
        f"2026017/{FILE_NAME}": styles["careful"].encode(),
        f"2026018/{FILE_NAME}": stub.encode(),
    }
    (directory / "last-year.zip").write_bytes(_build_zip(files))
    rows = [f"{i},{student.id},{student.name}" for i, student in enumerate(students, 1)]
    roster = "\r\n".join(["模式识别与机器学习 选课名单,,", "序号,学号,姓名", *rows])
    (directory / "roster.csv").write_bytes(roster.encode("gb18030"))
    return copiers


def _build_upload(student: Student, rng: random.Random) -> dict[str, bytes]:
    """Package `student.text` in a randomly indices upload layout."""
    name = rng.choice("-_ +").join(rng.sample([student.id, student.name], 2))
    code = student.text.encode()
    cell = {"cell_type": "code", "source": student.text, "metadata": {}, "outputs": []}
    notebook = json.dumps({"cells": [cell], "nbformat": 4, "nbformat_minor": 4, "metadata": {}})
    windows_code = student.text.replace("\n", "\r\n").encode("utf-8-sig")
    return rng.choice(
        [
            {f"{name}/{FILE_NAME}": code},
            {f"{name}/{CHAPTER} (1).py": windows_code, f"{name}/实验报告.docx": b""},
            {f"{name}/{CHAPTER}.ipynb": notebook.encode()},
            {
                f"{name}.zip": _build_zip(
                    {f"作业/exercises/{FILE_NAME}": code, "__MACOSX/._作业": b""}
                )
            },
            {f"{name}.zip": _build_zip({"code.zip": _build_zip({FILE_NAME: code})})},
            {f"{name}_{FILE_NAME}": code},
        ]
    )


def _build_zip(files: dict[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=90, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "demo", metavar="DIR")
    args = parser.parse_args()
    if args.students < MIN_CLASS_SIZE:
        parser.error(f"the demo needs at least {MIN_CLASS_SIZE} students")
    output_directory = args.out.resolve()
    print(f"Writing {args.students} model-written submissions to {output_directory}.")
    print("Plagiarised copies:")
    for source, copiers in write_demo_inputs(output_directory, args.students, args.seed).items():
        print(f"  of {source}: {' '.join(copiers)}")
    command = [
        "batch",
        "download.zip",
        "--only",
        CHAPTER,
        "--only",
        QUESTION,
        "--roster",
        "roster.csv",
    ]
    command += ["--earlier", "last-year.zip", "--course", str(ROOT)]
    command += ["--out", str(output_directory / "results")]
    print("\n$ grader", *command, flush=True)
    status = subprocess.call([sys.executable, "-m", "grader", *command], cwd=output_directory)
    if not status:
        executable = Path(sys.executable).with_name("grader")
        print("\nTo mark the proofs in a browser, run this and open the link that it prints:")
        print(" ", shlex.join([str(executable), "review", str(output_directory / "results")]))
    return status


if __name__ == "__main__":
    sys.exit(main())
