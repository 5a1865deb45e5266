"""Copy the documents and images of each upload into the batch directory, for markers."""

import dataclasses
import hashlib
import os
import re
import shutil
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from grader.batch.paths import BatchPaths
from grader.batch.store import Attachment, GradebookRow
from grader.errors import InputError
from grader.lms.export import LmsExport
from grader.lms.formats import Upload
from grader.submission.listing import MAX_ATTACHMENT_COUNT, MAX_ATTACHMENT_MB, open_listing
from grader.submission.model import Submission

_COPY_NAME = re.compile(r"[\w-]*-[0-9a-f]{12}\.[a-z]+", re.ASCII)
_TEXT_NAME = re.compile(r"\.(ipynb|txt|md)$", re.I)  # these often just accompany the code


@dataclass(frozen=True)
class UploadContent:
    code: Submission | str  # or why it is unreadable
    attachments: list[Attachment] = field(default_factory=list)
    receipt_path: str = ""  # of the attachment in which Blackboard records the attempt

    @property
    def has_code(self) -> bool:
        return isinstance(self.code, Submission) and bool(self.code.files)

    @property
    def identity(self) -> object:
        """Equal for uploads with the same contents."""
        code = self.code if isinstance(self.code, str) else self.code.checksum
        return code, frozenset(a.checksum for a in self.attachments if a.path != self.receipt_path)

    def list_documents(self) -> list[Attachment]:
        return [a for a in self.attachments if not _TEXT_NAME.search(a.path)]


@dataclass(frozen=True)
class AttachmentCollector:
    """Attachments stay in `staging_directory`, named by checksum, until the input is validated."""

    staging_directory: Path
    requires_code: bool  # False if the assignment has only written questions

    def stage_upload(self, export: LmsExport, upload: Upload) -> tuple[list[Attachment], bool]:
        """Return the attachments of `upload`, and whether it is valid without code."""
        attachments, has_script = [], False
        errors = export.find_extraction_errors(upload)
        if not any(path.is_symlink() for path in upload.parts.values()):
            # `export.read_upload` reports the same errors.
            with (
                suppress(InputError, PermissionError),
                open_listing(export.resolve_parts(upload), export.course.limits, True) as listing,
            ):
                has_script = any(name.lower().endswith(".py") for name in listing.paths)
                for index, (name, path) in enumerate(listing.list_written_work().items()):
                    if index == MAX_ATTACHMENT_COUNT:
                        error = f"only {MAX_ATTACHMENT_COUNT} attachments of an upload are copied"
                        attachments.append(Attachment(name, 0, error=error))
                        break
                    attachments.append(self._stage_file(name, path, errors.get(path, "")))
        # A script that defines no exercise may be misnamed work, which must not score zero.
        return attachments, bool(attachments) and not (has_script and self.requires_code)

    def _stage_file(self, name: str, path: Path, error: str) -> Attachment:
        name, status = name.encode(errors="replace").decode(), path.lstat()
        if status.st_size > MAX_ATTACHMENT_MB * 2**20:
            error = f"it is larger than {MAX_ATTACHMENT_MB} MB"
        elif not stat.S_ISREG(status.st_mode) or not os.access(path, os.R_OK):
            error = "it cannot be read"
        if error:
            return Attachment(name, status.st_size, error=error)
        with path.open("rb") as stream:
            checksum = hashlib.file_digest(stream, "sha256").hexdigest()
        if not (staged := self.staging_directory / checksum).exists():
            _copy_atomic(path, staged)
        return Attachment(name, status.st_size, _build_copy_name(name, checksum), checksum)

    def install_files(self, paths: BatchPaths, rows: Sequence[GradebookRow]) -> None:
        """Copy each row's attachments to its directory, unless they are already there."""
        for row in rows:
            directory = paths.locate_student(row.student).attachments
            for attachment in row.attachments:
                if attachment.file_name and not (directory / attachment.file_name).exists():
                    source = self.staging_directory / attachment.checksum
                    _copy_atomic(source, directory / attachment.file_name)


def combine_contents(
    selected: UploadContent, others: Sequence[UploadContent], loose: Sequence[UploadContent]
) -> UploadContent:
    """Complete `selected` from `others`, newest first: code and documents may arrive separately.

    `loose` are single documents that lie beside the code in the export.
    """
    attachments = selected.attachments + [a for content in loose for a in content.attachments]
    if not selected.list_documents():
        candidates = [other.list_documents() for other in others]
        candidates += [other.attachments for other in others if not other.has_code]
        attachments += next(filter(None, candidates), [])
    if not selected.has_code and isinstance(selected.code, Submission):
        unreadable = (other for other in others if isinstance(other.code, str))
        if source := next((o for o in others if o.has_code), None) or next(unreadable, None):
            attachments += [a for a in source.attachments if a not in source.list_documents()]
            selected = source
    distinct = {a.checksum or a.path: a for a in reversed(attachments)}
    return dataclasses.replace(selected, attachments=sorted(distinct.values(), key=_rank_by_path))


def remove_stale_attachments(paths: BatchPaths, rows: Sequence[GradebookRow]) -> None:
    """Delete the copies that no row lists. Files that staff added have other names, and stay."""
    current = {(row.directory_name, a.file_name) for row in rows for a in row.attachments}
    for directory in paths.attachments.glob("*/"):
        for path in directory.glob("*"):
            if _COPY_NAME.fullmatch(path.name) and (directory.name, path.name) not in current:
                path.unlink()
        with suppress(OSError):
            directory.rmdir()


def _rank_by_path(attachment: Attachment) -> str:
    """Sort page2.jpg before page10.jpg."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), attachment.path.casefold())


def _build_copy_name(name: str, checksum: str) -> str:
    stem, _, extension = PurePosixPath(name).name.rpartition(".")
    stem = re.sub(r"[^A-Za-z0-9]+", "_", stem).strip("_")[:40] or "file"
    return f"{stem}-{checksum[:12]}.{re.sub('[^a-z]', '', extension.lower())}"


def _copy_atomic(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{os.getpid()}.partial")
    try:
        shutil.copyfile(source, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
