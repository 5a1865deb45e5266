"""Write a zip file. Entries that the previous file has are copied without compressing them."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from grader.batch.memo import get_file_identity

_Entry = tuple[zipfile.ZipInfo, bytes]  # the bytes are the local header and the data


def write_zip(path: Path, sources: Mapping[str, bytes | Path], thread_count: int) -> None:
    """Replace `path` with an archive of `sources`, which are keyed by entry name."""
    temporary = path.with_name(f".{path.stem}.partial")
    try:
        with temporary.open("wb") as file, zipfile.ZipFile(file, "w") as archive:
            for info, data in _generate_entries(path, sources, thread_count):
                info.header_offset = file.tell()
                file.write(data)
                # zipfile has no method that adds compressed data, but lists `filelist` on closing.
                archive.filelist.append(info)
                archive.start_dir = file.tell()
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _generate_entries(
    old_path: Path, sources: Mapping[str, bytes | Path], thread_count: int
) -> Iterator[_Entry]:
    # An entry's comment identifies the version of the file that it was made from.
    comments = {n: get_file_identity(s).encode() for n, s in sources.items() if isinstance(s, Path)}
    reusable = {
        info.filename: (info, size)
        for info, size in _list_entries(old_path)
        if info.comment == comments.get(info.filename)
    }

    def build_entry(name: str) -> _Entry:
        source, buffer = sources[name], io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(name, source.read_bytes() if isinstance(source, Path) else source)
        [info] = archive.filelist
        info.comment = comments.get(name, b"")
        return info, buffer.getvalue()[: archive.start_dir]

    with ThreadPoolExecutor(thread_count) as executor:  # zlib releases the GIL
        new_entries = executor.map(build_entry, [name for name in sources if name not in reusable])
        for name in sources:
            if name in reusable:
                info, size = reusable[name]
                with old_path.open("rb") as file:
                    file.seek(info.header_offset)
                    data = file.read(size)
                yield info, data
            else:
                yield next(new_entries)


def _list_entries(path: Path) -> list[tuple[zipfile.ZipInfo, int]]:
    """Return each entry, and its size with its local header. An invalid file has none."""
    try:
        with zipfile.ZipFile(path) as archive:
            infos = sorted(archive.infolist(), key=lambda info: info.header_offset)
    except (FileNotFoundError, zipfile.BadZipFile):
        return []
    ends = [*(info.header_offset for info in infos), archive.start_dir][1:]
    return [(info, end - info.header_offset) for info, end in zip(infos, ends, strict=True)]
