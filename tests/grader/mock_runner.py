"""Runs a workflow's steps in order, as GitHub's runner would, with mocks of the actions."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import yaml

from tests.grader.mock_github import REPOSITORY, build_zip


@dataclass
class Job:
    directory: Path
    statuses: dict = field(default_factory=dict)  # of the `run` steps, by name
    log: str = ""
    summary: str = ""

    @property
    def failed(self):
        return any(self.statuses.values())


def parse_workflow_commands(log):
    """The workflow commands that the runner would obey, as (name, properties, message)."""
    found, resume = [], None
    for line in log.splitlines():
        match = re.match(r"\s*::([\w-]+) ?(.*?)::(.*)", line)
        match = match or re.search(r"##\[([\w-]+) ?(.*?)\](.*)", line)
        if match and resume:
            resume = None if match[1] == resume else resume
        elif match and match[1] == "stop-commands":
            resume = match[3]
        elif match:
            pairs = (pair.split("=", 1) for pair in match[2].split(",") if pair)
            found.append((match[1], {k: unquote(v) for k, v in pairs}, unquote(match[3])))
    return found


def run_workflow(path, api, checkouts, run_id, scratch, github, **contexts):
    """None if its job's condition is false. `checkouts` maps a ref to a folder; None is main."""
    [job] = yaml.safe_load(path.read_text(encoding="utf-8"))["jobs"].values()
    contexts["github"] = github | {"token": api.create_token(job["permissions"])}
    job_result = Job(Path(tempfile.mkdtemp(dir=scratch)) / "workspace")
    job_result.directory.mkdir()
    event, summary = (
        job_result.directory.with_name("event.json"),
        job_result.directory.with_name("summary.md"),
    )
    event.write_text(json.dumps(github["event"]))
    summary.touch()
    runner = {
        name: evaluate_value
        for name, evaluate_value in os.environ.items()
        if not name.startswith("GITHUB_")
    }
    runner |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_ACTIONS": "true",
        "GITHUB_API_URL": api.url,
        "GITHUB_SERVER_URL": api.url,
        "GITHUB_REPOSITORY": REPOSITORY,
        "GITHUB_RUN_ID": str(run_id),
        "GITHUB_EVENT_PATH": str(event),
        "GITHUB_STEP_SUMMARY": str(summary),
    }

    def evaluate_value(expression):
        return _evaluate_expression(
            str(expression).removeprefix("${{").removesuffix("}}"), contexts, job_result
        )

    def expand_expressions(mapping):
        return {k: evaluate_value(v) if str(v).startswith("${{") else v for k, v in mapping.items()}

    if not evaluate_value(job.get("if", True)):
        return None
    for step in job["steps"]:
        condition = step.get("if", "True")
        if job_result.failed and "cancelled()" not in condition or not evaluate_value(condition):
            continue
        action, options = (
            step.get("uses", "").partition("@")[0],
            expand_expressions(step.get("with", {})),
        )
        if action == "actions/checkout":
            part = options.get("sparse-checkout", "").strip("/")
            source = checkouts[options.get("ref")] / part
            shutil.copytree(source, job_result.directory / part, dirs_exist_ok=True)
        elif action == "actions/upload-artifact":
            _upload_artifact(api, run_id, job_result.directory / options["path"], options)
        elif action:
            assert action == "actions/setup-python"
        elif "pip install" not in step["run"]:  # this environment has the packages already
            process = subprocess.run(
                ["bash", "-e", "-c", step["run"]],
                cwd=job_result.directory,
                env=runner
                | {k: v or "" for k, v in expand_expressions(step.get("env", {})).items()},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            )
            job_result.statuses[step["name"]] = process.returncode
            job_result.log += process.stdout
    job_result.summary = summary.read_text(encoding="utf-8")
    return job_result


def _upload_artifact(api, run_id, path, options):
    files = [path] if path.is_file() else [p for p in path.rglob("*") if p.is_file()]
    if files and options.get("archive") is False:
        api.upload_artifact(run_id, path.name, path.read_bytes())
    elif files:
        root = path.parent if path.is_file() else path
        contents = {str(file.relative_to(root)): file.read_bytes() for file in files}
        api.upload_artifact(run_id, options["name"], build_zip(contents))


def _evaluate_expression(expression, contexts, job):
    def resolve_context(match):
        found = contexts
        for key in match[0].split("."):
            found = (found or {}).get(key)
        return repr(found)

    code = re.sub(r"\b(github|inputs|secrets)(\.\w+)+", resolve_context, expression)
    code = re.sub(r"!(?!=)", " not ", code).replace("&&", " and ").replace("||", " or ")
    functions = {
        "cancelled": lambda: False,
        "hashFiles": lambda name: "hash" if (job.directory / name).exists() else "",
    }
    return eval(f"({code})", functions)
