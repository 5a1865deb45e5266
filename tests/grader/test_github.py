"""`grader ci comment` against a mock of the API: its rules, and untrusted artifacts."""

import json
import random
import re
import time
import zipfile
from xml.etree import ElementTree

import cmarkgfm
import pytest

from grader.cli import main
from tests.grader.mock_github import BOT, REPOSITORY, MockGitHub, build_zip
from tests.grader.mock_runner import parse_workflow_commands

PERMISSIONS = {"actions": "read", "pull-requests": "write"}
A, B, C = "a" * 40, "b" * 40, "c" * 40


def build_scores_json(*earned, text="It is off.", name="task{}"):
    """A scores.json with one exercise of one point for each of `earned`."""
    exercises = []
    for number, score in enumerate(earned):
        part = {"score": score, "max_score": 1, "status": "passed" if score == 1 else "failed"}
        case = part | {"title": text, "hidden": False, "message": text}
        exercise_fields = {
            "id": name.format(number),
            "optional": False,
            "diagnosis": text,
            "cases": [case],
        }
        exercises.append(part | exercise_fields)
    total = {"score": sum(earned), "max_score": len(earned)}
    chapter = total | {"id": "ch01", "exercises": exercises}
    return json.dumps(total | {"schema": 1, "chapters": [chapter]})


def build_artifact(text):
    return build_zip({"scores.json": text})


@pytest.fixture(name="api")
def start_mock_api():
    with MockGitHub() as server:
        server.open_pull(A)
        yield server
        server.shutdown()


@pytest.fixture(name="delays")
def record_delays(monkeypatch):
    delays = []
    monkeypatch.setattr(time, "sleep", delays.append)
    return delays


@pytest.fixture(name="post_comment")
def make_comment_poster(api, tmp_path, monkeypatch, capsys, delays):
    """Runs the comment step on an artifact. Returns its summary, and the errors that it logged."""
    event, summary = tmp_path / "event.json", tmp_path / "summary.md"
    monkeypatch.setenv("GITHUB_API_URL", api.url)
    monkeypatch.setenv("GITHUB_TOKEN", api.create_token(PERMISSIONS))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(event))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))

    def post_comment(data=None, commit=A, status=0, run=None, **overrides):
        if not run:
            api.pulls[0]["head"]["sha"] = commit
            run = api.create_run_event(api.pulls[0])
        if data != b"":
            api.upload_artifact(
                run["id"], "scores", data or build_artifact(build_scores_json(1, 0)), **overrides
            )
        event.write_text(json.dumps({"workflow_run": run}))
        summary.write_text("")
        assert main(["ci", "comment"]) == status, capsys.readouterr()
        logged = parse_workflow_commands(capsys.readouterr().out)
        assert {name for name, _, _ in logged} == ({"error"} if status else set())
        return summary.read_text(encoding="utf-8"), " ".join(text for _, _, text in logged)

    return post_comment


def test_comment_is_found_on_later_page_and_imitations_are_ignored(api, post_comment):
    post_comment()
    grader_comment = api.comments.pop()
    imitation = api.add_comment("alice", grader_comment["body"])
    quoting = api.add_comment(BOT, f"Another workflow quotes:\n{grader_comment['body']}")
    for _ in range(230):
        api.add_comment("alice", "Any news?")["user"] = None  # a deleted account
    api.comments.append(grader_comment)
    post_comment(build_artifact(build_scores_json(1, 1)), B)
    assert api.writes == ["POST", "PATCH"] and "Score 2/2" in grader_comment["body"]
    assert "Score 1/2" in imitation["body"] and "Score 1/2" in quoting["body"]


def test_changes_are_relative_to_last_scored_push(api, post_comment):
    post_comment(build_artifact(build_scores_json(0, 1, 1)))
    post_comment(b"", B, status=2)
    assert "No score for commit bbbbbbb" in api.comments[0]["body"]
    for _ in range(2):  # the second is a re-run
        post_comment(build_artifact(build_scores_json(0.5, 0, 1)), C)
        changes = "2 → 1.5.\n- `task1`: 1 → 0, **worse**\n- `task0`: 0 → 0.5, wrong\n\n"
        assert f"**Since `aaaaaaa`:** {changes}" in api.comments[0]["body"]
    assert api.writes == ["POST", "PATCH", "PATCH", "PATCH"]


def test_comment_with_edited_history_is_reused(api, post_comment):
    post_comment()
    api.comments[0]["body"] = "<!-- grader public W3s6fQ 坏 -->"
    post_comment(commit=B)
    assert len(api.comments) == 1 and "Score 1/2" in api.comments[0]["body"]


def test_latest_run_attempt_is_used(api, post_comment):
    run = api.create_run_event(api.pulls[0])
    api.upload_artifact(run["id"], "scores", build_artifact(build_scores_json(0)))
    post_comment(build_artifact(build_scores_json(1)), run=run)
    assert "Score 1/1" in api.comments[0]["body"]
    post_comment(b"", run=run)
    assert api.writes == ["POST"]  # an unchanged comment is not written again


def test_superseded_commit_is_not_posted(api, post_comment):
    slow = api.create_run_event(api.pulls[0])
    post_comment(build_artifact(build_scores_json(1, 1)), B)
    summary, _ = post_comment(run=slow)
    assert api.writes == ["POST"] and "superseded" in summary and "Score 1/2" in summary


def test_pull_request_is_selected_by_run_not_artifact(api, post_comment):
    api.open_pull(A, source="mallory/other", number=8)
    run = api.create_run_event(api.open_pull(A, source="mallory/hw", number=9))
    post_comment(
        build_artifact(build_scores_json(1).replace("{", '{"number": 7, "pull_request": 7, ', 1)),
        run=run,
    )
    assert [comment["issue"] for comment in api.comments] == [(REPOSITORY, 9)]


@pytest.mark.parametrize("letter", ["x", "😀", "`"])
def test_long_feedback_is_truncated_between_failures(api, post_comment, letter):
    for commit, score in ((A, 0.25), (B, 0.5)):
        text = build_scores_json(*[score] * 300, text=letter * 400, name="n" * 90 + "{}")
        summary, _ = post_comment(build_artifact(text), commit)
    body = api.comments[0]["body"]
    assert 30_000 < len(body) <= 60_000 and len(summary.encode()) < 2**20
    omitted = re.search(r"<p>(\d+) more to fix do not fit here.</p>$", render_markdown(body))
    assert body.count("###") + int(omitted[1]) == 300


def render_markdown(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)


def test_student_text_stays_inside_code_fences(api, post_comment):
    pieces = ["```", "````", "`", "~~~", "\n", "\r", "\n\n", "    ", " ", "-->", "<!--", "\u202e"]
    pieces += ["@evil", "[evil](http://x.test)", "www.evil.test", "</pre><evil>", "$evil$", "\0"]
    pieces += ["\n# evil", "\n::error::evil", "|evil|", "evil#1", "\u2028", "\\", "y" * 95]
    rng = random.Random(8)
    for _ in range(60):
        text = "@evil" + "".join(rng.choices(pieces, k=rng.randrange(1, 40)))
        summary, _ = post_comment(build_artifact(build_scores_json(0, 0, text=text)))
        for markdown in (summary, api.comments[0]["body"]):
            page = ElementTree.fromstring(f"<body>{render_markdown(markdown)}</body>")
            blocks = page.findall("pre/code")
            assert len(blocks) == 2 and all("@evil" in block.text for block in blocks)
            for block in blocks:
                block.text = ""
            assert b"evil" not in ElementTree.tostring(page) and "\u202e" not in markdown


FORGED = {
    "absent": (b"", {}, "left no scores"),
    "expired": (None, {"expired": True}, "have expired"),
    "oversize": (None, {"size_in_bytes": 10**9}, "over the limit of 5 MB"),
    "oversize unannounced": (bytes(5_000_001), {"size_in_bytes": 1}, "is over 5 MB"),
    "bomb": (build_artifact(" " * 6_000_000), {}, "over the limit of 5 MB"),
    "bzip2": (
        build_zip({"scores.json": build_scores_json(1)}, zipfile.ZIP_BZIP2),
        {},
        "not a valid zip",
    ),
    "no zip": (b"@evil", {}, "not a valid zip"),
    "another path": (build_zip({"../scores.json": build_scores_json(1)}), {}, "not a valid zip"),
    "no JSON": (build_artifact(b"\xff@evil"), {}, "JSON is malformed"),
    "deep": (build_artifact('{"x":' + "[" * 10**6), {}, "not as the grader writes"),
    "NaN": (build_artifact(build_scores_json(float("nan"))), {}, "JSON is malformed"),
    "too high": (build_artifact(build_scores_json(2)), {}, "above its maximum"),
    "markup as a name": (build_artifact(build_scores_json(0, name="`@evil")), {}, "matching regex"),
    "markup as a status": (
        build_artifact(build_scores_json(0).replace("failed", "\\n```\\n@evil ##[add-mask]x")),
        {},
        "Invalid enum value",
    ),
}


@pytest.mark.parametrize("kind", FORGED)
def test_invalid_artifact_is_rejected_with_cause(api, post_comment, kind):
    data, overrides, cause = FORGED[kind]
    summary, errors = post_comment(data, status=2, **overrides)
    assert cause in errors
    for markdown in (summary, api.comments[0]["body"]):
        assert cause in " ".join(markdown.split()) and "## Score" not in markdown
        assert "evil" not in re.sub(r"(?s)<pre.*?</pre>", "", render_markdown(markdown))
    if kind == "oversize":
        assert not any(path.endswith("/zip") for _, path in api.requests)


def test_corrupt_zip_exits_with_input_error(api, post_comment):
    rng, valid_zip = random.Random(8), build_artifact(build_scores_json(1, 0))
    for _ in range(100):
        start = rng.randrange(len(valid_zip))
        post_comment(valid_zip[:start] + valid_zip[start + rng.randrange(1, 9) :], status=2)


@pytest.mark.parametrize(
    "token, cause", [("", "is empty or invalid"), ("old", "wrong or has expired")]
)
def test_invalid_token_links_to_check_summary(api, post_comment, monkeypatch, token, cause):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    summary, errors = post_comment(status=2)
    assert cause in errors and cause in summary and f"summary]({api.url}/{REPOSITORY}" in summary


def test_missing_permission_is_reported_without_retry(api, post_comment, monkeypatch, delays):
    monkeypatch.setenv("GITHUB_TOKEN", api.create_token(PERMISSIONS | {"pull-requests": "read"}))
    summary, errors = post_comment(status=2)
    assert "lacks a permission (pull_requests=write)" in errors and "Score 1/2" in summary
    assert not delays and not api.comments


def test_closed_pull_request_is_reported(api, post_comment):
    api.pulls[0]["state"] = "closed"
    summary, errors = post_comment(status=2)
    assert errors == "Pull request 7 is closed." and "Score 1/2" in summary and not api.writes


@pytest.mark.parametrize(
    "faults, expected",
    [
        ([("POST", 429, {"retry-after": 7}, "Slow down")], [7]),
        ([("POST", 403, {"retry-after": 9, "x-ratelimit-remaining": 0}, "Slow down")], [9]),
        ([("GET", 403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 10**9 + 90}, "")], [91]),
        ([("POST", 403, {}, "You have exceeded a secondary rate limit.")] * 3, [60, 120, 240]),
        ([("GET", 502, {}, "Bad gateway")] * 2, [1, 2]),
    ],
)
def test_rate_limit_is_retried_after_delay(
    api, post_comment, delays, monkeypatch, faults, expected
):
    monkeypatch.setattr(time, "time", lambda: 1e9)
    api.faults = list(faults)
    post_comment()
    assert delays == expected and len(api.comments) == 1


@pytest.mark.parametrize(
    "faults, attempt_count, cause",
    [
        ([("POST", 429, {"retry-after": 1}, "Slow down")] * 9, 5, "rate limit refused POST"),
        ([("POST", 429, {"retry-after": 3000}, "Slow down")], 1, "again in 3000 s"),
        ([("POST", 502, {}, "Bad gateway")], 1, "502, Bad gateway"),
        ([("POST", 403, {}, "Unable to create comment because issue is locked.")], 1, "locked"),
    ],
)
def test_failed_post_keeps_feedback_in_summary(api, post_comment, faults, attempt_count, cause):
    api.faults = list(faults)
    summary, errors = post_comment(status=2)
    assert cause in errors and "Score 1/2" in summary and api.writes == ["POST"] * attempt_count


def test_comment_step_requires_workflow_event(run_grader):
    process = run_grader("ci", "comment", status=2, env={"GITHUB_EVENT_PATH": ""})
    assert "needs the workflow_run event" in process.stderr
