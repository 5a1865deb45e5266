"""Parse the scores that staff enter in a spreadsheet."""

import re
import unicodedata

from grader.errors import InputError

Score = float | str  # points, or a status that explains why there are none

EXCUSED, MISSING, UNGRADED = "excused", "missing", "not marked"
_STATUS_BY_TEXT = {
    **dict.fromkeys(("excused", "ex", "免修", "免考", "免交"), EXCUSED),
    **dict.fromkeys(("missing", "absent", "缺考", "缺交", "未交"), MISSING),
    **dict.fromkeys(("", "-", "缓考"), UNGRADED),
}


def parse_score(text: str, max_score: float, location: str) -> Score:
    """Parse points, a percentage of `max_score` or a status. `location` prefixes the error."""
    normalized = unicodedata.normalize("NFKC", text).strip().lower().removeprefix("'")
    if normalized in _STATUS_BY_TEXT:
        return _STATUS_BY_TEXT[normalized]
    match = re.fullmatch(r"((?:\d*[.,])?\d+(?:e-\d+)?) ?(%|分)?", normalized)
    if match and not ("," in normalized and max_score >= 1000):  # "1,000" would be ambiguous
        value = float(match[1].replace(",", "."))
        return value * max_score / 100 if match[2] == "%" else value
    raise InputError(f"{location}: {text!r} is not a mark. Write a number, excused or absent.")
