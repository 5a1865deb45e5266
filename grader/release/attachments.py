"""Choose the written work that `pack` includes."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from grader.course.config import Course
from grader.course.names import Selection, select
from grader.errors import InputError
from grader.i18n import tr
from grader.release.metadata import read_release
from grader.submission.listing import (
    MAX_ATTACHMENT_COUNT,
    MAX_ATTACHMENT_MB,
    WRITTEN_DIRECTORY,
    join_paths,
    list_workspace,
)


def choose_attachments(course: Course, selection: Selection) -> tuple[dict[str, Path], list[str]]:
    """Return the files by relative path, and notes on what is left out or missing."""
    listing, release = list_workspace(course), read_release(course.root)
    documents = listing.list_attachments()
    candidates = {
        name: path
        for name, path in listing.list_written_work().items()
        if not (release and name in release.files)
        if name in documents
        or name.startswith(f"{WRITTEN_DIRECTORY}/")
        or _find_names(name, course.written)
    }
    own_names = [*selection.written, *_list_covered_assignments(course, selection)]
    other_names = [name for name in (*course.written, *course.assignments) if name not in own_names]
    foreign = [
        n
        for n in candidates
        if _find_names(n, other_names) and not _is_own(n, own_names, other_names)
    ]
    empty = [name for name, path in candidates.items() if not path.stat().st_size]
    chosen = {name: path for name, path in candidates.items() if name not in foreign + empty}
    _check_limits(chosen)

    notes = []
    if foreign:
        notes.append(tr("Not packed, as it is for other work: {paths}", paths=join_paths(foreign)))
    if empty:
        notes.append(tr("Not packed, as it is empty: {paths}", paths=join_paths(empty)))
    unknown = [
        n for n in listing.paths if n.startswith(f"{WRITTEN_DIRECTORY}/") and n not in candidates
    ]
    if unknown:
        notes.append(
            tr("Not packed as written work: {paths}. Save it as a PDF.", paths=join_paths(unknown))
        )
    general = [name for name in chosen if not _find_names(name, course.written)]
    for question in selection.written:
        if any(_find_names(name, [question]) for name in chosen):
            continue
        if general:
            text = tr(
                "No file is named after {question}. Check that your answer is in {paths}.",
                question=question,
                paths=join_paths(general),
            )
        else:
            text = tr(
                "Missing: the written answer to {question}. Save it as {path}, and pack again.",
                question=question,
                path=f"{WRITTEN_DIRECTORY}/{question}.pdf",
            )
        notes.append(text)
    return chosen, notes


def _list_covered_assignments(course: Course, selection: Selection) -> list[str]:
    """Return the assignments whose required parts are all in `selection`."""
    selected = {*selection.written, *(exercise.name for exercise in selection.exercises)}
    covered = []
    for name in course.assignments:
        parts = select(course, [name])
        if {*parts.written, *(e.name for e in parts.exercises)} - parts.optional <= selected:
            covered.append(name)
    return covered


def _is_own(path: str, own_names: Sequence[str], other_names: Sequence[str]) -> bool:
    """Compare the longest matches: `proof_2.pdf` is named after `proof` and `proof_2`."""
    own, other = _find_names(path, own_names), _find_names(path, other_names)
    return any(not any(_find_names(longer, [name]) for longer in other) for name in own)


def _find_names(path: str, names: Iterable[str]) -> list[str]:
    """Return those of `names` that are whole words of `path`, so that hw1 is not in hw12.pdf."""

    def normalize_name(text: str) -> str:
        words = re.findall(r"[a-z]+|[0-9]+|[^\W_]", text.lower())
        return f" {' '.join(words)} "

    return [name for name in names if normalize_name(name) in normalize_name(path)]


def _check_limits(files: dict[str, Path]) -> None:
    if len(files) > MAX_ATTACHMENT_COUNT:
        raise InputError(
            tr(
                "There are over {max} attachments. Move away those that are not needed: {paths}",
                max=MAX_ATTACHMENT_COUNT,
                paths=join_paths(list(files)),
            )
        )
    for name, path in files.items():
        if path.stat().st_size > MAX_ATTACHMENT_MB * 2**20:
            raise InputError(
                tr(
                    "{path} is larger than {max} MB. Shrink it or move it away.",
                    path=name,
                    max=MAX_ATTACHMENT_MB,
                )
            )
