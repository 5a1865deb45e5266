"""Time and scratch limits, the reset of state, and the redaction of a worker's text."""

import os
import random
import subprocess
import sys
import sysconfig
import time
from itertools import product
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from grader.course.config import Limits
from grader.grading.timing import TimedClient
from grader.messages import build_message
from grader.sandbox import monitor
from grader.sandbox.client import WorkerFailure
from grader.worker.determinism import seed_generators
from tests.grader import corpus
from tests.grader.conftest import read_exercises

ENDLESS = 99


class ScriptedClient:
    """A worker whose calls take the given numbers of seconds, under a limit of 2."""

    limits, has_load_timeout = Limits(exercise_seconds=3), False

    def __init__(self, durations):
        self.durations, self.requests = list(durations), []

    def start_exercise(self, module):
        pass

    def close(self):
        self.requests.append(b"|")

    def exchange(self, request, continues_call, starts_case):
        self.requests.append(request)
        self.call_seconds = self.durations.pop(0)
        if self.call_seconds == ENDLESS:
            raise WorkerFailure(build_message("worker.timeout", limit=2), True, (), None)
        return request


@pytest.mark.parametrize(
    "durations, requests, state",
    [
        ([0, 1], b"ab", None),
        ([0, ENDLESS, 0, 1], b"ab|ab", None),
        ([0, 2.1, 0, 2.1, 0, 1.9], b"ab|ab|ab", None),
        ([0, ENDLESS, 0, ENDLESS], b"ab|ab|", "confirmed"),
        ([0, 2.1, 0, 2.1, 0, 2.1], b"ab|ab|ab|", "doubtful"),
        ([0, 2.1, 0, ENDLESS], b"ab|ab|", "doubtful"),
    ],
)
def test_timeout_is_retried_from_the_same_state(durations, requests, state):
    client = TimedClient(worker := ScriptedClient(durations))
    client.start_exercise(SimpleNamespace(name="mean"), "ch01")
    client.start_case()
    client.exchange(b"a", False)
    if state:
        with pytest.raises(WorkerFailure):
            client.exchange(b"b", False)
    else:
        assert client.exchange(b"b", False) == b"b"
    assert b"".join(worker.requests) == requests and client.get_timeout_state("mean") == state


def test_exercise_time_is_remeasured_before_it_costs_points():
    client = TimedClient(worker := ScriptedClient([1.8, 1.8, 1, 1, 0]))
    client.start_exercise(SimpleNamespace(name="mean"), "ch01")
    client.start_case()
    assert [client.exchange(request, False) for request in (b"a", b"b", b"c")][-1] == b"c"
    assert b"".join(worker.requests) == b"ab|abc" and client.get_timeout_state("mean") is None


def test_sleep_is_charged_where_every_process_is_reported_as_running(monkeypatch, tmp_path):
    monkeypatch.setattr(monitor, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(psutil.Process, "status", lambda self: psutil.STATUS_RUNNING)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as sleeper:
        limits = Limits(call_seconds=0.25)
        resources = monitor.ResourceMonitor(sleeper.pid, limits, str(tmp_path), grace=1)
        with pytest.raises(monitor.LimitExceeded) as exceeded:
            for _ in range(5):
                time.sleep(monitor.POLL_SECONDS)
                resources.check_limits(True)
    assert exceeded.value.is_timeout and resources.charged_seconds > 0.25


UNLINKED_FILES = """
import tempfile
files = [tempfile.TemporaryFile() for _ in range(COUNT)]
for file in files:
    file.write(bytes(30 << 20))
mean.files = files
return X.mean(axis=0)
"""
STATEFUL_SOURCE = """
import decimal, math, os, sys, numpy as np, matplotlib.pyplot as plt

def read_state():
    names = [hasattr(module, "_seen") for module in (math, np, os, sys)]
    return names, os.listdir(), os.getenv("A"), decimal.getcontext().prec, plt.rcParams["font.size"]

def mean(X):
    math._seen = np._seen = os._seen = sys._seen = os.environ["A"] = "1"
    decimal.getcontext().prec = plt.rcParams["font.size"] = 3
    open("file", "w").close()
    return X.mean(axis=0)

def variance(x):
    assert read_state() == ([False] * 4, [], None, 28, 10), read_state()
    if not len(x):
        raise ValueError
    return x.var()
"""
REVEALING_SOURCE = """
import json, os, random, numpy as np
class Node: pass

def mean(X):
    np.mean([])
    nodes = [Node() for _ in range(9)]
    order = [nodes.index(node) for node in set(nodes)]
    draws = np.random.default_rng().random(), random.Random().random(), os.urandom(2)
    raise ValueError(os.getcwd(), json.__file__, np.__file__, nodes[0], id(X), order, draws, hash(None))
"""  # noqa: E501


def test_scratch_limit_and_state_reset(run_grader, course, tmp_path):
    (course / "course.toml").write_text('title = "Default limits"\nseed = "tiny-secret-seed"')
    for student, count in (("under", "1"), ("over", "3")):
        sample = corpus.make_body_sample(UNLINKED_FILES.replace("COUNT", count), "")
        corpus.write_files(tmp_path / "class" / student, sample.files)
    corpus.write_files(tmp_path / "class/stateful", {corpus.FILE: STATEFUL_SOURCE})
    run_grader("batch", "../class", "--out", "../out", "--only", "01", "--scores-only", cwd=course)
    results = {path.name: read_exercises(path) for path in (tmp_path / "out/students").iterdir()}
    assert results["under"]["mean"]["status"] == "passed"
    assert results["over"]["mean"]["score"] == 0
    assert "wrote over 64 MB" in results["over"]["mean"]["cases"][0]["message"]
    assert {exercise["status"] for exercise in results["stateful"].values()} == {"passed"}


def test_feedback_is_reproducible_and_names_no_staff_path(grade_submission, tmp_path):
    first = grade_submission(REVEALING_SOURCE, "--only", "mean")
    assert grade_submission(REVEALING_SOURCE, "--only", "mean") == first
    page = (tmp_path / "out/feedback.html").read_text("utf-8")
    assert "Mean of empty slice" in page and "numpy/__init__.py" in page
    for path in (sys.prefix, sysconfig.get_path("stdlib"), f"{os.sep}grader-", " at 0x"):
        assert path not in page


def test_global_generators_restart_after_any_use():
    def draw_numbers():
        return random.gauss(), random.random(), np.random.randn(), np.random.rand()

    random.seed(0)
    np.random.seed(0)
    expected = draw_numbers()
    uses = [random.gauss, random.random, random.seed, np.random.randn, np.random.seed]
    uses += [lambda: None]
    uses += [lambda: np.random.rand(312), lambda: random.getrandbits(32 * 624)]  # a whole block
    for first_use, second_use in product(uses, repeat=2):
        seed_generators()
        first_use()
        seed_generators()
        second_use()
        seed_generators()
        assert draw_numbers() == expected
