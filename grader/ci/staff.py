"""The staff workflow's fetch and post steps. `grader batch` runs between them."""

import hashlib
import re
import time
from pathlib import Path

import msgspec

from grader.batch.paths import BatchPaths, get_directory_name
from grader.batch.seed import apply_batch_seed
from grader.batch.store import read_record
from grader.ci import actions, markdown
from grader.ci.comment import MAX_COMMENT_LENGTH, PullRequestComment
from grader.ci.github import GitHubClient
from grader.course.config import load_course
from grader.course.seed import SEED_VARIABLE, is_private_seed
from grader.errors import InputError
from grader.files import write_atomic
from grader.reports.scores import decode_scores

_PULL_URL = re.compile(r"(?:https://[^/]+/)?([\w-]+/\w[\w.-]*)(?:#|/pull/)(\d+)(?:[/#?].*)?", re.A)
_MAX_BYTES = 200_000_000


class PullRequest(msgspec.Struct, frozen=True):
    repository: str
    number: int
    commit: str = ""  # the fetched head commit

    @property
    def student(self) -> str:
        return self.repository.replace("/", "@")

    @property
    def path(self) -> str:
        return f"/repos/{self.repository}/pulls/{self.number}"


def fetch_submissions(addresses: list[str], directory: Path) -> int:
    """Download each pull request's head to `directory`/submissions/owner@name.zip."""
    pulls, github, fetched = _parse_pull_requests(addresses), GitHubClient(), []
    if directory.exists() and any(directory.iterdir()):
        raise InputError(f"{directory} is not empty, and older work in it would be graded too.")
    for pull in pulls:
        try:
            commit = github.get_json(pull.path)["head"]["sha"]
            code = github.download_bytes(f"/repos/{pull.repository}/zipball/{commit}", _MAX_BYTES)
        except InputError as error:
            actions.report_problem("Not fetched", f"{pull.repository}: {error}")
            continue
        write_atomic(directory / "submissions" / f"{pull.student}.zip", code)
        fetched.append(PullRequest(pull.repository, pull.number, commit))
    if fetched:
        write_atomic(directory / "pulls.json", msgspec.json.encode(fetched))
    print(f"Fetched {len(fetched)} of {len(pulls)} pull requests.")
    return 0 if len(fetched) == len(pulls) else 2


def _parse_pull_requests(addresses: list[str]) -> list[PullRequest]:
    pulls: dict[str, PullRequest] = {}
    for address in " ".join(addresses).replace(",", " ").split():
        if not (match := _PULL_URL.fullmatch(address)):
            raise InputError(f"{address!r} is neither a pull request's address nor owner/name#7.")
        pull = PullRequest(match[1], int(match[2]))
        if pulls.setdefault(pull.student.lower(), pull) != pull:
            raise InputError(f"Two pull requests are in {pull.repository}. Name only one.")
    if not pulls:
        raise InputError("No pull request is named.")
    return list(pulls.values())


def post_grades(directory: Path) -> int:
    """Comment on each fetched pull request, using only that student's scores.json."""
    pulls = msgspec.json.decode((directory / "pulls.json").read_bytes(), type=list[PullRequest])
    _require_private_seed(directory / "marks")
    github, author, posted_count = GitHubClient(), "", 0
    for pull in pulls:
        try:
            path = directory / "marks/students" / get_directory_name(pull.student) / "scores.json"
            if not path.exists():
                raise InputError("It was not graded: marks/attention.csv says why.")
            scores = decode_scores(path.read_bytes())
            text = markdown.render_feedback(scores, MAX_COMMENT_LENGTH, pull.commit)
            actions.append_summary(f"# `{pull.repository}`\n\n{text}")
            if any(exercise.status == "grader_error" for exercise in scores.exercises):
                raise InputError("A case is broken, so the score is too low.")
            _require_open_and_private(github, pull)
            author = author or github.get_json("/user")["login"]
            # One comment per set of exercises, so that assignments keep separate comments.
            key = hashlib.sha256(str([e.id for e in scores.exercises]).encode()).hexdigest()[:12]
            if posted_count:
                time.sleep(1)  # GitHub asks for a second between writes
            comment = PullRequestComment(github, pull.repository, pull.number, author, key)
            comment.post_scores(scores, pull.commit)
            posted_count += 1
        except InputError as error:
            actions.report_problem("Not posted", f"{pull.repository}: {error}")
    print(f"Commented on {posted_count} of {len(pulls)} pull requests.")
    return 0 if posted_count == len(pulls) else 2


def _require_private_seed(batch_directory: Path) -> None:
    if not BatchPaths(batch_directory).record.exists():
        return  # nothing was graded, which is reported for each pull request
    record = read_record(batch_directory)
    if not is_private_seed(record.seed or apply_batch_seed(load_course(), record).seed):
        raise InputError(
            f"{batch_directory} was graded with the published seed, so its grades are not posted. "
            f"Set {SEED_VARIABLE} to a private seed, and grade into a new directory."
        )


def _require_open_and_private(github: GitHubClient, pull: PullRequest) -> None:
    details = github.get_json(pull.path)
    base, source = details["base"]["repo"], details["head"]["repo"] or {}
    if details["state"] != "open":
        raise InputError(f"Pull request {pull.number} is closed.")
    if not base["private"] or source.get("id") != base["id"]:
        raise InputError("Others could read the grade: the repository is public or forked.")
