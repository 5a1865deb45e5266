"""`grader translate`: create or refresh the catalogues of one language."""

from argparse import Namespace

from grader.catalogs import (
    GRADER_DOMAIN,
    LANGUAGE_PATTERN,
    PACKAGE_ROOT,
    get_catalog_path,
    resolve_language,
)
from grader.cli.options import Commands, add_command, add_only, load_full_course
from grader.errors import InputError

_MAX_PROBLEM_LINES = 10


def register_commands(commands: Commands) -> None:
    summary = "create or refresh the .po files in locale/LANGUAGE/"
    parser = add_command(commands, "translate", _run_translate, summary)
    parser.add_argument("target", metavar="LANGUAGE", help="a language code, such as zh or pt_BR")
    add_only(parser)
    summary = "refresh the grader's bundled catalogue instead of the course's"
    parser.add_argument("--grader", action="store_true", help=summary)


def _run_translate(args: Namespace) -> None:
    from grader.cases.collection import collect_cases
    from grader.course.names import select
    from grader.translation.extraction import extract_course_strings, extract_grader_strings
    from grader.translation.po_files import check_catalog, list_catalogs, refresh_catalog

    course = load_full_course(args)
    try:
        language = resolve_language(course.root, args.target)
    except InputError:
        language = args.target
    if not LANGUAGE_PATTERN.fullmatch(language):
        raise InputError(f"{language!r} is not a language code, such as zh or pt_BR.")
    if args.grader:
        path = get_catalog_path(PACKAGE_ROOT, language, GRADER_DOMAIN)
        catalogs = {path: list(extract_grader_strings())}
    else:
        chapter_ids = select(course, args.only).chapters  # a catalogue covers a whole chapter
        with collect_cases(course, select(course, chapter_ids), hidden=True) as cases:
            domains = extract_course_strings(course, chapter_ids, cases)
        catalogs = list_catalogs(course, [language], domains)
    for path, strings in catalogs.items():
        refresh_catalog(path, strings)
        problems = list(check_catalog(path, strings))
        print(f"{path}: {len(problems)} entries to translate or correct")
        for problem in problems[:_MAX_PROBLEM_LINES]:
            print(f"  {problem.partition(': ')[2]}")
