"""Decoding bytes, and making untrusted text safe to display."""

import re
import unicodedata
from functools import lru_cache

# Control characters except tab and newline, bidirectional overrides, and what XML cannot hold.
_UNSAFE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# ASCII code outweighs a few comments, so the detector gets only the coding declaration and the
# words that are not ASCII.
_SOURCE_SAMPLE = re.compile(
    rb"\A(?:#.*\n)?#.*coding[:=].*\n|[A-Za-z]{0,20}+(?:[\x80-\xff][0-~]?[A-Za-z]{0,20})+"
)
_SOURCE_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5hkscs", "cp932", "cp949", "cp874", "koi8-r"),
    *(f"cp{number}" for number in range(1250, 1259)),
]


def detect_encoding(data: bytes) -> str:
    """Return the name of the codec that decodes `data`."""
    if data.isascii() and b"\0" not in data:  # the common case skips chardet's slow import
        return "utf-8"
    import chardet

    return chardet.detect(data, max_bytes=len(data) + 1)["encoding"] or "utf-8"


def decode_text(data: bytes) -> str:
    """Decode `data`, dropping a byte-order mark and keeping the line endings."""
    return data.decode(detect_encoding(data), errors="replace").removeprefix("\ufeff")


@lru_cache(maxsize=32)  # `watch` reads every chapter again after each save
def detect_source_encoding(data: bytes) -> str:
    """Return the codec of the Python source `data`, which is mostly ASCII."""
    if data.isascii() and b"\0" not in data and b"coding" not in data[:200]:
        return "utf-8"
    import chardet

    sample = data
    if b"\0" not in data:  # not UTF-16
        lines = data.splitlines(keepends=True)
        lines[2:] = [line for line in lines[2:] if not line.isascii()]
        sample = b" ".join(_SOURCE_SAMPLE.findall(b"".join(lines)))
    result = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_SOURCE_ENCODINGS)
    return result["encoding"] or "utf-8"


def decode_source(data: bytes) -> str:
    return data.decode(detect_source_encoding(data), errors="replace").removeprefix("\ufeff")


def sanitize_text(text: str, replacement: str = "?") -> str:
    """Replace each character that could control a terminal or corrupt a document."""
    return _UNSAFE.sub(replacement, text)


def get_display_width(text: str) -> int:
    """Return the number of terminal columns that `text` takes: two for a wide character."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def pad_text(text: str, width: int) -> str:
    """Append spaces to `text` until it takes `width` terminal columns."""
    return text + " " * (width - get_display_width(text))


def truncate_text(text: str, max_length: int) -> str:
    """Shorten `text` to `max_length` characters, of which the last is an ellipsis."""
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"
