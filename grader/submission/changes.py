"""Detect saved source files by polling."""

import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from grader.submission.archives import CODE_NAME

_POLL_SECONDS = 0.01  # a dozen files are cheap to poll, and polling works on every file system


def watch_saves(directory: Path) -> Iterator[set[str]]:
    """Yield the names of the changed modules after each save, starting with all of them."""
    reported: dict[Path, tuple[int, int]] | None = None
    previous = _stat_sources(directory)
    while True:
        time.sleep(_POLL_SECONDS)
        current = _stat_sources(directory)
        if current == previous and current != reported:  # stable for one poll: the write is done
            yield {path.stem for path, _ in current.items() ^ (reported or {}).items()}
            reported = current
        previous = current


def create_save_detector(directory: Path) -> Callable[[], bool]:
    """Return a function that tells whether a source file has been saved since this call."""
    versions = _stat_sources(directory)
    return lambda: _stat_sources(directory) != versions


def _stat_sources(directory: Path) -> dict[Path, tuple[int, int]]:
    """Cover the scripts, notebooks and data in `directory`, and the code in its parent."""
    versions = {}
    neighbors = [path for path in directory.parent.glob("[!.]*") if CODE_NAME.search(path.name)]
    for path in [*directory.glob("[!.]*"), *neighbors]:
        with suppress(FileNotFoundError):
            status = path.stat()
            if stat.S_ISREG(status.st_mode) and not path.name.endswith(("~", ".tmp")):
                versions[path] = status.st_mtime_ns, status.st_size
    return versions
