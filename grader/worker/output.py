"""Capture what student code prints."""

import sys
from io import RawIOBase, StringIO, TextIOWrapper
from typing import Any


class _OutputBuffer(RawIOBase):
    """Keeps the first and the last `limit // 2` bytes written."""

    def __init__(self, limit: int) -> None:
        self.half_limit, self.head, self.tail, self.size = limit // 2, b"", b"", 0

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Stay open: students wrap sys.stdout.buffer to change its encoding."""

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        head_space = self.half_limit - len(self.head)
        self.head += data[:head_space]
        remainder = data[max(head_space, len(data) - self.half_limit) :]
        self.tail = (self.tail + remainder)[-self.half_limit :]
        self.size += len(data)
        return len(data)

    def drain(self) -> str:
        """Return and clear the buffered text."""
        if not self.size:
            return ""
        omitted = self.size - len(self.head) - len(self.tail)
        data = self.head + (b"\n[... %d B ...]\n" % omitted if omitted else b"") + self.tail
        self.head, self.tail, self.size = b"", b"", 0
        return data.decode(errors="replace")


class OutputCapture:
    def __init__(self, limit: int) -> None:
        self._buffers: Any = _OutputBuffer(limit), _OutputBuffer(limit)

    def redirect_streams(self) -> None:
        sys.stdin = StringIO()
        sys.stdout, sys.stderr = (TextIOWrapper(b, "utf-8", "replace") for b in self._buffers)

    def drain(self) -> tuple[str, str]:
        """Return and clear the text written to stdout and to stderr."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper) and stream.buffer in self._buffers:
                stream.flush()
        return self._buffers[0].drain(), self._buffers[1].drain()
