"""Make a worker behave the same in a student's `check` as under confinement.

This is no security boundary: student code can undo all of it.
"""

import errno
import os
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from grader.worker.paths import list_readable_paths

_METADATA_FUNCTIONS = ("chmod", "fchmod", "chown", "fchown", "utime")
_WRITE_EVENTS = {f"os.{n}" for n in ("mkdir", "remove", "rmdir", "chmod", "chown", "utime")}
_REFUSED_EVENTS = {
    *("os.fork", "os.forkpty", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile"),
    *("subprocess.Popen", "os.kill", "os.killpg", "signal.pthread_kill", "os.link", "os.symlink"),
}
# Modules and fonts are installed in more places on a student's machine than on the grader's.
_LIBRARY_SUFFIXES = (".py", ".pyc", ".ttf", ".ttc", ".otf", ".afm")
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def install_substitutes() -> None:
    """Replace the functions that confinement cannot allow, or that describe the machine.

    The kernel cannot limit a change of mode, owner or times to one directory, so confinement
    refuses them all. shutil.copy needs them to succeed, so on scratch files they do nothing.
    """
    for name in _METADATA_FUNCTIONS:
        if hasattr(os, name):
            setattr(os, name, _skip_in_scratch(getattr(os, name)))
    os.truncate = _truncate_file
    os.cpu_count = lambda: 1


def refuse_forbidden_operations() -> None:
    """Make an unconfined worker raise where a confined one would."""
    scratch = Path.cwd().resolve()
    readable = [scratch, *list_readable_paths(), Path(__file__).resolve().parents[1]]
    if sys.platform != "linux":
        readable += [Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve()]

    def check_path(path: Any, is_write: bool) -> None:
        if isinstance(path, int) or (name := os.fsdecode(path or ".")) == os.devnull:
            return
        resolved = Path(os.path.realpath(name))
        if "__pycache__" in resolved.parts or resolved.is_relative_to(scratch):
            return
        if not is_write:
            is_library = name.lower().endswith(_LIBRARY_SUFFIXES) or name in sys.path
            if is_library or any(map(resolved.is_relative_to, readable)) or not resolved.exists():
                return
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)

    def check_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            check_path(arguments[0], bool(arguments[2] & _WRITE_FLAGS))
        elif event in _WRITE_EVENTS or event in ("os.listdir", "os.scandir"):
            check_path(arguments[0], event in _WRITE_EVENTS)
        elif event == "os.rename":
            check_path(arguments[0], True)
            check_path(arguments[1], True)
        elif event == "resource.setrlimit":
            raise ValueError("not allowed to raise maximum limit")
        elif event in _REFUSED_EVENTS or (event == "socket.__new__" and not _is_in_socketpair()):
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    os.system = lambda command: 127 << 8  # the status of a shell that could not be started
    sys.addaudithook(check_event)


def _is_in_socketpair() -> bool:
    frames = traceback.walk_stack(sys._getframe())
    names = (frame.f_code.co_name for frame, _ in frames)
    return any(name in ("socketpair", "_fallback_socketpair") for name in names)


def _skip_in_scratch(function: Callable[..., None]) -> Callable[..., None]:
    @wraps(function)
    def change_metadata(path: Any, *args: Any, **kwargs: Any) -> None:
        if not _is_in_scratch(path, kwargs.get("dir_fd")):
            function(path, *args, **kwargs)

    return change_metadata


def _is_in_scratch(path: Any, directory_fd: int | None) -> bool:
    status = os.stat(path, dir_fd=directory_fd)  # raises for a missing file, as the original does
    scratch = Path(os.environ.get("TMPDIR", os.devnull))
    if isinstance(path, int) or directory_fd is not None:
        return any(os.path.samestat(status, other.lstat()) for other in scratch.rglob("*"))
    return Path(os.path.realpath(os.fsdecode(path))).is_relative_to(scratch)


def _truncate_file(path: Any, length: int) -> None:
    """Before Linux 6.2, Landlock does not check truncate(2), so only ftruncate(2) is allowed."""
    with open(path, "r+b", closefd=not isinstance(path, int)) as file:
        file.truncate(length)
