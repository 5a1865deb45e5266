"""Read a submission: its attempts, the modules that they import, and its data files."""

import os
import posixpath
import re
import stat
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from grader.course.config import Course
from grader.errors import InputError
from grader.messages import Text
from grader.protocol.messages import ModuleLinks
from grader.submission.archives import CODE_NAME, is_archive, is_data_name
from grader.submission.attempts import AttemptFinder, is_named_after
from grader.submission.bindings import ParsedFile
from grader.submission.listing import Listing, join_paths, list_workspace, open_listing
from grader.submission.model import (
    SourceFile,
    Submission,
    build_note,
    find_imported_names,
    may_read_files,
    normalize_module_name,
)
from grader.submission.notebook import build_cell_file, normalize_newlines, read_notebook
from grader.text import decode_source, decode_text

_MAX_CODE_FILES = 200
_MAX_HELPERS = 50
_TOTAL_SOURCE_FACTOR = 4  # times `source_mb`: the code that is searched for attempts


def read_submission(path: Path, course: Course) -> Submission:
    """Read a directory, an archive or a single file. Links inside it are never followed."""
    if not path.exists():
        raise InputError(build_note("not_found", path=path))
    if not path.is_dir():
        if CODE_NAME.search(path.name) and path.is_symlink():
            raise InputError(build_note("link", path=path))
        if not CODE_NAME.search(path.name) and not is_archive(path):
            raise InputError(build_note("unsupported_type", path=path))
    return read_parts(path, course, str(path))


def read_parts(parts: Path | Mapping[str, Path], course: Course, label: str) -> Submission:
    """Read several files, directories or archives, keyed by name, as one submission."""
    with open_listing(parts, course.limits) as listing:
        return _Reader(listing, course).build_submission(label)


def read_workspace(course: Course, substitutes: Mapping[str, Path] | None = None) -> Submission:
    """Read the student's work in `course`. Paths are relative to the course's root.

    `substitutes` maps such a path to a file that is read in its place.
    """
    listing = list_workspace(course)
    listing.paths.update(substitutes or {})
    return _Reader(listing, course).build_submission(str(course.root / "exercises"))


def get_submission_name(path: Path) -> str:
    """Return the default student ID: the directory name, or the file name without extension."""
    name = Path(os.path.abspath(path)).name
    return name if path.is_dir() else re.sub(r"(?i)(\.tar)?\.\w+$", "", name)


class _Reader:
    def __init__(self, listing: Listing, course: Course) -> None:
        self.listing, self.course = listing, course
        self.submission = Submission({})
        self.errors: dict[str, Text] = {}  # by path
        self.unsearched: list[str] = []
        self._sources: dict[str, SourceFile] = {}  # by path
        self._written_data: dict[str, bytes] = {}  # by `%%writefile` cells
        self._imports: dict[str, dict[str, str]] = {}  # by module
        self._helper_paths: dict[str, list[str]] = defaultdict(list)  # by normalized name
        self._helper_count = 0

    def build_submission(self, label: str) -> Submission:
        submission = self.submission
        self._read_code_files()
        finder = AttemptFinder(list(self._sources.values()), self.course)
        for path in sorted({*self.listing.list_code(), *self._sources}):
            self._helper_paths[normalize_module_name(SourceFile(path, "").stem)].append(path)
        submission.files.update({c: parsed.file for c, parsed in finder.chapter_files.items()})
        self._add_helpers()
        for exercise, files in finder.attempts.items():
            modules = tuple(self._add_attempt(file, exercise.chapter) for file in files)
            if modules != (exercise.chapter,) or any(
                exercise in e for e in finder.borrowed.values()
            ):
                submission.attempts.setdefault(exercise.chapter, {})[exercise.name] = modules
        self._add_helpers()
        if not submission.files:
            errors = [*self.errors.values(), *self.listing.errors]
            raise InputError(errors[0] if errors else build_note("no_attempt", path=label))
        self._link_modules(finder)
        data_notes: list[Text] = []
        has_data = self._written_data or any(map(is_data_name, self.listing.paths))
        if has_data and may_read_files(submission.files):
            data, data_notes = self.listing.read_data(submission.files)
            submission.data.update(data | self._written_data)
        submission.notes.update(finder.notes)
        if notes := self._report_errors() + data_notes:
            submission.notes[""] = notes
        return submission

    def _read_code_files(self) -> None:
        """Read the likeliest files first, up to the limits. Chapter files are always read."""

        def is_named(path: str) -> bool:
            stem = SourceFile(path, "").stem
            return any(is_named_after(stem, chapter.id) for chapter in self.course.chapters)

        paths = self.listing.list_code()
        paths.sort(key=lambda path: (not is_named(path), path.count("/")))
        free_size = _TOTAL_SOURCE_FACTOR * self.course.limits.source_mb * 2**20
        for index, path in enumerate(paths):
            is_exempt = index < len(self.course.chapters) and is_named(path)
            if index >= _MAX_CODE_FILES or (free_size <= 0 and not is_exempt):
                self.unsearched = paths[index:]
                return
            if file := self._read_source(path):
                free_size -= len(file.text)

    def _read_source(self, path: str) -> SourceFile | None:
        if path not in self._sources and path not in self.errors:
            try:
                self._sources[path] = self._decode_file(path)
            except InputError as error:
                self.errors[path] = error.args[0]
            except PermissionError:
                self.errors[path] = build_note("permission_denied", path=path)
        return self._sources.get(path)

    def _decode_file(self, path: str) -> SourceFile:
        status, limits = self.listing.paths[path].lstat(), self.course.limits
        if not stat.S_ISREG(status.st_mode):
            raise InputError(build_note("not_regular_file", path=path))
        is_notebook = path.lower().endswith(".ipynb")
        limit = limits.notebook_mb if is_notebook else limits.source_mb
        if status.st_size > limit * 2**20:
            raise InputError(build_note("file_too_large", path=path, mb=f"{limit:g}"))
        data = self.listing.paths[path].read_bytes()
        if not is_notebook:
            return SourceFile(path, normalize_newlines(decode_source(data)))
        notebook, written = read_notebook(decode_text(data), path)
        if len(notebook.text) + sum(map(len, written.values())) > limits.source_mb * 2**20:
            raise InputError(build_note("code_too_large", path=path, mb=f"{limits.source_mb:g}"))
        for name, content in list(written.items())[:_MAX_HELPERS]:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            if name.lower().endswith(".py"):
                file = build_cell_file(notebook, name, content)
                self._sources[file.path] = file
            elif not re.search(r"^[/.]|[\\:\0]", target):
                self._written_data[target] = content.encode()
        return notebook

    def _add_attempt(self, parsed: ParsedFile | None, chapter_id: str) -> str:
        """Return the module name of `parsed`, which is added unless it already has one."""
        if parsed is None or self.submission.files.get(chapter_id) is parsed.file:
            return chapter_id
        return self._add_module(parsed.file, "attempt")

    def _add_module(self, file: SourceFile, prefix: str) -> str:
        files = self.submission.files
        unused_name = f"{prefix}-{len(files)}"
        module = next((name for name, other in files.items() if other is file), unused_name)
        files[module] = file
        return module

    def _add_helpers(self) -> None:
        """Add the modules that the files import. A helper module cannot shadow a library."""
        files = self.submission.files
        libraries = {*sys.stdlib_module_names, *self.course.allowed_imports, "grader"}
        while module := next((module for module in files if module not in self._imports), None):
            imports = self._imports[module] = {}
            for name in dict.fromkeys(find_imported_names(files[module].text)):
                if name in libraries or not (helper := self._find_helper(name, files[module])):
                    continue
                if all(helper is not file for file in files.values()):
                    self._helper_count += 1
                if self._helper_count > _MAX_HELPERS:
                    path = files[module].path
                    raise InputError(build_note("helper_limit", path=path, max=_MAX_HELPERS))
                if files.setdefault(name, helper) is not helper:
                    imports[name] = self._add_module(helper, name)

    def _find_helper(self, name: str, importer: SourceFile) -> SourceFile | None:
        def rank_path(path: str) -> tuple[object, ...]:
            distance = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{importer.path}"))
            is_exact = SourceFile(path, "").stem == name
            return not path.lower().endswith(".py"), distance.count("/"), not is_exact

        paths = [p for p in self._helper_paths.get(name.lower(), ()) if p != importer.path]
        return self._read_source(min(paths, key=rank_path)) if paths else None

    def _link_modules(self, finder: AttemptFinder) -> None:
        ignored_lines = {parsed.file.path: lines for parsed, lines in finder.ignored_lines.items()}
        borrowed = {parsed.file.path: exercises for parsed, exercises in finder.borrowed.items()}
        for module, file in self.submission.files.items():
            names = tuple(exercise.name for exercise in borrowed.get(file.path, ()))
            lines = tuple(ignored_lines.get(file.path, ()))
            if (links := ModuleLinks(self._imports[module], names, lines)) != ModuleLinks():
                self.submission.links[module] = links

    def _report_errors(self) -> list[Text]:
        """Fill in `refused`, and return notes on the other files that were not read."""
        errors = list(self.listing.errors)
        for path, error in self.errors.items():
            stem = SourceFile(path, "").stem
            absent = [c.id for c in self.course.chapters if c.id not in self.submission.files]
            if chapter_ids := [name for name in absent if is_named_after(stem, name)]:
                self.submission.refused.update(dict.fromkeys(chapter_ids, error))
            else:
                errors.append(error)
        notes: list[Text] = [build_note("not_read", reason=error) for error in errors[:10]]
        if self.unsearched:
            notes.append(build_note("search_limit", paths=join_paths(self.unsearched)))
        return notes
