"""Print text that any console can show."""

import os
import sys
import textwrap

from grader.text import sanitize_text, truncate_text

_MAX_LINE_LENGTH = 240
_SEPARATOR = "=" * 72
_ASCII_FORMS = {"−": "-", "–": "-", "×": "x", "·": "*", "½": "1/2", "≤": "<=", "≥": ">="}
_ASCII_FORMS |= {"²": "^2", "³": "^3", "ᵀ": "^T", "⁻": "^-", "¹": "1"}


def print_text(text: str) -> None:
    """Print `text`, with ASCII for the mathematical symbols that a legacy code page lacks."""
    if "utf" not in (sys.stdout.encoding or "").lower():
        text = text.translate(str.maketrans(_ASCII_FORMS))
    print(text, flush=True)


def clear_screen() -> None:
    """Start a new report. A console that cannot be cleared gets a separator."""
    if _supports_escape_codes():
        print("\x1b[2J\x1b[H", end="")
    elif sys.stdout.isatty():
        print(_SEPARATOR)


def apply_style(text: str, code: str) -> str:
    if _supports_escape_codes() and not os.environ.get("NO_COLOR"):
        return f"\x1b[{code}m{text}\x1b[0m"
    return text


def indent_text(text: str, depth: int) -> str:
    """Also remove escape sequences, since `text` may come from student code."""
    return textwrap.indent(sanitize_text(text), " " * depth)


def shorten_lines(text: str) -> str:
    return "\n".join(truncate_text(line, _MAX_LINE_LENGTH) for line in text.splitlines())


def _supports_escape_codes() -> bool:
    terminal_type = os.environ.get("TERM", "")
    if not sys.stdout.isatty() or terminal_type in ("dumb", "unknown"):
        return False
    if os.name == "nt":  # the legacy console prints the codes as text
        return "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    return bool(terminal_type)
