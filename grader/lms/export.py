"""Find the uploads in an LMS export, and read the code in each."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from grader.course.config import Course
from grader.errors import InputError
from grader.lms.formats import Upload, decode_name, get_stem, may_contain_code, parse_entries
from grader.messages import Message
from grader.submission import archives
from grader.submission.archives import ARCHIVE_NAME, CODE_NAME, is_archive, is_ignored_name
from grader.submission.find import read_parts
from grader.submission.model import Submission, build_note
from grader.tables.roster import Roster, Student, tokenize_name

_STAFF_FILE = re.compile(r"\.(csv|tsv|xlsx?|ods|toml)$", re.I)
_SAKAI_SHEET = re.compile(r"grades\.(csv|xlsx?)")
_MAX_DEPTH = 4


@dataclass
class LmsExport:
    course: Course
    roster: Roster | None
    scratch_directory: Path
    excluded_paths: Collection[Path]  # staff files that may be inside the export
    with_attachments: bool = False
    uploads: list[Upload] = field(default_factory=list)
    stop_words: set[str] = field(default_factory=set)  # file name tokens that identify no student
    sheet_path: Path | None = None  # a grade sheet inside the export
    _extraction_errors: dict[Path, str] = field(default_factory=dict)

    def scan_uploads(self, path: Path) -> None:
        """Set `uploads`, `stop_words` and `sheet_path` from the directory or archive `path`."""
        if not path.is_dir() and not is_archive(path):
            raise InputError(f"{path} is neither a directory nor an archive.")
        self.stop_words = {word for c in self.course.chapters for word in tokenize_name(c.id)}
        entries = self._list_entries(path.resolve())
        if not self.roster and self._is_single_submission(entries):
            raise InputError(f"{path} looks like one submission. Use `grader grade` for it.")
        self.uploads = self._find_uploads(entries, "", 0)

    def _list_entries(self, path: Path) -> list[Path]:
        if not path.is_dir():
            directory = Path(tempfile.mkdtemp(dir=self.scratch_directory))
            self._extraction_errors |= archives.extract_export(
                path, directory, self.course.limits, self.with_attachments
            )
            path = directory
        entries = [path / name for name in sorted(os.listdir(path))]
        entries = [entry for entry in entries if entry not in self.excluded_paths]
        return [entry for entry in entries if not is_ignored_name(decode_name(entry))]

    def _find_uploads(self, entries: list[Path], prefix: str, depth: int) -> list[Upload]:
        uploads, rest = parse_entries(entries)
        for upload in uploads:
            upload.prefix = prefix
        if any(upload.platform == "Sakai" for upload in uploads):
            sheets = (entry for entry in rest if _SAKAI_SHEET.fullmatch(decode_name(entry)))
            self.sheet_path = next(sheets, self.sheet_path)
        rest = [e for e in rest if not _STAFF_FILE.search(e.name) or e in self._extraction_errors]
        counts = Counter(word for entry in rest for word in set(tokenize_name(get_stem(entry))))
        self.stop_words |= {word for word, count in counts.items() if count > max(1, len(rest) / 2)}
        is_only_entry = not uploads and sum(map(may_contain_code, rest)) == 1
        for entry in rest:
            name = decode_name(entry)
            if depth < _MAX_DEPTH and (children := self._expand_container(entry, is_only_entry)):
                uploads += self._find_uploads(children, f"{prefix}{name}/", depth + 1)
            else:
                uploads.append(Upload(prefix + name, parts={name: entry}, prefix=prefix))
        return uploads

    def _expand_container(self, entry: Path, is_only_entry: bool) -> list[Path]:
        """Return the children of `entry` if it contains a class or section, not one submission."""
        if entry.is_symlink() or not (entry.is_dir() or ARCHIVE_NAME.search(entry.name)):
            return []
        if not is_only_entry and (not self.roster or self._search_ids(entry, self.stop_words)):
            return []
        try:
            children = self._list_entries(entry)
            uploads, rest = parse_entries(children)
        except InputError:
            if is_only_entry and entry.is_dir():
                raise
            return []
        students = {student for child in rest for student in self._search_ids(child)}
        if len(uploads) > 1 or len(students) > 1 or (uploads and is_only_entry):
            return children
        if self._is_single_submission(rest) or self._search_ids(entry, self.stop_words):
            return []
        if students and not any(CODE_NAME.search(child.name) for child in rest):
            return children
        code = list(filter(may_contain_code, rest))
        if is_only_entry and (len(code) > 1 or any(self._expand_container(c, True) for c in code)):
            return children
        return []

    def _search_ids(self, entry: Path, stop_words: Collection[str] = ()) -> set[Student]:
        return self.roster.search_ids(get_stem(entry), stop_words) if self.roster else set()

    def _is_single_submission(self, entries: list[Path]) -> bool:
        names = [get_stem(entry).lower() for entry in entries if may_contain_code(entry)]
        chapter_count = sum(chapter.id.lower() in names for chapter in self.course.chapters)
        return "exercises" in names or 2 * chapter_count >= len(names) > 0

    def find_extraction_errors(self, upload: Upload) -> dict[Path, str]:
        paths = set(upload.parts.values())
        return {
            entry: cause
            for entry, cause in self._extraction_errors.items()
            if not paths.isdisjoint((entry, *entry.parents))
        }

    def resolve_parts(self, upload: Upload) -> Path | dict[str, Path]:
        """Return what to list. A sole directory or archive is not part of its files' paths."""
        paths = set(upload.parts.values())
        if len(paths) == 1 and not CODE_NAME.search(min(upload.parts)):
            [path] = paths
            return path if path.is_dir() or is_archive(path) else upload.parts
        return upload.parts

    def read_upload(self, upload: Upload, may_lack_code: bool = False) -> Submission | str:
        """Return the code in `upload`, or an error message if it is unreadable."""
        for path in upload.parts.values():
            if path.is_symlink():
                return f"{decode_name(path)} is a link."
        paths, errors = set(upload.parts.values()), self.find_extraction_errors(upload)
        for entry, cause in errors.items():
            if CODE_NAME.search(entry.name):
                return cause
        try:
            submission = read_parts(self.resolve_parts(upload), self.course, upload.label)
        except PermissionError as error:
            return f"{decode_name(Path(error.filename))} cannot be read: permission denied."
        except InputError as error:
            code = error.args[0].code if isinstance(error.args[0], Message) else ""
            if may_lack_code and code == "submission.no_attempt" and not errors:
                return Submission({})
            cause = next(iter(errors.values()), str(error))
            if len(paths) > 1:
                cause += f" It contains {', '.join(list(upload.parts)[:5])}."
            return cause.encode(errors="replace").decode()
        for entry, cause in errors.items():
            note = build_note("not_extracted", path=decode_name(entry), reason=cause)
            submission.notes.setdefault("", []).append(note)
        return submission
