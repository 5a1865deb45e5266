"""Install a release into a directory that may contain a student's work."""

import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import msgspec

from grader.course.config import MANIFEST, Course, load_course
from grader.errors import InputError
from grader.files import write_atomic
from grader.grading.catalogue import MISTAKE_RECORDS
from grader.i18n import tr
from grader.release.backups import Backup, list_work_files
from grader.release.metadata import (
    RELEASE_FILE,
    Release,
    encode_json,
    hash_content,
    parse_release,
    read_release,
)
from grader.release.trees import Files, write_temporary_tree
from grader.release.workspace import sync_workspace

_GENERATED_FILES = ("course.toml", MANIFEST, MISTAKE_RECORDS)
_MAX_MB = 500
# Paths that escape the handout or belong to the student.
_FORBIDDEN_PATH = re.compile(r"^(/|exercises/|\.git/|\.venv/|\.backups/)|(^|/)\.+/|[\\:\0]", re.I)


def update_handout(course: Course, path: Path) -> list[str]:
    current = read_release(course.root)
    if current is None:
        raise InputError(
            tr("{root} is not a handout. Run this in your copy of the course.", root=course.root)
        )
    release, files = _read_handout(path)
    if release.course != current.course:
        raise InputError(
            tr("{path} is for another course, {course!r}.", path=path, course=release.course)
        )
    if release.id != current.id and release.created < current.created:
        raise InputError(
            tr(
                "{path} is an older release ({release}) than yours ({current}).",
                path=path,
                release=release,
                current=current,
            )
        )
    with write_temporary_tree({name: files[name] for name in _GENERATED_FILES}) as directory:
        try:
            load_course(directory)
        except InputError as error:
            raise InputError(str(error).replace(str(directory.resolve()), str(path))) from None
    is_current = release.id == current.id
    messages = install_release(current if is_current else release, files, course.root)
    if is_current:
        return [*messages, tr("You are already on release {release}.", release=release)]
    return [*messages, tr("You are now on release {release}.", release=release)]


def install_release(release: Release, files: Files, root: Path) -> list[str]:
    """Write `files` under `root`, then sync exercises/. Return descriptions of the changes."""
    backup, previous = Backup(root), read_release(root)
    messages: list[str] = []
    obsolete: list[str] = []
    shipped = previous.files if previous else {}
    if previous:
        course = load_course(root)
        messages += sync_workspace(course, backup)
        if previous.id != release.id:
            for name in list_work_files(course):
                backup.save_file(name)
        records = _merge_mistake_records(files[MISTAKE_RECORDS], root / MISTAKE_RECORDS)
        files = files | {MISTAKE_RECORDS: records}
        # Keep the tests and data of chapters that this release omits.
        obsolete = [n for n in shipped if n not in files and not _FORBIDDEN_PATH.search(n)]
        if any(f'"{c.id}"'.encode() not in files[MANIFEST] for c in course.chapters):
            obsolete = [
                name for name in obsolete if not name.startswith(("tests/", "locale/", "hints/"))
            ]
    changed = []
    for name in [*files, *obsolete]:
        local_hash = hash_content((root / name).read_bytes()) if (root / name).is_file() else None
        incoming = hash_content(files[name]) if name in files else None
        is_edited = local_hash not in (None, shipped.get(name)) and name not in _GENERATED_FILES
        if local_hash != incoming and not (is_edited and incoming == shipped.get(name)):
            changed.append(name)
            if is_edited:
                backup.save_file(name)
                messages.append(
                    tr("{name} was replaced. Your version is in the backup.", name=name)
                )
    for name in changed:
        if name in files:
            write_atomic(root / name, files[name])
        else:
            (root / name).unlink()
    write_atomic(root / RELEASE_FILE, encode_json(release))
    messages += sync_workspace(load_course(root), backup, may_restore=False)
    if previous:
        if cases := [name for name in changed if name.startswith("tests/")]:
            messages.append(tr("New or changed cases: {names}", names=", ".join(cases)))
        if any(name.startswith("grader/") for name in changed):
            messages.append(tr("The grader was updated."))
    return messages + backup.describe_location()


def _merge_mistake_records(incoming: bytes, previous_file: Path) -> bytes:
    try:
        old = msgspec.json.decode(previous_file.read_bytes())
        current = msgspec.json.decode(incoming)
    except (FileNotFoundError, msgspec.DecodeError):
        return incoming
    return msgspec.json.encode(old | current) if old.keys() - current.keys() else incoming


def _read_handout(path: Path) -> tuple[Release, Files]:
    """Read the handout at `path`, a directory or a zip. It may be in a subdirectory."""
    if not path.exists():
        raise InputError(tr("{path} does not exist.", path=path))
    if path.is_dir():
        candidates = [*path.glob(RELEASE_FILE), *path.glob(f"*/{RELEASE_FILE}")]
        names = [file.relative_to(path).as_posix() for file in candidates]
        return _read_release_files(path, names, lambda name: (path / name).read_bytes())
    try:
        with zipfile.ZipFile(path) as archive:
            entries = {info.filename.replace("\\", "/"): info for info in archive.infolist()}
            if sum(info.file_size for info in entries.values()) > _MAX_MB << 20:
                raise InputError(
                    tr(
                        "{path} exceeds the limit of {max_mb} MB when extracted.",
                        path=path,
                        max_mb=_MAX_MB,
                    )
                )
            names = [name for name in entries if name.rpartition("/")[2] == RELEASE_FILE]
            return _read_release_files(path, names, lambda name: archive.read(entries[name]))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError(
            tr("{path} is not a readable zip: it may be truncated. Download it again.", path=path)
        ) from None


def _read_release_files(
    path: Path, candidates: list[str], read_file: Callable[[str], bytes]
) -> tuple[Release, Files]:
    if not candidates:
        raise InputError(
            tr(
                "{path} is not a handout: it has no {release_file}.",
                path=path,
                release_file=RELEASE_FILE,
            )
        )
    outermost, *others = sorted(candidates, key=lambda name: name.count("/"))
    if others and others[0].count("/") == outermost.count("/"):
        raise InputError(tr("{path} contains several handouts. Name one of them.", path=path))
    release, files = parse_release(read_file(outermost), path), {}
    for name in dict.fromkeys([*_GENERATED_FILES, *release.files]):
        if _FORBIDDEN_PATH.search(name):
            raise InputError(
                tr("{path} would write to {name!r}, which is not allowed.", path=path, name=name)
            )
        try:
            files[name] = read_file(outermost.removesuffix(RELEASE_FILE) + name)
        except (KeyError, FileNotFoundError):
            raise InputError(
                tr("{path} is incomplete: it lacks {name}.", path=path, name=name)
            ) from None
    return release, files
