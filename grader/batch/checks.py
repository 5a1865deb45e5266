"""Refuse a run whose inputs do not fit each other, or the results that it would replace."""

from grader.batch.intake import Intake
from grader.batch.matching import MatchedSubmission
from grader.batch.options import BatchOptions
from grader.batch.policy import Policy
from grader.batch.store import Batch
from grader.errors import InputError, suggest_names
from grader.tables.io import normalize_id


def check_overrides(
    batch: Batch, file_policy: Policy, policy: Policy, matches: list[MatchedSubmission]
) -> None:
    """Check the students that the file names. `policy` also has the migrated bonuses."""
    student_ids = {normalize_id(match.student.id): match.student.id for match in matches}
    max_score = batch.record.max_score + batch.record.max_bonus
    for key, override in file_policy.students.items():
        name = override.student
        if key not in student_ids:
            hint = suggest_names(name, student_ids.values())
            raise InputError(f"The policy names {name}, who is not in this class.{hint}")
        for item in policy.get_override(name).adjustments:
            is_in_file = (item.points, item.reason) in [
                (a.points, a.reason) for a in override.adjustments
            ]
            if is_in_file and item.points > max_score and not item.bonus:
                raise InputError(
                    f"{batch.policy_path}, student {name}: the adjustment of "
                    f"{item.points:g} is more than the maximum, {max_score:g}. "
                    "If that is intended, add `bonus = true`."
                )


def check_version_1_inputs(old: Batch, options: BatchOptions, intake: Intake) -> None:
    """Version 1 stored no paths, so a roster or sheet that it used must be named once more."""
    if old.record.inputs:
        return
    had_roster = any(not row.origin for row in old.record.rows)
    if old.record.sheet and not (intake.sheet or options.no_sheet):
        option = "sheet"
    elif had_roster and not (intake.roster or options.no_roster):
        option = "roster"
    else:
        return
    raise InputError(
        f"{old.root} was graded with a {option}, whose path version 1 did not store. "
        f"Give it with --{option}, or give --no-{option}."
    )


def check_same_class(old: Batch, options: BatchOptions, matches: list[MatchedSubmission]) -> None:
    """A run replaces all scores, so it must cover the same assignment and the whole class."""
    submissions = [match.submission for match in matches if match.submission]
    modules = {module for submission in submissions for module in submission.files}
    old_modules = {module for row in old.record.rows for module in row.files}
    if modules and old_modules and modules.isdisjoint(old_modules) and not options.only:
        raise InputError(f"{old.root} holds results for other chapters. Choose another --out.")
    submitters = {match.student.id for match in matches if match.upload}
    checksums = {submission.checksum for submission in submissions}
    graded = [row for row in old.record.rows if row.checksum]
    absent = [r for r in graded if r.student not in submitters and r.checksum not in checksums]
    if len(absent) > max(1, len(graded) / 2):
        raise InputError(
            f"{len(absent)} of the {len(graded)} students graded in {old.root} would lose "
            f"their scores: they have no submission in {options.path}. Give one directory "
            "with both the original export and the new files, or choose another --out."
        )
