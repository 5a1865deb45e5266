"""List the files of a submission, including those in archives, and classify them."""

import os
import re
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from grader.course.config import Course, Limits
from grader.errors import InputError
from grader.files import walk_files
from grader.messages import Text
from grader.submission import archives
from grader.submission.archives import ARCHIVE_NAME, ATTACHMENT_NAME, CODE_NAME, is_ignored_name
from grader.submission.model import SourceFile, build_note
from grader.text import decode_text

_SKIPPED_DIRECTORIES = {"reference", "tests"}
# Relative to a directory that holds course.toml: what the handout and its commands put there.
_COURSE_DIRECTORIES = ("grader", "build", "docs", "locale")
_COURSE_PATH = re.compile(
    rf"({'|'.join(_COURSE_DIRECTORIES)})/.*|check\.py|[^/]*\.(toml|ini)"
    r"|(hints/[^/]*|manifest|mistakes|release|written)\.json"
    r"|requirements\.txt|(README|CHANGELOG|LICENSE)[^/]*|Makefile|Dockerfile"
)
_MAX_ARCHIVES = 20
_MAX_DATA_FILES = 200
WRITTEN_DIRECTORY = "written"  # where students keep their answers to written questions
MAX_ATTACHMENT_COUNT = 100  # of one upload
MAX_ATTACHMENT_MB = 200
_TEXT_WORK_NAME = re.compile(r"(?<!requirements)\.txt$|\.ipynb$", re.I)


@dataclass
class Listing:
    limits: Limits
    paths: dict[str, Path] = field(default_factory=dict)  # by path relative to the submission
    errors: list[Text] = field(default_factory=list)  # of the files that cannot be extracted

    def list_code(self) -> list[str]:
        return [name for name in sorted(self.paths) if CODE_NAME.search(name)]

    def list_attachments(self) -> dict[str, Path]:
        """Return the documents and images, which are for markers and never for the code."""
        return {
            name: path
            for name, path in sorted(self.paths.items())
            if ATTACHMENT_NAME.search(name) and stat.S_ISREG(path.lstat().st_mode)
        }

    def list_written_work(self) -> dict[str, Path]:
        """Return the attachments, and the notebooks and text files, which may hold answers too."""
        return self.list_attachments() | {
            name: path
            for name, path in sorted(self.paths.items())
            if _TEXT_WORK_NAME.search(name) and stat.S_ISREG(path.lstat().st_mode)
        }

    def read_data(self, files: dict[str, SourceFile]) -> tuple[dict[str, bytes], list[Text]]:
        """Return the data files within the limit, and a note on the others."""
        statuses = {n: p.lstat() for n, p in self.paths.items() if archives.is_data_name(n)}
        sizes = {
            n: status.st_size for n, status in statuses.items() if stat.S_ISREG(status.st_mode)
        }
        if not sizes:
            return {}, []
        words = {word for file in files.values() for word in re.findall(r"[\w.-]+", file.text)}
        data: dict[str, bytes] = {}
        omitted, free_bytes = [], archives.get_data_limit(self.limits)
        for name in sorted(sizes, key=lambda n: (n.rpartition("/")[2] not in words, sizes[n], n)):
            if sizes[name] > free_bytes or len(data) == _MAX_DATA_FILES:
                omitted.append(name)
            else:
                data[name] = self.paths[name].read_bytes()
                free_bytes -= sizes[name]
        notes: list[Text] = []
        if omitted:
            limits = {
                "mb": f"{archives.get_data_limit(self.limits) / 2**20:g}",
                "max": _MAX_DATA_FILES,
            }
            notes.append(build_note("data_limit", paths=join_paths(omitted), **limits))
        return dict(sorted(data.items())), notes

    def add_path(self, name: str, path: Path) -> None:
        """Add the file `path` as `name`, or the contents of the directory `path` under `name`."""
        if path.is_symlink() or not path.is_dir():
            self.paths[name] = path
            return

        def is_skipped(name: str) -> bool:
            return is_ignored_name(name) or name.lower() in _SKIPPED_DIRECTORIES

        for file in walk_files(path, self.limits.archive_entries, is_skipped):
            if not is_ignored_name(file.name):
                self.paths[_join_name(name, file.relative_to(path).as_posix())] = file

    def remove_course_files(self) -> None:
        for marker in [name for name in self.paths if name.rpartition("/")[2] == "course.toml"]:
            prefix = marker.removesuffix("course.toml")
            for name in [name for name in self.paths if name.startswith(prefix)]:
                if _COURSE_PATH.fullmatch(name, len(prefix)):
                    del self.paths[name]


@contextmanager
def open_listing(
    parts: Path | Mapping[str, Path], limits: Limits, with_attachments: bool = False
) -> Iterator[Listing]:
    """List one path, or several by name. Extracted files exist until the context exits.

    Attachments inside an archive are extracted and listed only `with_attachments`.
    """
    listing = Listing(limits)
    if isinstance(parts, Path):
        if parts.is_dir():
            parts = {"": parts.resolve()}
        else:
            parts = {parts.name if CODE_NAME.search(parts.name) else "": parts}
    for name, path in parts.items():
        # A platform supplies `name`, which must stay a single component of a relative path.
        component = re.sub(r"[/\\\0]|^\.+$", "_", _join_name("", name))
        listing.add_path(component, path)
    packed = [
        name
        for name, path in sorted(listing.paths.items())
        if ARCHIVE_NAME.search(name)
        or (path in parts.values() and not CODE_NAME.search(name) and archives.is_archive(path))
    ]
    with ExitStack() as stack:
        for index, name in enumerate(packed):
            path = listing.paths.pop(name)
            if index >= _MAX_ARCHIVES:
                listing.errors.append(build_note("archive_limit", path=name, max=_MAX_ARCHIVES))
            elif name and (path.is_symlink() or not path.is_file()):
                listing.errors.append(build_note("not_regular_file", path=name))
            else:
                directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                try:
                    listing.errors += archives.extract_submission(
                        path, directory, limits, with_attachments, name
                    )
                    listing.add_path(name, directory)
                except InputError as error:
                    listing.errors.append(error.args[0])
        listing.remove_course_files()
        yield listing


def list_workspace(course: Course) -> Listing:
    """List the student's own files in the course directory. Archives are not extracted."""
    listing = Listing(course.limits)
    if course.has_reference:  # its other directories may hold a class's submissions
        listing.paths = {p.name: p for p in course.root.glob("[!.]*") if not p.is_dir()}
    else:
        for path in course.root.iterdir():
            is_skipped = (
                path.name in _COURSE_DIRECTORIES or path.name.lower() in _SKIPPED_DIRECTORIES
            )
            if not is_ignored_name(path.name) and not (is_skipped and path.is_dir()):
                listing.add_path(_join_name("", path.name), path)
    for name in ("exercises", "data", WRITTEN_DIRECTORY):
        if (course.root / name).is_dir():
            listing.add_path(name, (course.root / name).resolve())
    listing.remove_course_files()
    return listing


def join_paths(paths: list[str]) -> str:
    return ", ".join(paths[:5] if len(paths) <= 5 else [*paths[:5], "…"])


def _join_name(directory: str, name: str) -> str:
    if re.search("[\udc80-\udcff]", name):  # bytes that are not UTF-8
        name = decode_text(os.fsencode(name))
    return f"{directory}/{name}" if directory else name
