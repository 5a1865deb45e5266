"""Length-prefixed messages over a socket."""

import socket
import struct
import sys
from collections.abc import Callable

from grader.protocol.codec import LENGTH, CodecError

_CHUNK_BYTES = 1 << 16
_TIMEOUT_ERRORS = (TimeoutError, BlockingIOError)


class Channel:
    """`poll(timed_out)` runs whenever a transfer is incomplete, and may raise to abort it."""

    def __init__(
        self,
        sock: socket.socket,
        max_bytes: int = 1 << 31,
        poll: Callable[[bool], None] = lambda timed_out: None,
    ) -> None:
        self.sock, self.max_bytes, self.poll = sock, max_bytes, poll
        self._unread = b""

    def set_poll_interval(self, seconds: float) -> None:
        if sys.platform != "linux":
            return self.sock.settimeout(seconds)
        # In the kernel, since Python's own timeout costs a system call for each transfer.
        interval = struct.pack("ll", int(seconds), int(seconds % 1 * 1e6))
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            self.sock.setsockopt(socket.SOL_SOCKET, option, interval)
        return None

    def send(self, message: bytes, preceding_frames: bytes = b"") -> None:
        unsent: bytes | memoryview = preceding_frames + LENGTH.pack(len(message)) + message
        while True:
            try:
                sent_count = self.sock.send(unsent)
            except _TIMEOUT_ERRORS:
                self.poll(True)
                continue
            except OSError:
                raise EOFError from None
            if sent_count == len(unsent):
                return
            unsent = memoryview(unsent)[sent_count:]
            self.poll(False)

    def receive(self) -> bytes:
        data = self._unread or self._receive_chunk()
        while len(data) < LENGTH.size:
            data += self._receive_chunk()
        end = LENGTH.size + LENGTH.unpack_from(data)[0]
        if end - LENGTH.size > self.max_bytes:
            raise CodecError(f"message is {end} bytes; the limit is {self.max_bytes}")
        if len(data) < end:
            buffer = bytearray(data)
            while len(buffer) < end:
                self.poll(False)
                buffer += self._receive_chunk()
            data = bytes(buffer)
        self._unread = data[end:]
        return data[LENGTH.size : end]

    def _receive_chunk(self) -> bytes:
        while True:
            try:
                if chunk := self.sock.recv(_CHUNK_BYTES):
                    return chunk
            except _TIMEOUT_ERRORS:
                self.poll(True)
                continue
            except OSError:
                pass
            raise EOFError


def build_frame(message: bytes) -> bytes:
    return LENGTH.pack(len(message)) + message
