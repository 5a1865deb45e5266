"""Build the student repository and its release zip."""

import re
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import packages_distributions
from pathlib import Path

from msgspec.structs import replace

from grader.cases.collection import collect_cases
from grader.course.config import MANIFEST, Assignment, Course, load_course
from grader.course.names import Selection, select
from grader.errors import InputError, InternalError
from grader.files import write_atomic
from grader.grading.catalogue import MISTAKE_RECORDS
from grader.grading.session import open_grader
from grader.handout import translations
from grader.handout.constants import reject_exposed_answers
from grader.handout.leaks import find_leaks
from grader.handout.public_tests import collect_public_files
from grader.handout.study_aids import build_study_aids
from grader.handout.written import build_written_files, find_written_leaks
from grader.i18n import tr
from grader.release import metadata
from grader.release.backups import BACKUP_DIRECTORY, list_work_files
from grader.release.trees import Files, build_zip, read_tree, write_temporary_tree
from grader.release.update import install_release

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_STUDENT_PACKAGES = (
    "cases course grading localization notebooks pages protocol release reports sandbox "
    "submission worker"
)
_STUDENT_CLI_MODULES = "__init__ options check hint language notebook release ci"
_STUDENT_PATTERNS = (
    "*.py",
    "*.toml",
    "ci/*.py",
    *(f"cli/{module}.py" for module in _STUDENT_CLI_MODULES.split()),
    *(f"{package}/**/*" for package in _STUDENT_PACKAGES.split()),
)


def write_handout(
    course: Course, names: Sequence[str], directory: Path, language: str | None = None
) -> list[str]:
    """Release `names` in addition to the exercises already in `directory`. Return messages."""
    previous = _read_previous_release(course, directory)
    released = {exercise.name for exercise in select(course, names).exercises}
    written = set(select(course, names).written if names else course.written)
    if previous:
        written |= load_course(directory).written.keys()
        released |= {exercise.name for exercise in load_course(directory).exercises}
    exercises = tuple(e for e in course.exercises if e.name in released)
    selection = Selection(exercises, written=tuple(n for n in course.written if n in written))
    reject_exposed_answers(course, selection)
    files, case_ids = _build_course_files(course, selection)
    files |= _build_grader_files(course)
    language = translations.choose_handout_language(course, directory, language)
    files |= translations.build_language_files(course, language, files["README.md"])
    if problems := [*find_leaks(course, files), *find_written_leaks(course, files)]:
        raise InputError(f"Nothing was written, because {'; '.join(problems[:3])}.")
    _verify_standalone(files, case_ids)
    hashes = {name: metadata.hash_content(data) for name, data in sorted(files.items())}
    release = metadata.Release(course.title, datetime.now(UTC), hashes)
    if previous and previous.id == release.id:
        release = previous
    messages = install_release(release, files, directory)
    archive = directory / "build" / f"release-{release.created:%Y-%m-%d-%H%M%S}-{release.id}.zip"
    files[metadata.RELEASE_FILE] = metadata.encode_json(release)
    write_atomic(archive, build_zip(files))
    messages += [
        tr(
            "Release {release}: {exercise_count} exercises, {case_count} public cases.",
            release=release,
            exercise_count=len(selection.exercises),
            case_count=len(case_ids),
        ),
        tr("It contains no solution, mistake code, hidden case or seed."),
        tr("The repository:    {directory}", directory=directory),
        tr("The zip to upload: {archive}", archive=archive),
    ]
    backups = [path.name for path in directory.glob(BACKUP_DIRECTORY)]
    if work := list_work_files(load_course(directory)) + backups:
        template = tr("The directory contains work that is not in the zip: {paths}.")
        messages.append(template.format(paths=", ".join(work)))
    return messages


def _read_previous_release(course: Course, directory: Path) -> metadata.Release | None:
    if directory.is_file():
        raise InputError(f"{directory} is a file. Name a directory: the zip is written inside it.")
    for private in ("tests", "reference", "exercises"):
        if directory.resolve().is_relative_to(course.root / private):
            raise InputError(f"{directory} is inside the course's {private}/. Name another path.")
    previous = metadata.read_release(directory)
    if previous and previous.course != course.title:
        raise InputError(f"{directory} is a handout of another course, {previous.course!r}.")
    # A newly created repository may already have a README and a LICENSE.
    entries = [p.name for p in directory.glob("[!.]*") if p.stem not in ("README", "LICENSE")]
    if (entries and not previous) or "reference" in entries:
        example = "reference" if "reference" in entries else min(entries)
        raise InputError(f"{directory} is neither empty nor a handout: it contains {example}.")
    return previous


def _build_course_files(course: Course, selection: Selection) -> tuple[Files, set[str]]:
    released = {exercise.name for exercise in selection.exercises}
    with open_grader(course, selection, hidden=False, confined=False) as grader:
        cases, records = grader.cases, grader.catalogue.encode_records()
    chapters = [course.get_chapter(c).select_exercises(released) for c in selection.chapters]
    assignments = _select_assignments(course, released | set(selection.written))
    files = collect_public_files(course, cases, released) | {
        MANIFEST: metadata.encode_json(chapters),
        MISTAKE_RECORDS: records,
        "course.toml": metadata.encode_settings(course, assignments),
    }
    files |= build_written_files(course, selection.written, assignments)
    files |= build_study_aids(course, chapters)
    files |= translations.build_course_catalogs(course, chapters, cases, files)
    return files, {case.id for case in cases}


def _select_assignments(course: Course, released: set[str]) -> dict[str, Assignment]:
    """Return the assignments whose required parts are all in `released`, with only their code."""
    assignments = {}
    for name, assignment in course.assignments.items():
        selection = select(course, [name])
        required = tuple(e.name for e in selection.exercises if e.name not in selection.optional)
        optional = tuple(sorted(selection.optional & released - set(selection.written)))
        required_parts = {*required, *selection.written} - selection.optional
        if released >= required_parts and (required_parts or selection.optional & released):
            assignments[name] = replace(assignment, exercises=required, optional=optional)
    return assignments


def _build_grader_files(course: Course) -> Files:
    files = read_tree(_PACKAGE_DIRECTORY, *_STUDENT_PATTERNS, prefix="grader/")
    for package_name in ("handout", "ci"):
        files |= read_tree(_PACKAGE_DIRECTORY / package_name / "student_files", "**/*")
    files |= read_tree(course.root, "LICENSE")
    requirements = re.findall(r"^[\w-]+", files["requirements.txt"].decode(), re.M)
    for module in course.allowed_imports:
        if module not in (*requirements, *sys.stdlib_module_names):
            package = packages_distributions().get(module)
            if not package:
                raise InputError(f"allowed_imports names {module}, which is not installed here.")
            files["requirements.txt"] += f"{package[0]}\n".encode()
    return files


def _verify_standalone(files: Files, case_ids: set[str]) -> None:
    """Check that `files` collect exactly `case_ids` without the full course."""
    course_files = {name: data for name, data in files.items() if not name.startswith("grader/")}
    with write_temporary_tree(course_files) as directory:
        standalone = load_course(directory)
        try:
            with collect_cases(standalone, select(standalone), False) as cases:
                collected_ids = {case.id for case in cases}
        except InternalError as error:
            raise InputError(
                "Nothing was written, because the public cases need something that is not "
                f"released. {error.__cause__ or error}"
            ) from None
    if mismatched := collected_ids ^ case_ids:
        raise InputError(f"Nothing was written: {min(mismatched)} is not the same in a handout.")
