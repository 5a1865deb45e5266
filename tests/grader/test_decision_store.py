"""The decision store: compare-and-set, undo, transactions and durability."""

import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from grader.decisions.records import Attribution, ConflictError, Key, Kind
from grader.decisions.store import open_store
from grader.errors import InputError

POINTS = Kind("points", float)
KEY = Key(POINTS, "007", "proof")
ANN = Attribution("ann", "app", "A clear proof", is_staff_only=False)
BOB = Attribution("bob", "app")
KILLED_WRITER = """
import os, pathlib, signal, sys
from grader.decisions.records import Attribution, Key, Kind
from grader.decisions.store import open_store

kind, attribution = Kind("text", str), Attribution("ann", "app")
with open_store(pathlib.Path(sys.argv[1])) as store:
    store.record_decision(Key(kind), "committed", attribution, 0)
    with store.transaction():
        for index in range(500):  # larger than the page cache, so that it reaches the file
            store.record_decision(Key(kind, str(index)), "x" * 10_000, attribution, 0)
        os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture(name="path")
def get_store_path(tmp_path):
    return tmp_path / "decisions.sqlite"


def test_undo_steps_back_through_several_decisions(path):
    with open_store(path) as store:
        for revision in range(3):
            store.record_decision(KEY, revision + 1, ANN, revision)
        assert [store.undo_decision(r, "ann", "app").value for r in (3, 2, 1)] == [2, 1, None]
        for revision in (1, 2, 3):
            with pytest.raises(ConflictError):
                store.undo_decision(revision, "ann", "app")


def test_stale_revision_conflicts_and_undo_appends(path):
    with open_store(path) as store:
        first = store.record_decision(KEY, 3, ANN, 0)
        with pytest.raises(ConflictError) as conflict:
            store.record_decision(Key(POINTS, "7", "proof"), 4, BOB, 0)
        assert conflict.value.current == first
        second = store.record_decision(KEY, 4, BOB, first.revision)
        with pytest.raises(ConflictError):
            store.undo_decision(first.revision, "cyd", "app")
        undo = store.undo_decision(second.revision, "cyd", "app")
        assert (undo.author, undo.reason, undo.is_staff_only) == ("cyd", ANN.reason, False)
        assert undo.undone_revision == second.revision and store.list_current(POINTS) == [undo]
        store.record_decision(KEY, None, BOB, undo.revision)
        assert not store.list_current(POINTS)
        assert [decision.value for decision in store.list_history(KEY)] == [3, 4, 3, None]
    with (
        closing(sqlite3.connect(path)) as connection,
        pytest.raises(Exception, match="append-only"),
    ):
        connection.execute("DELETE FROM decisions")


def test_failed_transaction_and_dry_run_record_nothing(path):
    refusal = pytest.raises(InputError, match="'x' is not a valid points")
    with open_store(path) as store, refusal, store.transaction():
        store.record_decision(KEY, 3, ANN, 0)
        store.record_decision(KEY, "x", ANN, 1)
    with open_store(path, dry_run=True) as store:
        store.record_decision(KEY, 3, ANN, 0)
    with open_store(path) as store:
        assert store.list_log() == []


def test_concurrent_increments_are_not_lost(path):
    def increment_points(_):
        with open_store(path) as store:
            while True:
                latest = store.get_latest(KEY)
                value, revision = (latest.value, latest.revision) if latest else (0, 0)
                with suppress(ConflictError):
                    return store.record_decision(KEY, value + 1, ANN, revision).value

    with ThreadPoolExecutor(4) as executor:
        assert sorted(executor.map(increment_points, range(40))) == list(range(1, 41))


def test_kill_keeps_exactly_the_committed_decisions(path):
    process = subprocess.run([sys.executable, "-c", KILLED_WRITER, path])
    assert process.returncode == -signal.SIGKILL and path.stat().st_size > 10**6
    for dry_run in (True, False):
        with open_store(path, dry_run) as store:
            assert [decision.value for decision in store.list_log()] == ["committed"]


@pytest.mark.parametrize("dry_run", [False, True])
def test_foreign_file_is_refused_unmodified(path, dry_run):
    path.write_text("not a database " * 20)
    refusal = pytest.raises(InputError, match="decisions.sqlite is not a decision store")
    with refusal, open_store(path, dry_run):
        pass
    assert path.read_text() == "not a database " * 20
