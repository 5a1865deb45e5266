"""The comment job. It has a write token, so it trusts GitHub's event and not the artifact."""

import io
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

from grader.ci import actions, markdown
from grader.ci.comment import PullRequestComment
from grader.ci.github import GitHubClient
from grader.errors import InputError
from grader.i18n import tr
from grader.reports.scores import Scores, decode_scores

_MAX_BYTES = 5_000_000
_AUTHOR = "github-actions[bot]"  # the login of a workflow's own token


def relay_scores() -> int:
    """Post the scores of a completed check on its pull request. Return the exit code."""
    event_path = os.environ.get("GITHUB_EVENT_PATH")
    run = json.loads(Path(event_path).read_bytes()).get("workflow_run") if event_path else None
    if not run or run["event"] != "pull_request":
        raise InputError("This needs the workflow_run event of a pull request's check.")
    try:
        return _post_run_scores(GitHubClient(), run)
    except InputError as error:
        actions.report_problem(tr("No comment was posted"), error)
        actions.append_summary(
            tr("The feedback is in [the check's summary]({html_url}).", html_url=run["html_url"])
        )
        return 2


def _post_run_scores(github: GitHubClient, run: Any) -> int:
    repository, commit = run["repository"]["full_name"], run["head_sha"]
    path = f"/repos/{repository}/actions/runs/{run['id']}/artifacts"
    uploads = github.list_items(path, "artifacts")
    # Each attempt of a run uploads its own artifacts; use the latest.
    artifacts = {a["name"]: a for a in sorted(uploads, key=lambda artifact: artifact["id"])}
    page_url = run["html_url"]
    if "feedback.html" in artifacts:
        page_url += f"/artifacts/{artifacts['feedback.html']['id']}"
    try:
        scores = _download_scores(github, repository, artifacts.get("scores"))
    except InputError as error:
        title = tr("No score for commit {commit}", commit=commit[:7])
        actions.report_problem(title, error)
        link = tr("See [the check's summary]({html_url}).", html_url=run["html_url"])
        notice = f"{markdown.render_problem(title, error)}\n{link}"
        for comment in _find_comments(github, run):
            comment.post_problem(notice)
        return 2
    actions.append_feedback(scores, commit, page_url)
    for comment in _find_comments(github, run):
        comment.post_scores(scores, commit, page_url)
        print(tr("The comment shows commit {commit}.", commit=commit[:7]))
    return 0


def _download_scores(github: GitHubClient, repository: str, artifact: Any) -> Scores:
    if artifact is None:
        raise InputError(tr("The check left no scores: it did not finish."))
    if artifact["expired"]:
        raise InputError(tr("The check's scores have expired. Run the check again."))
    size_error = InputError(
        tr("The check's scores are over the limit of {count} MB.", count=_MAX_BYTES // 10**6)
    )
    if artifact["size_in_bytes"] > _MAX_BYTES:
        raise size_error
    path = f"/repos/{repository}/actions/artifacts/{artifact['id']}/zip"
    try:
        with zipfile.ZipFile(io.BytesIO(github.download_bytes(path, _MAX_BYTES))) as archive:
            member = archive.getinfo("scores.json")
            # zipfile limits the decompressed size only for these two methods.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            data = archive.open(member).read(_MAX_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
        raise InputError(
            tr("The check's artifact is not a valid zip with a scores.json.")
        ) from None
    if len(data) > _MAX_BYTES:
        raise size_error
    return decode_scores(data)


def _find_comments(github: GitHubClient, run: Any) -> list[PullRequestComment]:
    """Match by branch and commit, because the event omits pull requests from forks."""
    repository, source = run["repository"]["full_name"], run["head_repository"]
    if source is None:
        raise InputError(tr("The fork that this commit came from has been deleted."))
    head = f"{source['owner']['login']}:{run['head_branch']}"
    pulls = [
        pull
        for pull in github.list_items(f"/repos/{repository}/pulls", state="all", head=head)
        if (pull["head"]["repo"] or {}).get("id") == source["id"]
        and pull["head"]["ref"] == run["head_branch"]
    ]
    if not pulls:
        raise InputError(tr("No pull request comes from {head}.", head=head))
    if not (open_pulls := [pull for pull in pulls if pull["state"] == "open"]):
        raise InputError(tr("Pull request {number} is closed.", number=pulls[0]["number"]))
    current = [pull["number"] for pull in open_pulls if pull["head"]["sha"] == run["head_sha"]]
    if not current:
        note = tr(
            "A later push has superseded commit {head_sha}, so nothing is posted.",
            head_sha=run["head_sha"][:7],
        )
        print(note)
        actions.append_summary(note)
    return [PullRequestComment(github, repository, number, _AUTHOR, "public") for number in current]
