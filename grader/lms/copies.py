"""Resubmissions that are marked only by a copy number in the name: "(2)", "_v2" or "-v2"."""

import re

from grader.lms.formats import Upload, may_contain_code
from grader.submission.archives import ARCHIVE_NAME, CODE_NAME

COPY_SUFFIX = re.compile(r" *(?:[(（](\d{1,2})[)）]|[-_ ]v(\d{1,2}))$", re.I)


def split_copy_number(name: str) -> tuple[str, int]:
    """Return `name` without its extension and copy suffix, and the copy number or 0."""
    stem = CODE_NAME.sub("", ARCHIVE_NAME.sub("", name))
    if suffix := COPY_SUFFIX.search(stem):
        return stem[: suffix.start()], int(suffix[1] or suffix[2])
    return stem, 0


def merge_loose_files(uploads: list[Upload]) -> list[Upload]:
    """Merge the latest copy of each single file into one upload.

    Each earlier copy yields another upload. Non-code files are dropped if there is any code.
    """
    loose = [
        upload
        for upload in uploads
        for name, path in upload.parts.items()
        if not upload.platform and not ARCHIVE_NAME.search(name) and not path.is_dir()
    ]
    merged = [upload for upload in uploads if upload not in loose]
    code = [upload for upload in loose if any(map(may_contain_code, upload.parts.values()))]
    if code or merged:
        loose = code
    copies = [(*split_copy_number(min(file.parts).casefold()), file) for file in loose]
    copies.sort(key=lambda copy: -copy[1])
    latest_numbers = {stem: number for stem, number, _ in reversed(copies)}
    latest = [(stem, file) for stem, number, file in copies if number == latest_numbers[stem]]
    if latest:
        merged.append(_combine_files([file for _, file in latest]))
    for stem, number, file in copies:
        if number < latest_numbers[stem]:
            others = [other for other_stem, other in latest if other_stem != stem]
            merged.append(_combine_files([file, *others]))
    return merged


def _combine_files(files: list[Upload]) -> Upload:
    parts = {name: path for file in files for name, path in file.parts.items()}
    return Upload(files[0].label, parts=parts, prefix=files[0].prefix)
