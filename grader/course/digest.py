"""Digests of the files and libraries that cases may read, for the regrade cache.

A course directory often holds submissions and results too. Whatever is not recognised as one of
those is hashed, because a needless regrade costs only time.
"""

import hashlib
import os
import re
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.course.config import Course

_SOURCE_DIRECTORIES = ("reference", "tests")
# course.toml counts by its parsed settings, so that a new due time causes no regrade.
_IGNORED_NAMES = ("course.toml", "exercises", "locale", "__pycache__")
# A directory with one of these is a virtual environment, a batch, a report or a handout.
_OUTPUT_MARKERS = {"pyvenv.cfg", "conda-meta", "batch.json", "feedback.html", "release.json"}
# These count only if the course's code names them, or the top-level directory that holds them.
_UNLIKELY_INPUT = re.compile(
    r"^(\.|(build|dist|history)/|total\.)|\.(zip|rar|7z|tar|t?gz|bz2|xz|md|log|html|pdf|docx?)$"
)
_MAX_HASHED_BYTES = 16 << 20  # a larger file counts by its size and modification time


def compute_files_digest(course: Course, excluded: Collection[Path]) -> str:
    """Hash the files under the course's root, except the resolved paths in `excluded`."""
    digest = hashlib.sha256()
    root_length = len(course.root.parts)
    for path in _list_input_files(course, set(excluded)):
        status = path.stat()
        content = b"%d" % status.st_mtime_ns
        if status.st_size <= _MAX_HASHED_BYTES and os.access(path, os.R_OK):
            content = path.read_bytes()
        digest.update(ascii((path.parts[root_length:], status.st_size)).encode())
        digest.update(content)
    return digest.hexdigest()[:16]


def compute_libraries_digest() -> str:
    """Hash the name and version of every installed distribution."""
    directories = [Path(entry) for entry in sys.path if os.path.isabs(entry)]
    names = {path.name for directory in directories for path in directory.glob("*.*-info")}
    return hashlib.sha256(ascii(sorted(names)).encode()).hexdigest()[:16]


def _list_input_files(course: Course, excluded: set[Path]) -> list[Path]:
    entries = [p for p in sorted(course.root.iterdir()) if p.name not in _IGNORED_NAMES]
    sources = [p for p in entries if p.name in _SOURCE_DIRECTORIES or p.suffix == ".py"]
    excluded = excluded - set(sources)  # reference/ may itself be graded
    files = [path for entry in sources for path in _walk_inputs(entry, excluded, set())]
    modules = [path for path in files if _may_run_in_grading(path, course.root)]
    code = b"\n".join(path.read_bytes() for path in modules)
    for entry in entries:
        if entry in sources or entry.name == ".git":
            continue
        paths = _walk_inputs(entry, excluded, set())
        name = os.fsencode(entry.name)
        if re.search(re.escape(name) + b"[\"'/]", code):
            files += paths
        elif not _UNLIKELY_INPUT.search(f"{entry.name}/"):
            files += _drop_submissions(course, list(paths))
    return files


def _may_run_in_grading(path: Path, root: Path) -> bool:
    """Tests of the grader or of the course name files that no case reads, such as build/."""
    directory = path.parts[len(root.parts) :][:2]
    if path.suffix != ".py" or directory == ("tests", "grader"):
        return False
    is_case_module = directory in (("tests", "public"), ("tests", "hidden"))
    return is_case_module or not path.name.startswith("test_")


def _drop_submissions(course: Course, paths: list[Path]) -> list[Path]:
    """`paths` are the files of one top-level entry that the course's code does not name."""
    code_names = " ".join(p.name.lower() for p in paths if p.suffix in (".py", ".ipynb"))
    has_chapter = any(chapter.id.lower() in code_names for chapter in course.chapters)
    if has_chapter and "__init__.py" not in code_names:
        return []
    return [p for p in paths if not _UNLIKELY_INPUT.search(p.relative_to(course.root).as_posix())]


def _walk_inputs(path: Path, excluded: set[Path], visited: set[Path]) -> Iterator[Path]:
    """Follow links, since a data set may be stored elsewhere. `visited` stops cycles."""
    if path.is_file():
        if path not in excluded:
            yield path
        return
    if not path.is_dir() or not os.access(path, os.R_OK | os.X_OK):
        return
    resolved, names = path.resolve(), sorted(os.listdir(path))
    if resolved in excluded or resolved in visited or _OUTPUT_MARKERS.intersection(names):
        return
    visited.add(resolved)
    for name in names:
        if name not in ("__pycache__", ".git", ".private", ".pytest_cache"):
            yield from _walk_inputs(path / name, excluded, visited)
