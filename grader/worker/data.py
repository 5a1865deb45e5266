"""Keep a submission's data files in the scratch directory, as they were submitted."""

import os
import posixpath
from contextlib import suppress
from pathlib import Path, PurePosixPath

from grader.worker.scratch import clear_directory

_MAX_PARENT_LEVELS = 2


class DataDirectory:
    def __init__(self, root: str, data: dict[str, bytes]) -> None:
        self.root, self.data = root, data

    def restore_files(self, script_path: str) -> str:
        """Discard every change, and return the working directory for `script_path`."""
        directory = posixpath.dirname(script_path) if self.data else ""
        files = self._arrange_files(directory) if self.data else {}
        with suppress(OSError):  # Windows cannot delete an open file
            if not files:
                clear_directory(self.root)
            elif not self._contains_exactly(files, directory):
                clear_directory(self.root)
                self._write_files(files, directory)
        return os.path.join(self.root, directory)

    def _arrange_files(self, directory: str) -> dict[str, bytes]:
        # The student may have run the script from a parent directory, so paths that are relative
        # to one also resolve. The nearest directory takes precedence.
        files, parent = dict(self.data), directory
        for _ in range(_MAX_PARENT_LEVELS):
            parent = posixpath.dirname(parent)
            prefix = posixpath.join(parent, "")
            for path, content in self.data.items():
                if path.startswith(prefix):
                    files.setdefault(posixpath.join(directory, path.removeprefix(prefix)), content)
        return files

    def _write_files(self, files: dict[str, bytes], directory: str) -> None:
        Path(self.root, directory).mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            with suppress(OSError):  # a file and a directory of the same name
                target = Path(self.root, path)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)

    def _contains_exactly(self, files: dict[str, bytes], directory: str) -> bool:
        """Compare contents: timestamps are too coarse to reveal every write."""
        leaves = map(PurePosixPath, [*files, posixpath.join(directory, "_")])
        directories = {str(parent) for path in leaves for parent in path.parents}
        file_count = 0
        with suppress(OSError):
            for parent in directories:
                for entry in list(os.scandir(os.path.join(self.root, parent))):
                    path = str(PurePosixPath(parent, entry.name))
                    if entry.is_file(follow_symlinks=False):
                        if Path(entry).read_bytes() != files.get(path):
                            return False
                        file_count += 1
                    elif path not in directories:
                        return False
            return file_count == len(files)
        return False
