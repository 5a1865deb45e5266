"""The child process that parses archives. It writes only the files that the grader reads."""

import errno
import json
import re
import shutil
import signal
import stat
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.course.config import Limits
from grader.submission import archives
from grader.submission.archives import ARCHIVE_NAME, CODE_NAME, is_ignored_name, read_signature
from grader.text import detect_encoding

_METADATA_NAME = re.compile(r"(\.txt|\.yml|grades\.(csv|xlsx?))$", re.I)
# Extracted even if empty: it gives the localized name of the feedback directory.
_SAKAI_SUBDIRECTORY = re.compile(r",[^/]*\)/[^/]+/$")
_SYSTEM_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS, errno.EMFILE)
_CPU_SECONDS = 120
_BLOCK_SIZE = 2**16


class _ArchiveError(Exception):
    """Its arguments are a code from the [submission] messages and, optionally, a detail."""


class _TotalLimitError(_ArchiveError):
    """Aborts a whole export, whereas other errors affect one entry."""


class _Entry(NamedTuple):
    name: str | bytes  # bytes if the archive declares no encoding
    kind: str  # file, directory, link or encrypted
    size: int
    blocks: Iterable[bytes]


def serve_requests() -> None:
    for line in sys.stdin:
        path, directory, limits, is_export, with_attachments = json.loads(line)
        extractor = _Extractor(Limits(**limits), is_export, with_attachments)
        if sys.platform == "linux":
            import resource

            hard_limit = resource.getrlimit(resource.RLIMIT_AS)[1]
            with suppress(ValueError):  # the hard limit is already lower
                resource.setrlimit(resource.RLIMIT_AS, (limits["memory_mb"] << 20, hard_limit))
            signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
        reply: list[object]
        try:
            reply = ["done", extractor.extract_tree(Path(path), Path(directory))]
        except Exception as error:
            number = _get_system_errno(error)
            reply = ["system_error", number] if number else ["invalid", *_classify_error(error)]
        print(json.dumps(reply), flush=True)


class _Extractor:
    def __init__(self, limits: Limits, is_export: bool, with_attachments: bool) -> None:
        self.limits, self.is_export, self.with_attachments = limits, is_export, with_attachments
        self.entry_count = self.byte_count = 0
        self.errors: dict[Path, Exception] = {}

    def extract_tree(self, path: Path, directory: Path) -> dict[str, tuple[str, str]]:
        """Return the message code and detail of each invalid entry, by name."""
        self._extract_archive(path, directory, 1)
        code_files = (file for file in directory.rglob("*") if CODE_NAME.search(file.name))
        if self.errors and not self.is_export and not any(code_files):
            raise next(iter(self.errors.values()))
        return {
            target.relative_to(directory).as_posix(): _classify_error(error)
            for target, error in self.errors.items()
        }

    def _extract_archive(self, path: Path, directory: Path, depth: int) -> None:
        if depth > self.limits.archive_depth:
            raise _ArchiveError("too_deep", str(self.limits.archive_depth))
        directory.mkdir(parents=True, exist_ok=True)
        nested_archives, encoding = set(), ""
        for entry in _read_entries(path):
            if isinstance(name := entry.name, bytes):
                encoding = encoding or self._detect_name_encoding(path)
                name = name.decode(encoding, errors="replace")
            name = re.sub(r"[\0-\x1f]", "_", name).replace("\\", "/")
            if self.is_export:
                # Sakai strips non-ASCII characters, which can empty a title or a file's stem.
                name = re.sub(r"/(?=\.(py|ipynb|zip|7z|rar)$)", "/_", name.lstrip("/"), flags=re.I)
            parts = [_shorten_name(part) for part in name.split("/") if part not in ("", ".")]
            is_traversal = ".." in parts or bool(parts and re.match(r"/|[A-Za-z]:/", name))
            if is_traversal:
                parts = [part.replace("..", "__") for part in parts]
            elif entry.kind == "directory" or not parts or any(map(is_ignored_name, parts)):
                if not self.is_export:  # a whole class's .git directories would exceed the limits
                    self._add_usage(entry_count=1, byte_count=entry.size)
                elif _SAKAI_SUBDIRECTORY.search(name) and not any(map(is_ignored_name, parts)):
                    self._add_usage(entry_count=1)
                    with suppress(FileExistsError, NotADirectoryError):
                        directory.joinpath(*parts).mkdir(parents=True)
                continue
            self._add_usage(entry_count=1)
            target = directory.joinpath(*parts)
            try:
                if is_traversal:
                    raise _ArchiveError("path_traversal", name)
                self._write_entry(entry, name, target)
                if ARCHIVE_NAME.search(name) and not self.is_export:
                    nested_archives.add(target)
            except Exception as error:
                if not self.is_export and (is_traversal or CODE_NAME.search(name)):
                    raise
                self._record_error(target, error)
                with suppress(OSError):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(b"")
                    if not self.is_export:
                        target.unlink()
        for target in sorted(nested_archives - self.errors.keys()):
            renamed = target.rename(target.with_name(f".{depth}.packed"))
            try:
                self._extract_archive(renamed, target, depth + 1)
            except Exception as error:
                self._record_error(target, error)
                shutil.rmtree(target, ignore_errors=True)
            renamed.unlink()

    def _record_error(self, target: Path, error: Exception) -> None:
        if isinstance(error, _TotalLimitError) or _get_system_errno(error):
            raise error
        self.errors[target] = error

    def _write_entry(self, entry: _Entry, name: str, target: Path) -> None:
        if entry.kind != "file":
            raise _ArchiveError("encrypted" if entry.kind == "encrypted" else "link_entry", name)
        if entry.size > self.limits.archive_mb * 2**20:
            raise _ArchiveError("archive_too_large", f"{self.limits.archive_mb:g}")
        is_data = archives.is_data_name(name)
        is_needed = self.with_attachments or not archives.ATTACHMENT_NAME.search(name)
        if not is_needed and not self.is_export:
            self._add_usage(byte_count=entry.size)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as output:
            data_limit = archives.get_data_limit(self.limits)
            if is_data and entry.size > data_limit and not _METADATA_NAME.search(name):
                self._add_usage(byte_count=0 if self.is_export else entry.size)
                output.truncate(int(data_limit) + 1)  # sparse: only its excess size is needed
            elif is_needed:
                for block in entry.blocks:
                    self._add_usage(byte_count=len(block))
                    output.write(block)

    def _add_usage(self, entry_count: int = 0, byte_count: int = 0) -> None:
        self.entry_count += entry_count
        self.byte_count += byte_count
        if self.entry_count > self.limits.archive_entries:
            raise _TotalLimitError("too_many_entries", f"{self.limits.archive_entries:,}")
        if self.byte_count > self.limits.archive_mb * 2**20:
            raise _TotalLimitError("archive_too_large", f"{self.limits.archive_mb:g}")

    def _detect_name_encoding(self, path: Path) -> str:
        """Use all entry names together, since one name is too short for reliable detection."""
        entries = islice(_read_entries(path), self.limits.archive_entries)
        names = b"\n".join(entry.name for entry in entries if isinstance(entry.name, bytes))
        if len(names) > _BLOCK_SIZE:
            names = names[:_BLOCK_SIZE].rpartition(b"\n")[0]
        return detect_encoding(names)


def _read_entries(path: Path) -> Iterator[_Entry]:
    # Unlike libarchive, zipfile exposes the UTF-8 flag, continues after a damaged entry, and is
    # always installed.
    if (signature := read_signature(path)).startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                is_unicode = info.flag_bits & 0x800 or info.filename.isascii()
                name = info.filename if is_unicode else info.orig_filename.encode("cp437")
                kind = "encrypted" if info.flag_bits & 1 else "file"
                if info.filename.endswith(("/", "\\")):
                    kind = "directory"
                elif stat.S_ISLNK(info.external_attr >> 16):
                    kind = "link"
                yield _Entry(name, kind, info.file_size, _read_zip_blocks(archive, info))
        return
    if not signature:
        raise _ArchiveError("empty_archive")
    try:
        import libarchive
    except (ImportError, OSError, AttributeError, TypeError):
        raise _ArchiveError("needs_libarchive") from None
    formats = "all" if signature.startswith((b"7z", b"Rar!")) else "tar"
    with libarchive.file_reader(str(path), formats) as reader:
        for item in reader:
            kind = "directory" if item.isdir else "link"
            if item.isreg and not item.islnk:
                kind = "file"
            yield _Entry(item.pathname or "", kind, item.size or 0, item.get_blocks(_BLOCK_SIZE))


def _read_zip_blocks(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    with archive.open(info) as stream:
        while block := stream.read(_BLOCK_SIZE):
            yield block


def _shorten_name(name: str) -> str:
    """Windows limits a name in characters, so it can exceed the POSIX limit in bytes."""
    return name if len(name.encode(errors="replace")) < 250 else f"{name[:35]}…{name[-25:]}"


def _get_system_errno(error: Exception) -> int | None:
    return error.errno if isinstance(error, OSError) and error.errno in _SYSTEM_ERRORS else None


def _classify_error(error: Exception) -> tuple[str, str]:
    """Return the message code and its detail."""
    if isinstance(error, _ArchiveError):
        return error.args[0], "".join(error.args[1:])
    if isinstance(error, MemoryError):
        return "out_of_memory", ""
    detail = str(getattr(error, "msg", None) or getattr(error, "strerror", None) or error)
    if "encrypt" in detail.lower():  # libarchive has no error code for encryption
        return "encrypted", ""
    return "unsupported_compression" if isinstance(error, NotImplementedError) else "damaged", ""
