"""Convert each file once, in a child process that is confined and has resource limits."""

import hashlib
import io
import os
import shutil
import subprocess
import sys
import threading
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path

import msgspec
from PIL import Image

from grader.review.viewer.model import MAX_FILE_BYTES, Preview
from grader.worker.scratch import get_scratch_directory

_TIMEOUT_SECONDS = 90
_MAX_ENTRIES = 500


class PreviewCache:
    """The images of the most recently used previews, in `directory`. It is thread-safe."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._previews: OrderedDict[str, Preview] = OrderedDict()
        self._conversion_locks: dict[str, threading.Lock] = {}
        self._lock = threading.Lock()
        self._process_slots = threading.Semaphore(max(2, os.cpu_count() or 1))

    def clear(self) -> None:
        shutil.rmtree(self._directory, ignore_errors=True)

    def get_preview(self, path: Path) -> Preview:
        key = compute_file_key(path)
        with self._lock:
            conversion_lock = self._conversion_locks.setdefault(key, threading.Lock())
        with conversion_lock:
            preview = self._previews.get(key)
            if not preview or preview.library or not (self._directory / key).exists():
                preview = self._convert_file(path, self._directory / key)
            with self._lock:
                self._previews[key] = preview
                self._previews.move_to_end(key)
                if len(self._previews) > _MAX_ENTRIES:
                    oldest_key, _ = self._previews.popitem(last=False)
                    shutil.rmtree(self._directory / oldest_key, ignore_errors=True)
        return preview

    def read_image(self, path: Path, image_index: int, quarter_turns: int) -> bytes:
        """Return a JPEG, rotated clockwise. Raise FileNotFoundError if there is no such image."""
        self.get_preview(path)
        directory = get_scratch_directory(self._directory / compute_file_key(path))
        image_path = Path(directory, f"{image_index}.jpg")
        if quarter_turns % 4 == 0:
            return image_path.read_bytes()
        with Image.open(image_path, formats=["JPEG"]) as image:
            buffer = io.BytesIO()
            image.rotate(-90 * (quarter_turns % 4), expand=True).save(buffer, "JPEG", quality=85)
        return buffer.getvalue()

    def _convert_file(self, path: Path, runtime_directory: Path) -> Preview:
        if path.stat().st_size > MAX_FILE_BYTES:
            return Preview(problem="too_large")
        Path(get_scratch_directory(runtime_directory)).mkdir(parents=True, exist_ok=True)
        module = "grader.review.viewer.converter"
        arguments = str(path), str(runtime_directory), path.suffix.lower()
        command = [sys.executable, "-P", "-m", module, *arguments]
        with self._process_slots, suppress(subprocess.TimeoutExpired):
            process = subprocess.run(command, capture_output=True, timeout=_TIMEOUT_SECONDS)
            if process.returncode == 0:
                return msgspec.json.decode(process.stdout, type=Preview)
        return Preview(problem="damaged")


def compute_file_key(path: Path) -> str:
    """Return an identifier that changes when the file is replaced."""
    stat = path.stat()
    identity = ascii((str(path), stat.st_ino, stat.st_size, stat.st_mtime_ns))
    return hashlib.sha256(identity.encode()).hexdigest()[:24]
