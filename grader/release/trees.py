"""Convert between in-memory file trees, directories and zips."""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.files import write_atomic

Files = dict[str, bytes]  # file contents by relative POSIX path
# Bytecode could leak code that has been removed from the source.
_IGNORED_PATH = re.compile(r"(^|/)__pycache__/|(\.pyc|~|\.partial)$")


def read_tree(root: Path, *patterns: str, prefix: str = "") -> Files:
    """Read the files that match the glob `patterns`, keyed by `prefix` plus the relative path."""
    return {
        prefix + path.relative_to(root).as_posix(): path.read_bytes()
        for pattern in patterns
        for path in sorted(root.glob(pattern))
        if path.is_file() and not _IGNORED_PATH.search(path.as_posix())
    }


@contextmanager
def write_temporary_tree(files: Files) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as directory:
        for name, data in files.items():
            write_atomic(Path(directory, name), data)
        yield Path(directory)


def build_zip(files: Files, comment: bytes = b"") -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = comment
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
