"""Random interleavings of regrades, edits, kills and concurrent runs, against a model.

GRADER_PROPERTY_SEEDS sets the number of seeds.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
from collections import defaultdict

import pytest

from grader.batch.manual_scores import SCORE
from grader.batch.output import BatchLockedError
from grader.batch.publish import refresh_batch
from grader.course.config import load_course
from grader.decisions.records import Key
from tests.grader.decision_batch import edit_gradebook, open_batch_store, record_in_app
from tests.grader.test_batch import FIVE, FOUR, THREE, TINY, TWO, read_csv, read_scores, write_files

ROUND_COUNT = 12
BATCH_ARGUMENTS = ["batch", "in", "--out", "out", "--course", TINY, "--scores-only", "--jobs", 1]
STUDENTS = [f"1000{index}" for index in range(8)]
SOLUTIONS = {2: TWO, 3: THREE, 4: FOUR, 5: FIVE}
# Runs the grader, which sends itself a signal before its Nth database connection or file rename.
INTERRUPTED_GRADER = """
import os, signal, sys
from grader.cli import main

signal_number, remaining, process_id = int(sys.argv[1]), int(sys.argv[2]), os.getpid()

def count_event(event, arguments):
    global remaining
    if event not in ("sqlite3.connect", "os.rename") or os.getpid() != process_id:
        return
    remaining -= 1
    if remaining == 0:
        os.kill(process_id, signal_number)

sys.addaudithook(count_event)
sys.exit(main(sys.argv[3:]))
"""


class Simulation:
    """Performs each action on a real batch directory, and tracks its expected effect."""

    def __init__(self, root, seed, run_grader):
        self.run_grader = run_grader
        self.root, self.output_directory, self.rng = root, root / "out", random.Random(seed)
        self.code_scores, self.penalties = {}, {}
        self.histories = defaultdict(list)  # of (manual score, revision of the edited row)
        self.copies = []  # of (gradebook rows, length of each history at that time)
        self.unused_scores = [n / 100 for n in self.rng.sample(range(500), 500) if n % 25]
        self.expected_conflicts, self.actual_conflicts = set(), set()
        self.editable = []  # students whose score can be set in this round without a conflict

    def start_batch(self, signal_number, event_number):
        command = [sys.executable, "-P", "-c", INTERRUPTED_GRADER, int(signal_number), event_number]
        command += BATCH_ARGUMENTS
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(list(map(str, command)), cwd=self.root, **options)

    def wait_for_batch(self, process, statuses=(0,)):
        output = process.communicate(timeout=600)[0]
        assert process.returncode in statuses, output
        self.collect_conflicts()

    def run_batch(self, status=0):
        process = self.run_grader(*BATCH_ARGUMENTS, cwd=self.root, status=status)
        self.collect_conflicts()
        return process.stderr

    def collect_conflicts(self):
        notices = read_csv(self.output_directory / "attention.csv")
        self.actual_conflicts |= {n["subject"] for n in notices if "is not applied" in n["text"]}

    def change_upload(self, student):
        self.code_scores[student] = score = self.rng.choice(list(SOLUTIONS))
        shutil.rmtree(self.root / "in" / student, ignore_errors=True)
        write_files(self.root / "in" / student, SOLUTIONS[score])

    def change_policy(self):
        self.penalties = {s: self.rng.choice([0.5, 1]) for s in self.rng.sample(STUDENTS, 3)}
        lines = [
            f'students.{student}.adjust = {{ points = {-points}, reason = "Penalty" }}\n'
            for student, points in self.penalties.items()
        ]
        (self.output_directory / "policy.toml").write_text("".join(lines))

    def get_manual_score(self, student):
        return self.histories[student][-1][0] if self.histories[student] else None

    def save_copy(self):
        """Save a recent gradebook over the current one, with edits to two students."""
        rows, lengths = self.rng.choice(self.copies[-4:])
        edits = {}
        for row in self.rng.sample(rows, 2):
            student, history = row["student"], self.histories[row["student"]]
            seen, unseen = history[: lengths[student]], history[lengths[student] :]
            is_lift = seen and seen[-1][0] is not None and self.rng.random() < 0.5
            score = None if is_lift else self.unused_scores.pop()
            edits[student] = "-" if is_lift else score
            if score == self.get_manual_score(student):
                continue
            if all(revision == row["revision"] and old != score for old, revision in unseen):
                history.append((score, row["revision"]))
            else:
                self.expected_conflicts.add(student)
        edit_gradebook(self.output_directory, edits, rows)
        unchanged = [s for s in STUDENTS if len(self.histories[s]) == lengths[s]]
        self.editable = [student for student in unchanged if student not in edits]

    def set_score(self):
        """Type a score into the gradebook as it is now, or record one through the API."""
        if not self.editable:
            return
        student = self.editable.pop(self.rng.randrange(len(self.editable)))
        score, revision = self.unused_scores.pop(), None
        if self.rng.random() < 0.7:
            rows = read_csv(self.output_directory / "gradebook.csv")
            revision = next(row["revision"] for row in rows if row["student"] == student)
            edit_gradebook(self.output_directory, {student: score})
        else:
            record_in_app(self.output_directory, Key(SCORE, student), score)
        self.histories[student].append((score, revision))

    def kill_batch(self):
        process = self.start_batch(signal.SIGKILL, self.rng.randint(1, 14))
        self.wait_for_batch(process, (0, -signal.SIGKILL))
        self.set_score()

    def suspend_batch(self):
        process = self.start_batch(signal.SIGSTOP, self.rng.randint(1, 12))
        event = os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        try:
            if event.si_code == os.CLD_STOPPED:
                self.set_score()
                assert "is writing to" in self.run_batch(status=2)
                with pytest.raises(BatchLockedError):
                    refresh_batch(load_course(TINY), self.output_directory)
        finally:
            process.send_signal(signal.SIGCONT)
        self.wait_for_batch(process)

    def finish_round(self):
        self.run_batch()
        expected = {s: score - self.penalties.get(s, 0) for s, score in self.code_scores.items()}
        expected |= {s: m for s in STUDENTS if (m := self.get_manual_score(s)) is not None}
        assert read_scores(self.output_directory) == expected
        with open_batch_store(self.output_directory) as store:
            for student in STUDENTS:
                recorded = [decision.value for decision in store.list_history(Key(SCORE, student))]
                assert recorded == [score for score, _ in self.histories[student]]
        assert self.expected_conflicts <= self.actual_conflicts
        self.expected_conflicts, self.actual_conflicts = set(), set()
        lengths = {student: len(self.histories[student]) for student in STUDENTS}
        self.copies.append((read_csv(self.output_directory / "gradebook.csv"), lengths))


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRADER_PROPERTY_SEEDS", 1))))
def test_no_decision_is_lost_or_invented(run_grader, tmp_path, seed):
    simulation = Simulation(tmp_path, seed, run_grader)
    rng = simulation.rng
    for student in STUDENTS:
        simulation.change_upload(student)
    simulation.finish_round()
    for _ in range(ROUND_COUNT):
        if rng.random() < 0.3:
            simulation.change_upload(rng.choice(STUDENTS))
        if rng.random() < 0.6:
            simulation.change_policy()
        simulation.save_copy()
        rng.choice([simulation.kill_batch, simulation.suspend_batch])()
        simulation.finish_round()
