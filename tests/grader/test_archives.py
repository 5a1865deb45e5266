"""Archive extraction: all formats yield the same files, and errors name their cause."""

import io
import random
import stat
import struct
import tarfile
import zipfile
import zlib

import libarchive
import pytest

from grader.course.config import Limits
from grader.errors import InputError
from grader.submission.archives import extract_export, extract_submission, is_archive

CODE = b"x = 1\n"


def build_zip(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(output := io.BytesIO(), "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return output.getvalue()


def build_archive(files, *archive_format):
    output = io.BytesIO()
    with libarchive.custom_writer(output.write, *archive_format) as archive:
        for name, data in files.items():
            archive.add_file_from_memory(name, len(data), data)
    return output.getvalue()


def build_rar(files):
    """RAR 4 with stored entries, since no free program writes the format."""

    def build_block(kind, flags, body):
        header = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header

    output = b"Rar!\x1a\x07\x00" + build_block(0x73, 0, bytes(6))
    for name, data in files.items():
        fields = len(data), len(data), 3, zlib.crc32(data), 0, 20, 0x30, len(name), 0o100644
        output += (
            build_block(0x74, 0x8000, struct.pack("<IIBIIBBHI", *fields) + name.encode()) + data
        )
    return output + build_block(0x7B, 0x4000, b"")


def build_gbk_zip(names):
    """Build a zip as Chinese Windows does: GBK entry names, without an encoding flag."""
    raw = [name.encode("gbk") for name in names]
    placeholders = [chr(65 + i) * len(name) for i, name in enumerate(raw)]
    data = build_zip(dict.fromkeys(placeholders, CODE))
    for placeholder, name in zip(placeholders, raw, strict=True):
        data = data.replace(placeholder.encode(), name)
    return data


def build_link_entry(name, target="elsewhere.py"):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return {info: target}


def build_tar_with_link(kind):
    with tarfile.open(fileobj=(output := io.BytesIO()), mode="w") as archive:
        info = tarfile.TarInfo("a.py")
        info.type, info.linkname = kind, "b.py"
        archive.addfile(info)
    return output.getvalue()


def build_encrypted_zip():
    data = bytearray(build_zip({"a.py": CODE}))
    data[6] |= 1
    data[data.rindex(b"PK\1\2") + 8] |= 1
    return bytes(data)


def build_nested_zip(levels):
    return build_zip({"inner.zip": build_nested_zip(levels - 1)} if levels > 1 else {"a.py": CODE})


@pytest.fixture
def extract_files(tmp_path):
    def extract_files(data, name="work.zip", **limits):
        (tmp_path / name).write_bytes(data)
        extract_submission(tmp_path / name, output := tmp_path / "out", Limits(**limits))
        return {
            p.relative_to(output).as_posix(): p.read_bytes()
            for p in output.rglob("*")
            if p.is_file()
        }

    return extract_files


@pytest.mark.parametrize(
    "build",
    [
        build_zip,
        build_rar,
        lambda files: build_archive(files, "7zip"),
        lambda files: build_archive(files, "pax", "gzip"),
        lambda files: build_archive(files, "gnutar", "xz"),
    ],
)
def test_format_is_detected_from_signature(extract_files, build):
    files = {"hw/a.py": CODE, "hw/report.docx": b"x", "__MACOSX/hw/._a.py": b"x"}
    assert extract_files(build(files)) == {"hw/a.py": CODE}


def test_nested_archives_of_mixed_formats_are_extracted(extract_files):
    inner = build_archive(
        {"作业/hw.tar-1.gz": build_archive({"a.py": CODE}, "pax", "gzip")}, "7zip"
    )
    assert extract_files(build_zip({"in.7z": inner})) == {"in.7z/作业/hw.tar-1.gz/a.py": CODE}


def test_gbk_names_and_backslash_separators_are_decoded(extract_files):
    names = [
        f"202300{i}-{n}\\第二次作业.py" for i, n in enumerate(["张三", "郑伟", "欧阳明", "李四"])
    ]
    assert set(extract_files(build_gbk_zip(names))) == {name.replace("\\", "/") for name in names}


def test_symlink_in_virtual_environment_is_ignored(extract_files):
    assert extract_files(build_zip({"a.py": CODE} | build_link_entry(".venv/bin/python"))) == {
        "a.py": CODE
    }


RANDOM_BYTES = random.Random(0).randbytes(50_000)


@pytest.mark.parametrize(
    "data, limits, cause",
    [
        (build_zip({"../a.py": CODE}), {}, "path outside its root"),
        (build_zip({"..\\a.py": CODE}), {}, "path outside its root"),
        (build_zip({"/a.py": CODE}), {}, "path outside its root"),
        (build_zip(build_link_entry("a.py")), {}, "contains a link"),
        (build_tar_with_link(tarfile.SYMTYPE), {}, "contains a link"),
        (build_tar_with_link(tarfile.LNKTYPE), {}, "contains a link"),
        (build_encrypted_zip(), {}, "is encrypted"),
        (b"", {}, "empty file"),
        (b"<html>Please log in</html>", {}, "damaged"),
        (build_zip({"a.py": CODE, "b.py": RANDOM_BYTES})[:9000], {}, "cut short"),
        (
            build_archive({"a.py": CODE, "b.pdf": RANDOM_BYTES}, "pax", "gzip")[:9000],
            {},
            "cut short",
        ),
        (build_archive({"a.py": CODE, "b.py": RANDOM_BYTES}, "7zip")[:9000], {}, "cut short"),
        (build_zip({"a.py": CODE}, zipfile.ZIP_STORED).replace(b"x = 1", b"x = 2"), {}, "damaged"),
        (
            build_zip(dict.fromkeys(["a.py", "b.bin"], bytes(600_000))),
            {"archive_mb": 1},
            "over 1 MB",
        ),
        (
            build_zip({f"{i}.py": CODE for i in range(11)}),
            {"archive_entries": 10},
            "over 10 entries",
        ),
        (build_nested_zip(4), {}, "over 3 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_archive_error_names_cause(extract_files, tmp_path, data, limits, cause):
    with pytest.raises(InputError, match=f"^work.zip .*{cause}"):
        extract_files(data, **limits)
    assert not (tmp_path / "a.py").exists()


def test_invalid_export_entry_does_not_affect_other_entries(tmp_path):
    files = {"ann/a.py": CODE, "bob/../../a.py": CODE, "dee/a.py": b"y = 1"} | build_link_entry(
        "cy/a.py"
    )
    data = build_zip(files, zipfile.ZIP_STORED).replace(b"y = 1", b"y = 2")
    (tmp_path / "all.zip").write_bytes(data)
    errors = extract_export(tmp_path / "all.zip", output := tmp_path / "out", Limits())
    assert {path.relative_to(output).parts[0] for path in errors} == {"bob", "cy", "dee"}
    assert (output / "ann/a.py").read_bytes() == CODE
    assert not (tmp_path / "a.py").exists()


def test_zip_based_document_is_not_an_archive(tmp_path):
    for name, expected in {"work": True, "work.zip": True, "work.docx": False}.items():
        (tmp_path / name).write_bytes(build_zip({"a": CODE}))
        assert is_archive(tmp_path / name) == expected
