"""Remove students' IDs and names from text, for marking with hidden names."""

import re
from collections.abc import Iterable
from functools import lru_cache

from grader.batch.store import GradebookRow
from grader.tables.io import normalize_id

REDACTED = "███"
_MIN_ID_LENGTH = 5  # a shorter ID of a classmate could be any number in a proof
# The domain ends in a known label, because `a@b.T` is a matrix product.
_EMAIL_ADDRESS = r"(?a:(?<![\w.+-])[\w.+-]+@(?:[a-z\d-]+\.){1,5}(?:edu|com|org|net|ac)\b[.a-z]*)"
_TOKEN = re.compile(r"[\u3400-\u9fff]|\d+|[^\W\d_\u3400-\u9fff]+")
_MAX_TOKEN_COUNT = 6


class Redactor:
    """Redact every classmate's ID and full name, and also each word of the author's name."""

    def __init__(self, rows: Iterable[GradebookRow]) -> None:
        self._phrases: set[tuple[str, ...]] = set()
        for row in rows:
            if len(row.student) >= _MIN_ID_LENGTH:
                self._phrases.add(_split_tokens(row.student))
            if len(name := _split_tokens(row.name)) > 1:
                self._phrases |= {name, (*name[1:], name[0]), (name[-1], *name[:-1])}
        self._first_tokens = {phrase[0] for phrase in self._phrases if phrase}

    def redact_text(self, text: str, author: GradebookRow | None) -> str:
        text = self._redact_phrases(re.sub(_EMAIL_ADDRESS, REDACTED, text) if "@" in text else text)
        return _compile_pattern(author.student, author.name).sub(REDACTED, text) if author else text

    def _redact_phrases(self, text: str) -> str:
        matches, parts, position = list(_TOKEN.finditer(text)), [], 0
        tokens = [match[0].casefold() for match in matches]
        for index, token in enumerate(tokens):
            if token in self._first_tokens and matches[index].start() >= position:
                for end in range(min(index + _MAX_TOKEN_COUNT, len(tokens)), index, -1):
                    if tuple(tokens[index:end]) in self._phrases:
                        parts += [text[position : matches[index].start()], REDACTED]
                        position = matches[end - 1].end()
                        break
        return "".join([*parts, text[position:]])


def _split_tokens(text: str) -> tuple[str, ...]:
    """Split into words and numbers. Each Chinese character is a token."""
    return tuple(token.casefold() for token in _TOKEN.findall(text))


@lru_cache(maxsize=64)
def _compile_pattern(student_id: str, name: str) -> re.Pattern[str]:
    """A single word of `name` must match in letter case, so that Max does not hide `max`."""
    words = re.findall(r"\w+", name)
    # Logins and file names join the words in either order.
    names = [r"[\W_]?".join(map(re.escape, order)) for order in (words, words[::-1]) if order]
    ids = [re.escape(text) for text in (student_id, normalize_id(student_id)) if len(text) > 2]
    patterns = [f"(?i:{pattern})" for pattern in names + ids]
    patterns += [re.escape(word) for word in words if len(word) > 1]
    return re.compile(f"(?<![A-Za-z0-9])(?:{'|'.join(patterns) or '(?!)'})(?![A-Za-z0-9])")
