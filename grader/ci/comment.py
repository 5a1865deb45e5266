"""The grader's pull request comment. A hidden first line stores the previous scores."""

import base64
from typing import Any

import msgspec

from grader.ci import markdown
from grader.ci.github import GitHubClient
from grader.ci.markdown import Snapshot
from grader.reports.scores import Scores

MAX_COMMENT_LENGTH = 60_000  # characters; GitHub refuses 65,536
_MAX_HISTORY_LENGTH = 30_000


class PullRequestComment:
    """Identified by both marker and author, because anyone can write the marker."""

    def __init__(
        self, github: GitHubClient, repository: str, number: int, author: str, key: str
    ) -> None:
        self._github, self._marker = github, f"<!-- grader {key} "
        self._issues, self._number = f"/repos/{repository}/issues", number
        self._existing: Any = None
        for comment in github.list_items(f"{self._issues}/{number}/comments"):
            is_author = (comment["user"] or {}).get("login") == author
            if is_author and comment["body"].startswith(self._marker):
                self._existing = comment
                break

    def post_scores(self, scores: Scores, commit: str, page_url: str = "") -> None:
        # A second run on one commit still compares with the commit before it.
        previous = [snapshot for snapshot in self._read_history() if snapshot.commit != commit][-1:]
        earned = {exercise.id: exercise.score for exercise in scores.exercises if exercise.score}
        header = self._encode_header([*previous, Snapshot(commit, scores.score, earned)])
        limit = MAX_COMMENT_LENGTH - len(header)
        body = markdown.render_feedback(scores, limit, commit, page_url, *previous)
        self._save_body(header + body)

    def post_problem(self, text: str) -> None:
        """Replace the previous commit's score with `text`."""
        self._save_body(self._encode_header(self._read_history()) + text)

    def _read_history(self) -> list[Snapshot]:
        body = self._existing["body"] if self._existing else ""
        try:
            data = base64.b64decode(body.removeprefix(self._marker).partition(" ")[0])
            return msgspec.json.decode(data, type=list[Snapshot])
        except (ValueError, RecursionError):  # no comment yet, or an edited header
            return []

    def _encode_header(self, snapshots: list[Snapshot]) -> str:
        history = base64.b64encode(msgspec.json.encode(snapshots)).decode()
        if len(history) > _MAX_HISTORY_LENGTH:
            return self._encode_header(snapshots[1:])
        return f"{self._marker}{history} -->\n\n"

    def _save_body(self, body: str) -> None:
        if self._existing is None:
            self._github.send_json("POST", f"{self._issues}/{self._number}/comments", body=body)
        elif self._existing["body"].strip() != body.strip():
            path = f"{self._issues}/comments/{self._existing['id']}"
            self._github.send_json("PATCH", path, body=body)
