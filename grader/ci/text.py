"""Escape student text for Markdown, XML and workflow commands."""

import re
import textwrap

from grader.text import sanitize_text, truncate_text


def sanitize_excerpt(text: str, limit: int) -> str:
    """Truncate `text` to `limit` characters and replace control characters."""
    return sanitize_text(truncate_text(text, limit))


def format_code_block(text: str, limit: int = 1500) -> str:
    """Fence `text`, so that mentions, links, formulas and tags are not rendered."""
    lines = sanitize_excerpt(text, limit).split("\n")
    text = "\n".join(textwrap.fill(line, 96, subsequent_indent="  ") for line in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def format_workflow_command(name: str, message: str, **properties: object) -> str:
    """Format a single-line GitHub Actions workflow command."""
    pairs = []
    for key, value in properties.items():
        escaped = _escape_data(str(value), 300).replace(":", "%3A").replace(",", "%2C")
        pairs.append(f"{key}={escaped}")
    head = f"{name} {','.join(pairs)}".strip()
    return f"::{head}::{_escape_data(message, 1500)}"


def _escape_data(text: str, limit: int) -> str:
    return sanitize_excerpt(text, limit).replace("%", "%25").replace("\n", "%0A")
