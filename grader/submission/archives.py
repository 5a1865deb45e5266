"""Recognise archives, and extract them in a child process with CPU and memory limits."""

import atexit
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE

import msgspec

from grader.course.config import Limits
from grader.errors import InputError
from grader.messages import Message, build_message

ARCHIVE_NAME = re.compile(r"\.(zip|7z|rar|tar|t[gx]z|tbz2?|tar[-( )\d]*\.(gz|bz2|xz|zst))$", re.I)
CODE_NAME = re.compile(r"\.(py|ipynb)$", re.I)
ATTACHMENT_NAME = re.compile(
    r"\.(pdf|docx?|docm|odt|rtf|wps|pages|pptx?|odp|caj|md|tex|html?"
    r"|png|jpe?g|gif|bmp|tiff?|webp|hei[cf]|svg)$",
    re.I,
)
_DOCUMENT_NAME = re.compile(r"\.((doc|xls|ppt)[xm]?|od[tsp]|pages|npz|pth?|whl|\w+\.gz)$", re.I)
_SIGNATURES = (b"PK\3\4", b"7z\xbc\xaf", b"Rar!", b"\x1f\x8b", b"BZh", b"\xfd7zXZ")
_IGNORED_NAMES = {"__macosx", "__pycache__", "site-packages", "venv", "thumbs.db", "desktop.ini"}


def is_archive(path: Path) -> bool:
    """Test the name, then the signature, except of document formats that are zip containers."""
    if not path.is_file():
        return False
    if ARCHIVE_NAME.search(path.name):
        return True
    return not _DOCUMENT_NAME.search(path.name) and read_signature(path).startswith(_SIGNATURES)


def read_signature(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(8)


def is_ignored_name(name: str) -> bool:
    """Whether `name` is a hidden or tool-generated file or directory."""
    return name.startswith((".", "~$")) or name.lower() in _IGNORED_NAMES


def is_data_name(name: str) -> bool:
    """Whether the submitted code may read a file of this name."""
    return not any(pattern.search(name) for pattern in (CODE_NAME, ARCHIVE_NAME, ATTACHMENT_NAME))


def get_data_limit(limits: Limits) -> float:
    """Return the limit in bytes on a submission's data files, which scratch holds up to 3 times."""
    return limits.scratch_mb * 2**20 / 4


def extract_submission(
    path: Path, directory: Path, limits: Limits, with_attachments: bool = False, label: str = ""
) -> list[Message]:
    """Extract recursively. A nested archive becomes a directory of the same name.

    Return the errors of the entries that are not code. They are raised if there is no code.
    """
    errors = _run_extractor(path, directory, limits, False, with_attachments, label or path.name)
    return [
        build_message(f"submission.{code}", archive=name, detail=detail)
        for name, (code, detail) in errors.items()
    ]


def extract_export(
    path: Path, directory: Path, limits: Limits, with_attachments: bool = False
) -> dict[Path, str]:
    """Extract one level of an LMS export, and return the error of each invalid entry.

    An invalid entry, or one that the grader does not read, becomes an empty file.
    """
    errors = _run_extractor(path, directory, limits, True, with_attachments, path.name)
    subject = Message("submission.export")
    return {
        directory / os.fsdecode(name.encode()): str(
            build_message(f"submission.{code}", archive=subject, detail=detail)
        )
        for name, (code, detail) in errors.items()
    }


def _run_extractor(
    path: Path, directory: Path, limits: Limits, is_export: bool, with_attachments: bool, label: str
) -> dict[str, tuple[str, str]]:
    """Return the message code and detail of each invalid entry, by name."""
    child = _start_child(os.getpid())
    assert child.stdin and child.stdout
    request = str(path.absolute()), str(directory.absolute()), msgspec.to_builtins(limits)
    line = ""
    try:
        with suppress(BrokenPipeError):
            print(json.dumps([*request, is_export, with_attachments]), file=child.stdin, flush=True)
            line = child.stdout.readline()
    finally:
        if not line:
            _stop_child(child)
            _start_child.cache_clear()
    match json.loads(line or '["invalid", "extractor_exited", ""]'):
        case ["invalid", code, detail]:
            raise InputError(build_message(f"submission.{code}", archive=label, detail=detail))
        case ["system_error", number]:  # never attributed to the student
            raise OSError(number, os.strerror(number), str(directory))
        case reply:
            return reply[1]


@cache
def _start_child(parent_pid: int) -> subprocess.Popen[str]:
    """Start one extractor for each calling process. It exits when its stdin closes."""
    code = "import sys; sys.path.append(sys.argv[1]); import grader.submission.extractor as m"
    package_parent = str(Path(__file__).parents[2])
    command = [sys.executable, "-P", "-c", f"{code}; m.serve_requests()", package_parent]
    env = os.environ | {"LC_ALL": "C.UTF-8"}
    child = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True, env=env)
    atexit.register(_stop_child, child)
    return child


def _stop_child(child: subprocess.Popen[str]) -> None:
    with suppress(BrokenPipeError), child:
        child.kill()
