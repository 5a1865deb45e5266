"""Digests that decide whether a stored result still holds."""

import hashlib
import os
import sys
from importlib.metadata import version
from pathlib import Path

from grader import __version__
from grader.course.config import Course
from grader.course.digest import compute_files_digest, compute_libraries_digest


def collect_versions(course: Course, excluded: list[Path]) -> dict[str, str]:
    """Return the version of everything, except student code, that can affect a score.

    `excluded` are the batch's own inputs and outputs, which may lie in the course's directory.
    """
    digest = hashlib.sha256()
    for directory, subdirectories, names in os.walk(Path(__file__).parents[1]):
        subdirectories[:] = sorted(set(subdirectories) - {"__pycache__"})  # written by runs
        for path in (Path(directory, name) for name in sorted(names)):
            if path.suffix not in (".pyc", ".po") and path.is_file():
                digest.update(path.read_bytes())
    return {
        "course": course.compute_digest(),
        "course files": compute_files_digest(course, excluded),
        "grader": f"{__version__}+{digest.hexdigest()[:8]}",
        "numpy": version("numpy"),
        "libraries": compute_libraries_digest(),
        "Python": "{}.{}.{}".format(*sys.version_info),
    }


def hash_values(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]
