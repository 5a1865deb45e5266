"""`grader update` and `grader pack`."""

from argparse import Namespace
from pathlib import Path

from grader.cli.options import Commands, add_command, add_names
from grader.i18n import tr


def register_commands(commands: Commands) -> None:
    update = add_command(
        commands, "update", _run_update, tr("install a release, keeping your code")
    )
    update.add_argument(
        "path", type=Path, metavar="PATH", help=tr("the release: a zip or a directory")
    )
    pack = add_command(commands, "pack", _run_pack, tr("write the zip to hand in"))
    add_names(pack)
    pack.add_argument("--student", required=True, metavar="ID", help=tr("your student id"))
    pack.add_argument("--out", type=Path, metavar="FILE", help=tr("by default ID_NAME.zip"))


def _run_update(args: Namespace) -> None:
    from grader.course.config import load_course
    from grader.release.update import update_handout

    print(*update_handout(load_course(args.course), args.path), sep="\n")


def _run_pack(args: Namespace) -> int:
    from grader.course.config import load_course
    from grader.course.names import select
    from grader.grading.session import open_grader
    from grader.release.pack import build_zip_name, pack_submission
    from grader.release.workspace import apply_pending_release
    from grader.reports.summary import (
        describe_coverage,
        format_score,
        get_status_label,
        merge_notes,
    )

    course, messages = apply_pending_release(load_course(args.course))
    selection = select(course, args.names)
    name = build_zip_name(args.student, args.names)
    output_file = args.out or Path(name)
    packed, attachments, notes = pack_submission(course, selection, output_file)
    if not selection.exercises:
        print(*messages, tr("Packed {paths}", paths=", ".join(attachments)), *notes, sep="\n")
        print(tr("Hand in:  {output_file}", output_file=output_file.resolve()))
        return 0
    with open_grader(course, selection, hidden=False, confined=False, figures=False) as grader:
        result = grader.grade(packed, args.student)
    paths = ", ".join(
        dict.fromkeys([*(f.stored_path for f in packed.files.values()), *packed.data, *attachments])
    )
    notes += [str(note) for chapter in result.chapters for note in merge_notes(chapter.notes)]
    print(*messages, tr("Packed {paths}", paths=paths), *notes, sep="\n")
    score = format_score(result.score, result.max_score)
    print(tr("Public score {score}.", score=score), describe_coverage(result))
    unfinished: dict[str, list[str]] = {}
    for exercise in result.exercises:
        if exercise.status != "passed":
            label = exercise.id + tr(" (optional)") if exercise.optional else exercise.id
            unfinished.setdefault(get_status_label(exercise.status), []).append(label)
    for status, names in unfinished.items():
        print(tr("Unfinished, {status}: {names}", status=status, names=", ".join(names)))
    print(
        tr(
            "Checksum: {checksum}\nHand in:  {output_file}",
            checksum=packed.checksum,
            output_file=output_file.resolve(),
        )
    )
    return 3 if result.has_grader_error else 0
