"""The workflows: linted, and run step by step against a mock of GitHub."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
import yaml

from tests.grader.conftest import TINY
from tests.grader.mock_github import BOT, REPOSITORY, MockGitHub, build_zip
from tests.grader.mock_runner import parse_workflow_commands, run_workflow

ROOT = Path(__file__).parents[2]
STUDENT_FILES = ROOT / "grader" / "ci" / "student_files"
WORKFLOWS = [p for r in (ROOT, STUDENT_FILES) for p in sorted(r.glob(".github/workflows/*"))]
FILE = "exercises/ch01_basics.py"
MEAN = "def mean(X):\n    return X.mean(axis=0)\n\n"
CORRECT_SOURCE = (
    MEAN + "def variance(x):\n    if not len(x): raise ValueError\n    return x.var()\n"
)
INCORRECT_SOURCE = CORRECT_SOURCE.replace("var()", "var(ddof=1)")
HOSTILE = """\
def mean(X):
    print("::warning::printed\\n ##[error]old style \\udc80")
    raise ValueError("100%, @octocat\\n::error::raised\\n```\\n<b>x</b> \\x1b[0m\\x00 ]]>")
"""


@pytest.fixture(name="api")
def start_mock_api():
    with MockGitHub() as server:
        yield server
        server.shutdown()


@pytest.fixture(name="handout", scope="module")
def build_handout(run_grader, tmp_path_factory):
    directory = tmp_path_factory.mktemp("workflows") / "handout"
    run_grader("handout", directory)
    return directory


def copy_handout(code, handout, directory):
    shutil.copytree(handout, directory, ignore=shutil.ignore_patterns("build"))
    (directory / "exercises").mkdir(exist_ok=True)
    (directory / FILE).write_text(code, encoding="utf-8")
    return directory


@pytest.fixture(name="push_commit")
def make_commit_pusher(api, handout, tmp_path):
    """`push_commit(pull, commit, code)` runs both student workflows and returns their jobs."""

    def push_commit(pull, commit, code):
        pull["head"]["sha"] = commit
        work = copy_handout(code, handout, tmp_path / commit)
        # Neither a pull request's grader nor a merged module may run beside the write token.
        (work / "grader" / "ci" / "relay.py").write_text("raise SystemExit(99)")
        main = copy_handout(code, handout, tmp_path / f"main-{commit}")
        (main / "msgspec.py").write_text("raise SystemExit(99)")
        run, directory = api.create_run_event(pull), handout / ".github" / "workflows"
        options = api, {None: main, commit: work}
        github = {"event": {"pull_request": pull}}
        check = run_workflow(directory / "check.yml", *options, run["id"], tmp_path, github)
        run["conclusion"] = "failure" if check.failed else "success"
        github = {"event": {"workflow_run": run}}
        return check, run_workflow(directory / "comment.yml", *options, 1, tmp_path, github)

    return push_commit


@pytest.mark.parametrize("linter", [["actionlint"], ["zizmor", "--offline", "--strict-collection"]])
def test_workflows_pass_linters(linter, tmp_path):
    directories = [Path(sys.prefix, "bin"), Path(sys.prefix, "tools", "bin"), os.environ["PATH"]]
    env = os.environ | {"PATH": os.pathsep.join(map(str, directories))}
    if not shutil.which(linter[0], path=env["PATH"]) and not os.environ.get("CI"):
        pytest.skip(f"{linter[0]} is not installed; .ci/run installs it")
    assert len(WORKFLOWS) == 4
    process = subprocess.run([*linter, *WORKFLOWS], env=env, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    unsafe = tmp_path / "unsafe.yml"
    text = (STUDENT_FILES / ".github/workflows/check.yml").read_text()
    unsafe.write_text(text.replace("ci check", "${{ github.event.pull_request.title }}"))
    process = subprocess.run([*linter, unsafe], env=env, capture_output=True, text=True)
    assert process.returncode and "pull_request.title" in process.stdout


def test_check_job_has_read_only_permissions():
    directory = STUDENT_FILES / ".github" / "workflows"
    text = (directory / "check.yml").read_text()
    check, comment = yaml.safe_load(text), yaml.safe_load((directory / "comment.yml").read_text())
    assert check["jobs"]["check"]["permissions"] == {"contents": "read"}
    assert not re.search(r"secrets\.|github\.token", text)
    assert comment[True]["workflow_run"]["workflows"] == [check["name"]]  # YAML reads `on` as true


def test_comment_job_needs_only_msgspec(handout, tmp_path):
    (tmp_path / "msgspec").symlink_to(Path(msgspec.__file__).parent)
    bare = [sys.executable, "-S", "-m", "grader", "ci", "comment"]
    env = {"PYTHONPATH": str(tmp_path)}
    process = subprocess.run(bare, cwd=handout, env=env, capture_output=True, text=True)
    assert process.stderr.startswith("grader: This needs the workflow_run event")


def test_fork_gets_one_comment_updated_on_push(api, push_commit):
    pull = api.open_pull("", source="alice/hw")
    check, comment = push_commit(pull, "a" * 40, INCORRECT_SOURCE)
    assert (check.statuses, comment.statuses) == ({"Check": 1}, {"Comment": 0}), comment.log
    [posted] = api.comments
    for text in (posted["body"], check.summary, comment.summary):
        assert "Score 0.5/" in text and "Hint: This is divided by N-1." in text
    location = {"file": FILE, "line": "4", "title": "variance: wrong"}
    error, notice = parse_workflow_commands(check.log)
    assert error == ("error", location, "This is divided by N-1.")
    suspect = {"file": FILE, "line": "6", "title": "variance: suspect line"}
    assert notice == ("notice", suspect, "Check the arguments of the call on this line.")
    page = re.search(r"\[Plots and details\]\(.*/artifacts/(\d+)\)", posted["body"])[1]
    assert b"<img" in api.blobs[page]

    check, comment = push_commit(pull, "b" * 40, CORRECT_SOURCE)
    assert not check.failed and not comment.failed and not parse_workflow_commands(check.log)
    assert api.writes == ["POST", "PATCH"] and api.comments == [posted]
    assert posted["user"]["login"] == BOT and "Hint" not in posted["body"]
    assert "**Since `aaaaaaa`:** 0.5 → 1.\n- `variance`: 0 → 0.5, passed" in posted["body"]


def test_student_output_is_not_a_workflow_command(api, push_commit):
    check, comment = push_commit(
        api.open_pull(""), "a" * 40, HOSTILE + "\ndef variance(x:\n    pass\n"
    )
    assert "::warning::printed" in check.log and not comment.failed
    raised, broken, *notices = parse_workflow_commands(check.log)
    assert {notice[1]["title"] for notice in notices} == {
        "mean: suspect line",
        "variance: suspect line",
    }
    assert raised[:2] == ("error", {"file": FILE, "line": "3", "title": "mean: wrong"})
    assert "100%, @octocat\n::error::raised" in raised[2]
    assert broken[1]["line"] == "5" and "SyntaxError" in broken[2]
    assert not parse_workflow_commands(comment.log)


def test_check_reports_startup_failure(api, handout, tmp_path):
    work = copy_handout(CORRECT_SOURCE, handout, tmp_path / "work")
    (work / "manifest.json").write_text("<<<<<<< HEAD")
    (work / "build" / "check").mkdir(parents=True)
    (work / "build" / "check" / "scores.json").write_text("committed by mistake")
    path = handout / ".github/workflows/check.yml"
    check = run_workflow(path, api, {"a": work}, 1, tmp_path, {"event": {}, "sha": "a"})
    assert check.statuses == {"Check": 2} and not api.artifacts
    assert "did not finish" in check.summary and "manifest.json" in check.summary


@pytest.mark.parametrize("change", [{"conclusion": "cancelled"}, {"event": "push"}])
def test_comment_job_skips_cancelled_checks_and_pushes(api, tmp_path, change):
    github = {"event": {"workflow_run": api.create_run_event(api.open_pull("a")) | change}}
    path = STUDENT_FILES / ".github/workflows/comment.yml"
    assert run_workflow(path, api, {}, 1, tmp_path, github) is None


def test_gitlab_junit_report_contains_every_case(handout, tmp_path):
    work = copy_handout(
        HOSTILE + "\ndef variance(x):\n    return x.var(ddof=1)\n", handout, tmp_path / "w"
    )
    job = yaml.safe_load((work / ".gitlab-ci.yml").read_text())["check"]
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    process = subprocess.run(["bash", "-ec", "\n".join(job["script"])], cwd=work, env=env)
    assert process.returncode == 1 and job["artifacts"]["when"] == "always"
    assert all((work / path).is_file() for path in job["artifacts"]["paths"])
    basics, calls = ElementTree.parse(work / job["artifacts"]["reports"]["junit"]).getroot()
    assert [case[0].tag for case in basics] == ["error", "error", "failure", "failure"]
    assert len({case.get("name") for case in basics}) == 4 == int(basics.get("tests"))
    assert "<b>x</b>" in basics[0][0].text and basics[0].get("file") == FILE
    assert basics[2][0].text.startswith("Hint: This is divided by N-1.")
    assert {case[0].tag for case in calls} == {"skipped"}


@pytest.fixture(name="run_grading_workflow")
def make_grading_workflow_runner(api, tmp_path):
    """`run_grading_workflow(pulls)` runs the staff's workflow on the tiny course."""
    token = api.create_token({"contents": "read", "pull-requests": "write"}, "teacher")

    def run_grading_workflow(pulls, private=True, token=token):
        return run_workflow(
            *(ROOT / ".github/workflows/mark.yml", api, {None: TINY}, 1, tmp_path),
            {"event": {"repository": {"private": private}}},
            inputs={"assignment": "01", "pulls": pulls},
            secrets={"STUDENT_REPOSITORIES_TOKEN": token},
        )

    return run_grading_workflow


def open_submission_pull(api, repository, code, **overrides):
    commit = f"{len(api.pulls):040}"
    files = {FILE: code, "check.py": "", "grader/__init__.py": "raise SystemExit(99)"}
    api.blobs[commit] = build_zip({f"{commit}/{name}": text for name, text in files.items()})
    return api.open_pull(commit, repository, **overrides)


def test_staff_workflow_posts_each_grade_without_hidden_data(api, run_grading_workflow):
    long_name = "school/hw_2027_1_" + "b" * 60
    leaking_source = "def mean(X):\n    print(X)\n    raise ValueError(X)\n"
    open_submission_pull(api, REPOSITORY, leaking_source)
    open_submission_pull(api, long_name, INCORRECT_SOURCE)
    open_submission_pull(api, "school/closed", CORRECT_SOURCE, state="closed")
    open_submission_pull(api, "school/shared", CORRECT_SOURCE, source="carol/shared")
    open_submission_pull(api, "school/open", CORRECT_SOURCE)["base"]["repo"]["private"] = False
    others = " ".join(f"school/{name}#7" for name in ("closed", "gone", "shared", "open"))
    job = run_grading_workflow(
        f"https://github.com/{REPOSITORY}/pull/7/files, {long_name}#7 {others}"
    )
    assert list(job.statuses.values()) == [2, 0, 2], job.log
    bodies = {comment["issue"][0]: comment["body"] for comment in api.comments}
    assert list(bodies) == [REPOSITORY, long_name]
    assert "Score 0/4 with the hidden cases" in bodies[REPOSITORY]
    assert "Score 2.25/4 with" in bodies[long_name] and "divided by N-1" in bodies[long_name]
    staff_copy = job.directory.glob("build/class/marks/staff/*alice/result.json")
    assert re.search(r"777\d{3}\.", next(staff_copy).read_text())
    assert not re.search(r"777\d{3}\.|secret", bodies[REPOSITORY] + job.log)
    causes = [message for _, _, message in parse_workflow_commands(job.log)]
    expected = ["gone: It does not exist", "7 is closed", "shared: Others", "open: Others"]
    assert all(part in cause for part, cause in zip(expected, causes, strict=True))
    assert job.summary.count("Score 4/4") == 3


def test_regrade_updates_existing_comment(api, run_grading_workflow):
    pull = open_submission_pull(api, REPOSITORY, INCORRECT_SOURCE)
    assert not run_grading_workflow(f"{REPOSITORY}#7").failed
    pull["head"] = open_submission_pull(api, REPOSITORY, MEAN.replace("axis=0", ""), number=8)[
        "head"
    ]
    assert not run_grading_workflow(f"{REPOSITORY}#7").failed
    assert api.writes == ["POST", "PATCH"] and "`mean`: 2 → 0, **worse**" in api.comments[0]["body"]


@pytest.mark.parametrize(
    "pulls, options, cause",
    [
        ("a/b#1", {"private": False}, "This repository is public"),
        ("a/b#1", {"token": None}, "GITHUB_TOKEN is empty or invalid"),
        ("a/b#1 a/../c#2", {}, "'a/../c#2' is neither"),
        ("a/b#1 A/b#2", {}, "Two pull requests are in A/b"),
    ],
)
def test_staff_workflow_rejects_invalid_input(api, run_grading_workflow, pulls, options, cause):
    job = run_grading_workflow(pulls, **options)
    assert job.failed and len(job.statuses) == 1 and cause in job.log
    assert not api.requests


def test_first_week_script_passes_with_spawned_workers(handout):
    jobs = yaml.safe_load((ROOT / ".github/workflows/test.yml").read_text())["jobs"]
    _, script, _ = jobs["first-week"]["steps"][-1]["run"].split()
    process = subprocess.run(
        [sys.executable, ROOT / script, handout / "build"],
        cwd=TINY,
        env=os.environ | {"GRADER_WORKER": "spawn"},
        capture_output=True,
        text=True,
    )
    assert "the infinite loop in variance was stopped" in process.stdout, (
        process.stdout + process.stderr
    )
