"""Helpers shared by the handout, update and pack tests."""

import hashlib
import subprocess
import sys
import sysconfig
import zipfile

from tests.grader.conftest import TINY

CHAPTER = "exercises/ch01_basics.py"
CORRECT_SOURCE = """import numpy as np


def mean(X):
    return np.mean(X, axis=0)


def variance(x):
    if not len(x):
        raise ValueError
    return np.var(x)
"""
N_MINUS_ONE = CORRECT_SOURCE.replace("np.var(x)", "np.var(x, ddof=1)")
SITE_PACKAGES = sysconfig.get_path(
    "purelib"
)  # as a path, so its link to this checkout is not followed
SEED = (TINY / "course.toml").read_text().split('"')[3]


def hash_tree(directory):
    files = (p for p in directory.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    return {
        p.relative_to(directory).as_posix(): hashlib.sha256(p.read_bytes()).digest() for p in files
    }


def run_process(*command, status=0, **options):
    process = subprocess.run(
        list(map(str, command)), capture_output=True, encoding="utf-8", timeout=600, **options
    )
    assert process.returncode == status, process.stdout + process.stderr
    return process


def run_check_py(directory, *args, **options):
    return run_process(sys.executable, directory / "check.py", *args, **options)


def create_bare_environment(directory):
    """Create a venv without the grader. It reuses this site-packages, so it needs no network."""
    run_process(sys.executable, "-m", "venv", "--without-pip", directory)
    [packages] = directory.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(SITE_PACKAGES)
    return directory / "bin" / "python"


STEP_HINTS = """[mean]
steps = ["Average each of the $d$ columns separately.", "Reduce along the first axis of `X`."]

[variance]
steps = ["The variance is the mean squared deviation from the mean."]
"""


def add_step_hints(course, text=STEP_HINTS):
    (course / "reference/hints").mkdir(exist_ok=True)
    (course / "reference/hints/ch01_basics.toml").write_text(text, "utf-8")


def read_texts(directory):
    """Return the text of every file under `directory`, including zip members."""
    texts = {str(p): p.read_bytes() for p in directory.rglob("*") if p.is_file()}
    for path in directory.rglob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            texts |= {f"{path}/{name}": archive.read(name) for name in archive.namelist()}
    return {name: data.decode(errors="replace") for name, data in texts.items()}
