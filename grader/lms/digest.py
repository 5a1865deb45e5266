"""Identify an upload by the names and contents of its files."""

import hashlib
import os
import stat

from grader.lms.formats import Upload

# Reading an upload skips most large files, so beyond these limits hashing it would cost more.
_MAX_BYTES, _MAX_ENTRIES = 16 << 20, 500


def compute_upload_digest(upload: Upload) -> str | None:
    """Return None if `upload` is large, or has a link, a special file or an unreadable one."""
    digest = hashlib.sha256(ascii(upload.label).encode())
    entries = [(f"{name}/{path.name}", str(path)) for name, path in upload.parts.items()]
    total_bytes = 0
    try:
        for name, path in entries:  # a directory appends its children
            status = os.lstat(path)
            total_bytes += status.st_size
            if total_bytes > _MAX_BYTES or len(entries) > _MAX_ENTRIES:
                return None
            if stat.S_ISDIR(status.st_mode):
                entries += [(f"{name}/{n}", f"{path}/{n}") for n in sorted(os.listdir(path))]
                digest.update(ascii((name, None)).encode())
            elif stat.S_ISREG(status.st_mode):
                with open(path, "rb", buffering=0) as file:
                    data = file.readall()
                digest.update(ascii((name, len(data))).encode() + data)
            else:
                return None
    except OSError:
        return None
    return digest.hexdigest()
