"""The only directory that student code may write to. Its contents are untrusted."""

import os
from contextlib import suppress
from itertools import count
from os import urandom  # the original: determinism.py makes os.urandom predictable
from pathlib import Path

_MAX_ENTRIES = 2000


def get_scratch_directory(runtime_directory: Path | str) -> str:
    return os.path.join(runtime_directory, "root", "scratch")


def exceeds_limit(directory: str, max_bytes: float) -> bool:
    """Whether `directory` is over `max_bytes` or the entry limit, or cannot be listed."""
    size, entry_count, directories = 0, 0, [directory]
    try:
        for path in directories:
            for entry in os.scandir(path):
                size += entry.stat(follow_symlinks=False).st_size
                entry_count += 1
                if size > max_bytes or entry_count > _MAX_ENTRIES:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    directories.append(entry.path)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False


def measure_unlinked_files(pid: int, directory: str | None) -> int:
    """Return the bytes in deleted files that process `pid` keeps open. Linux only.

    Those that it maps from `directory` count too; reading the mappings takes a millisecond.
    """
    sizes: dict[int, int] = {}  # by inode
    with suppress(OSError):  # the process has exited, or /proc is not readable
        mappings = Path(f"/proc/{pid}/maps").read_text(errors="replace") if directory else ""
        for line in mappings.splitlines():
            if line.endswith(" (deleted)") and f" {directory}/" in line:
                addresses, _, offset, _, inode = line.split()[:5]
                start, end = (int(address, 16) for address in addresses.split("-"))
                size = int(offset, 16) + end - start
                with suppress(OSError):  # needs root
                    size = os.stat(f"/proc/{pid}/map_files/{start:x}-{end:x}").st_size
                sizes[int(inode)] = max(size, sizes.get(int(inode), 0))
        for entry in list(os.scandir(f"/proc/{pid}/fd")):
            with suppress(FileNotFoundError):
                if (status := entry.stat()).st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def clear_directory(directory: Path | str) -> None:
    """Move subdirectories up a level first, since `shutil.rmtree` fails on very deep trees."""
    if not os.listdir(directory):
        return
    names = (os.path.join(directory, f".{urandom(8).hex()}{index}") for index in count())
    while entries := list(os.scandir(directory)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry)
                continue
            os.chmod(entry, 0o700)
            for child in list(os.scandir(entry)):
                if child.is_dir(follow_symlinks=False):
                    os.chmod(child, 0o700)
                    os.rename(child, next(names))
                else:
                    os.unlink(child)
            os.rmdir(entry)


def remove_tree(directory: Path) -> None:
    with suppress(OSError):
        clear_directory(directory)
        directory.rmdir()
