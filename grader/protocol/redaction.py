"""Remove from a worker's text what differs between runs, or describes the grading machine."""

import os
import re
import sys
import sysconfig
import tempfile
from pathlib import Path

from grader.messages import Message
from grader.protocol.codec import CodecError

_ADDRESS = r" at 0x[0-9a-fA-F]+"
_RUNTIME_DIRECTORY = (
    re.escape(os.path.realpath(tempfile.gettempdir())) + r"[\\/]grader-\w+[\\/]root"
)
_DIRECTORIES = {
    *(path for path in sys.path if path.endswith("-packages")),
    sysconfig.get_path("stdlib"),
    sys.prefix,
    sys.base_prefix,
    str(Path(__file__).parents[2]),
}
_PREFIXES = sorted({*_DIRECTORIES, *map(os.path.realpath, _DIRECTORIES)}, key=len, reverse=True)
_PATTERNS = [_ADDRESS, _RUNTIME_DIRECTORY, *(re.escape(path + os.sep) for path in _PREFIXES)]
_REMOVED = re.compile("|".join(_PATTERNS))


def redact_text(text: str) -> str:
    return _REMOVED.sub("", text)


def sanitize_message(message: Message, depth: int = 0) -> Message:
    """Validate a worker's message, bound its size, and redact its parameters."""
    if depth > 4 or len(message.parameters) > 8 or not message.code.startswith("worker."):
        raise CodecError(f"invalid message {message.code!r:.60}")
    parameters = dict(message.parameters)
    for name, value in parameters.items():
        if isinstance(value, Message):
            parameters[name] = sanitize_message(value, depth + 1)
        elif isinstance(value, str):
            parameters[name] = redact_text(value[:600])
    message = Message(message.code, parameters)
    try:
        str(message)
    except (KeyError, ValueError, TypeError):
        raise CodecError(f"invalid message {message.code!r:.60}") from None
    return message
