"""Parse the file names and metadata of each platform's export into uploads."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from grader.errors import InputError
from grader.lms import sakai
from grader.submission.archives import ARCHIVE_NAME, CODE_NAME
from grader.tables.roster import Account
from grader.text import decode_text

_GRADESCOPE_METADATA = "submission_metadata.yml"
_MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission(?:_[a-z]+(?![^_]))?_?(.*)")
_BLACKBOARD = re.compile(r"(.+?_.+?)_[^\W\d_]+_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
# Ruby's word characters include combining marks, which Python's \w lacks.
_CANVAS = re.compile(
    r"((?:_|\d*[a-z\x80-\U0010ffff])[\w\x80-\U0010ffff]*?|)(_LATE)?_(\d+)_(?:\d+_(.+)|(?:text|link)\.html)"
)
# Canvas appends -1 to -7 to a repeated file name, and then a UUID.
_CANVAS_COPY_SUFFIX = re.compile(r"-(\d+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=\.\w+$)")
_CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z\d]+)_\d+_(.+)")
_SAKAI = re.compile(r"(.*)\(([^()]+)\)")


@dataclass
class Upload:
    label: str  # identifies the upload in messages and in the policy
    platform: str = ""  # empty if the student chose the file name
    accounts: tuple[Account, ...] = ()
    parts: dict[str, Path] = field(default_factory=dict)  # files and directories, by original name
    received: datetime | None = None  # may be naive
    late: bool | None = None  # the platform's late flag
    prefix: str = ""  # the parent directory within the export, with a trailing slash
    staff_comment: str = ""  # Sakai's comments.txt
    feedback_directory: str = ""  # its name in the language of the Sakai site


ParsedEntries = Iterator[tuple[Path, Upload | None]]


@lru_cache(maxsize=2**14)
def decode_name(path: Path) -> str:
    """Return the file name as text. Unzipping an archive from Chinese Windows leaves GBK bytes."""
    has_raw_bytes = re.search("[\udc80-\udcff]", path.name)
    return decode_text(os.fsencode(path.name)) if has_raw_bytes else path.name


def get_stem(path: Path) -> str:
    """Return the decoded name, without the extension if `path` is a file."""
    name = decode_name(path)
    extension = ARCHIVE_NAME.search(name) or re.search(r"\.\w+$", name)
    return name[: extension.start()] if extension and not path.is_dir() else name


def may_contain_code(path: Path) -> bool:
    return bool(CODE_NAME.search(path.name) or ARCHIVE_NAME.search(path.name)) or path.is_dir()


def parse_entries(entries: list[Path]) -> tuple[list[Upload], list[Path]]:
    """Return the uploads among one directory's `entries`, and the unrecognized entries."""
    uploads: dict[str, Upload] = {}
    remaining = dict.fromkeys(entries)
    for parse in (_parse_gradescope, _parse_moodle, _parse_blackboard, _parse_sakai, _parse_canvas):
        for entry, upload in parse(list(remaining)):
            remaining.pop(entry, None)
            if upload:
                uploads.setdefault(upload.label, upload).parts.update(upload.parts)
    return list(uploads.values()), list(remaining)


def _match_names(pattern: re.Pattern[str], entries: list[Path]) -> dict[Path, re.Match[str]]:
    return {entry: match for entry in entries if (match := pattern.fullmatch(decode_name(entry)))}


def _parse_gradescope(entries: list[Path]) -> ParsedEntries:
    by_name = {decode_name(entry): entry for entry in entries}
    if not (path := by_name.get(_GRADESCOPE_METADATA)):
        return
    import yaml

    yield path, None
    try:
        # The base loader keeps every value as a string, so IDs keep their leading zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        for name, record in yaml.load(decode_text(path.read_bytes()), loader).items():
            accounts = tuple(
                Account(s.get(":name", ""), tuple(filter(None, map(s.get, (":sid", ":email")))))
                for s in record[":submitters"]
            )
            parts = {name: by_name[name]} if name in by_name else {}
            received = _parse_timestamp(record.get(":created_at", ""))
            yield by_name.get(name, path), Upload(name, "Gradescope", accounts, parts, received)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError) as error:
        cause = "each submission needs a list of :submitters"
        if isinstance(error, yaml.YAMLError):
            mark = getattr(error, "problem_mark", None)
            cause = f"line {mark.line + 1} is not valid YAML" if mark else "it is not valid YAML"
        message = f"{_GRADESCOPE_METADATA} is not in Gradescope's format: {cause}."
        raise InputError(message) from None


def _parse_moodle(entries: list[Path]) -> ParsedEntries:
    for entry, match in _match_names(_MOODLE, entries).items():
        name, internal_id, file_name = match.groups("")  # the default group has no ID
        account, parts = Account(name, (), internal_id), {file_name or match.string: entry}
        label = f"{name}_{internal_id}" if internal_id else name
        yield entry, Upload(label, "Moodle", (account,), parts)


def _parse_blackboard(entries: list[Path]) -> ParsedEntries:
    matches = _match_names(_BLACKBOARD, entries)
    # Both the title and a username may contain "_". The .txt receipt gives the username;
    # without one, the title is the common prefix of all names.
    title = os.path.commonprefix([match[1] for match in matches.values()]).rpartition("_")[0]
    accounts = {}
    for entry, match in matches.items():
        if not match[3] and entry.is_file():
            receipt = re.match(r"[^:：\n]*[:：](.*)\((.+)\)", decode_text(entry.read_bytes()))
            if receipt and match[1].endswith(f"_{receipt[2]}"):
                accounts[match[1]] = Account(receipt[1].strip(), (receipt[2],))
    for entry, match in matches.items():
        account = accounts.get(match[1]) or Account("", (match[1].removeprefix(f"{title}_"),))
        label, parts = match.string[: match.end(2)], {match[3] or match.string: entry}
        yield entry, Upload(label, "Blackboard", (account,), parts, _parse_timestamp(match[2]))


def _parse_sakai(entries: list[Path]) -> ParsedEntries:
    matches = {e: m for e, m in _match_names(_SAKAI, entries).items() if "," in m[1] and e.is_dir()}
    if not any((entry / marker).exists() for entry in matches for marker in sakai.MARKERS):
        return
    children = {entry: {decode_name(path): path for path in entry.iterdir()} for entry in matches}
    sheet = entries[0].with_name("grades.csv")
    feedback_name = sakai.find_feedback_name(list(children.values()), sheet)
    for entry, match in matches.items():
        parts = sakai.select_attachments(children[entry], feedback_name)
        stamp = entry / "timestamp.txt"
        received = _parse_timestamp(decode_text(stamp.read_bytes())) if stamp.is_file() else None
        if received and not received.tzinfo:
            received = received.replace(tzinfo=UTC)
        account = Account(match[1].strip(", "), (match[2],))
        upload = Upload(match.string, "Sakai", (account,), parts, received)
        upload.feedback_directory = feedback_name
        if (comments := entry / "comments.txt").is_file():
            upload.staff_comment = decode_text(comments.read_bytes())
        yield entry, upload if parts or received else None  # Sakai also lists non-submitters


def _parse_canvas(entries: list[Path]) -> ParsedEntries:
    fields = {}
    for entry in entries:
        if match := _CANVAS_ANONYMOUS.fullmatch(decode_name(entry)):
            fields[entry] = "anon", *match.groups()
        elif match := _CANVAS.fullmatch(decode_name(entry)):
            fields[entry] = match.groups()
    # A student's own "li_2023001_2_hw.zip" matches too, so require a majority of the entries.
    if 2 * len(fields) <= sum(entry in fields or may_contain_code(entry) for entry in entries):
        return
    names = {entry: groups[3] or decode_name(entry) for entry, groups in fields.items()}
    originals = {entry: _CANVAS_COPY_SUFFIX.sub("", name) for entry, name in names.items()}
    counts = Counter((fields[entry][2], name) for entry, name in originals.items())
    for entry, (name, late, internal_id, _) in fields.items():
        # Code imports "utils-1.py" as utils, and may open "data-1.csv" by either name.
        parts = {names[entry]: entry}
        if counts[internal_id, originals[entry]] == 1:
            if CODE_NAME.search(entry.name):
                parts = {originals[entry]: entry}
            elif not ARCHIVE_NAME.search(entry.name):
                parts[originals[entry]] = entry
        account = Account(name, (), internal_id)
        yield entry, Upload(f"{name}_{internal_id}", "Canvas", (account,), parts, late=bool(late))


def _parse_timestamp(text: str) -> datetime | None:
    """Parse a numeric, year-first timestamp."""
    text = text.strip()
    if digits := re.fullmatch(r"(\d{4})-?(\d\d)-?(\d\d)-?(\d\d)-?(\d\d)-?(\d\d)(\d{3})?", text):
        text = "{}-{}-{}T{}:{}:{}".format(*digits.groups())
    try:
        return datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text))
    except ValueError:
        return None
