"""The layout of a student's directory in a Sakai export."""

import re
from collections import Counter
from pathlib import Path

_CHINESE_FEEDBACK, _ENGLISH_FEEDBACK = "反馈的附件", "Feedback Attachment(s)"
_CHINESE_ATTACHMENTS = "提交作业的附件"
_METADATA_NAME = re.compile(r"(timestamp|comments)\.txt|(feedback|.*_submission)Text\.html")
MARKERS = ("timestamp.txt", "comments.txt", _CHINESE_ATTACHMENTS, "Submission attachment(s)")

Children = dict[str, Path]  # the entries of a student's directory, by decoded name


def find_feedback_name(students: list[Children], sheet: Path) -> str:
    """Return the feedback directory's name, which Sakai accepts only in the site's language."""
    usage: Counter[str] = Counter()  # the number of students with files, by directory name
    for children in students:
        usage.update({n: int(any(p.iterdir())) for n, p in children.items() if p.is_dir()})
        usage[""] += any(path.is_file() for path in select_attachments(children, "").values())
    for name in usage:
        if name.lower() in (_CHINESE_FEEDBACK, _ENGLISH_FEEDBACK.lower()):
            return name
    # In other languages, it is the directory that is empty for the most students.
    names = [name for name in usage if name and name not in MARKERS]
    name = min(names, key=usage.__getitem__, default="")
    if name and 2 * usage[name] < max(usage.values()):
        return name
    has_chinese_sheet = sheet.is_file() and "显示ID".encode() in sheet.read_bytes()
    is_chinese = has_chinese_sheet or _CHINESE_ATTACHMENTS in usage
    return _CHINESE_FEEDBACK if is_chinese else _ENGLISH_FEEDBACK


def select_attachments(children: Children, feedback_name: str) -> Children:
    """Sakai strips non-ASCII characters, so the attachment directory may have no name at all."""
    return {
        name: path
        for name, path in children.items()
        if name != feedback_name and not name.startswith(".") and not _METADATA_NAME.fullmatch(name)
        if not path.is_dir() or any(path.iterdir())
    }
