"""Parse the dates and times in a grade sheet, in the language of the LMS."""

import re
import unicodedata
from collections import defaultdict
from datetime import datetime
from functools import cache

_LANGUAGES = (
    "ar ca cs da de el en es eu fi fr gl he hu id it ja ko lt nb nl pl pt ro ru sv tr uk zh"
)
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?: ?(z|utc|[+-]\d\d:?\d\d)\b)?")
_YEAR_FIRST = re.compile(r"(\d{4}) *[-/.年년] *(\d\d?) *[-/.月월] *(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?) *([-/.]) *(\d\d?) *\2 *(\d{4})")
_AM = re.compile(r"(?<![a-z])a\.? ?m\b|上午|凌晨|午前|오전|\bص\b")
_PM = re.compile(r"(?<![a-z])p\.? ?m\b|下午|晚上|午後|오후|\bم\b")


def parse_time(text: str) -> datetime | None:
    """Return None unless `text` has a time and an unambiguous date: 01/02/2027 is ambiguous."""
    text = unicodedata.normalize("NFKC", text).casefold()
    if not (clock := _CLOCK.search(text)):
        return None
    if not (date := _parse_date(f"{text[: clock.start()]} {text[clock.end() :]}")):
        return None
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3])
    if _PM.search(text) and hour < 12:
        hour += 12
    elif _AM.search(text) and hour == 12:
        hour = 0
    offset = "Z" if clock[4] in ("z", "utc") else clock[4] or ""
    iso_text = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*date, hour, minute, second)
    try:
        return datetime.fromisoformat(iso_text + offset)
    except ValueError:
        return None


def _parse_date(text: str) -> tuple[int, int, int] | None:
    """Return the year, month and day."""
    if match := _YEAR_FIRST.search(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _YEAR_LAST.search(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if first > 12 or first == second or match[2] == ".":
            return year, second, first
        return (year, first, second) if second > 12 else None
    months_by_name = _load_month_names()
    words = re.findall(r"\d+[月월]|\d+|[^\W\d]+", text)
    months = {month for word in words for month in months_by_name.get(word, ())}
    numbers = sorted(int(word) for word in words if word.isdecimal())
    if len(months) == 1 and len(numbers) == 2 and numbers[1] >= 1000:
        return numbers[1], months.pop(), numbers[0]
    return None


@cache
def _load_month_names() -> dict[str, set[int]]:
    from babel.dates import get_month_names

    tables = [get_month_names("abbreviated", locale="en")]
    for language in _LANGUAGES.split():
        tables.append(get_month_names("wide", "format", language))
        tables.append(get_month_names("wide", "stand-alone", language))
    months: dict[str, set[int]] = defaultdict(set)
    for table in tables:
        for number, name in table.items():
            months[name.casefold()].add(number)
    return months
