"""`grader review` and `grader markers`: serve the review app, and manage who may open it."""

import argparse
from pathlib import Path

from grader.catalogs import activate_language
from grader.cli import options
from grader.review import DEFAULT_HOST, DEFAULT_PORT

_BATCH_HELP = "the --out of `grader batch`"


def register_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "review", _run_review, "serve the app for marking")
    add = parser.add_argument
    add("batch", type=Path, metavar="DIR", help=_BATCH_HELP)
    add("--port", type=int, default=DEFAULT_PORT, metavar="N", help="by default %(default)s")
    add("--host", default=DEFAULT_HOST, help="the address to listen on; by default %(default)s")
    add("--url", help="the address that markers use, if there is a reverse proxy")
    add("--marker", default="", metavar="NAME", help="your name; by default your login name")
    add("--hide-names", action="store_true", help="hide students' names from every marker")
    options.add_trust(parser)

    parser = commands.add_parser("markers", help="add, list or revoke the markers of a batch")
    actions = parser.add_subparsers(dest="action", required=True)
    summaries = {
        "add": "print a personal link for a marker",
        "list": "list the markers",
        "revoke": "invalidate a marker's links",
    }
    for action, summary in summaries.items():
        parser = options.add_command(actions, action, _run_markers, summary)
        parser.add_argument("batch", type=Path, metavar="DIR", help=_BATCH_HELP)
        if action != "list":
            parser.add_argument("name", metavar="NAME")


def _run_review(args: argparse.Namespace) -> None:
    from grader.batch.store import read_record
    from grader.review.server import serve_app
    from grader.review.service import ReviewService

    directory = read_record(args.batch).course_directory
    if not args.course and directory and Path(directory, "course.toml").is_file():
        args.course = Path(directory)
        activate_language(args.course, args.language)
    course = options.load_full_course(args)
    service = ReviewService(course, args.batch, args.hide_names, args.unconfined)
    serve_app(service, args.host, args.port, args.url, args.marker)


def _run_markers(args: argparse.Namespace) -> None:
    from grader.batch.decisions import open_decisions
    from grader.batch.store import Batch, read_record
    from grader.review.markers import create_link, list_markers, revoke_marker

    with open_decisions(Batch(args.batch, read_record(args.batch))) as store:
        if args.action == "add":
            print(create_link(store, args.name))
        elif args.action == "revoke":
            revoke_marker(store, args.name)
            print(f"The links of {args.name} no longer work. Their marks stay in force.")
        else:
            for marker in list_markers(store):
                print(marker.name)
