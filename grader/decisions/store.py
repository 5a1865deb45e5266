"""Record and query decisions. Any number of processes may use the store at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from grader.decisions.records import Attribution, ConflictError, Decision, Key, Kind
from grader.errors import InputError
from grader.tables.io import normalize_id

_SCHEMA_VERSION = 1
_BUSY_TIMEOUT_SECONDS = 60
_SCHEMA = (
    """CREATE TABLE decisions (
        revision INTEGER PRIMARY KEY, student_key TEXT, kind TEXT, student TEXT, subject TEXT,
        value TEXT, author TEXT, source TEXT, reason TEXT, is_staff_only INTEGER, basis TEXT,
        time TEXT, previous_revision INTEGER, undone_revision INTEGER)""",
    "CREATE INDEX decisions_by_key ON decisions (kind, student_key, subject, revision)",
    "CREATE INDEX decisions_by_student ON decisions (student_key)",
    *(
        f"""CREATE TRIGGER forbid_{action} BEFORE {action} ON decisions
        BEGIN SELECT RAISE(ABORT, 'the decisions table is append-only'); END"""
        for action in ("update", "delete")
    ),
    "CREATE TABLE state (namespace TEXT, name TEXT, value TEXT, UNIQUE (namespace, name))",
    f"PRAGMA user_version = {_SCHEMA_VERSION}",
)


class DecisionStore:
    """One connection, for one thread. It must not be open across a fork."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit the enclosed writes together or not at all. A nested call joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def record_decision(
        self, key: Key, value: object, attribution: Attribution, expected_revision: int
    ) -> Decision:
        """Append a decision, durably unless a transaction is open. A `value` of None lifts it.

        Raise ConflictError unless `expected_revision` is the key's latest (0 if it has none),
        and InputError if `value` is not of the kind's type.
        """
        if value is not None:
            try:
                value = msgspec.convert(msgspec.to_builtins(value), key.kind.value_type)
            except msgspec.ValidationError as error:
                raise InputError(f"{value!r} is not a valid {key.kind.name}: {error}") from None
        return self._append_decision(key, value, attribution, expected_revision, 0)

    def undo_decision(self, revision: int, author: str, source: str) -> Decision:
        """Append a decision that restores the value, reason and basis from before `revision`.

        Raise ConflictError if a later decision has replaced `revision`, unless it was undone.
        """
        if (undone := self.get_decision(revision)) is None:
            raise InputError(f"No decision has revision {revision}.")
        value, attribution = None, Attribution(author, source)
        if old := self.get_decision(undone.previous_revision):
            value = old.value
            attribution = Attribution(author, source, old.reason, old.is_staff_only, old.basis)
        key = Key(Kind(undone.kind, Any), undone.student, undone.subject)
        latest = restored = self.get_latest(key)
        while restored and restored.revision != revision and restored.undone_revision:
            reverted = self.get_decision(restored.undone_revision)
            restored = reverted and self.get_decision(reverted.previous_revision)
        is_in_force = restored and restored.revision == revision
        expected = latest.revision if latest and is_in_force else revision
        return self._append_decision(key, value, attribution, expected, revision)

    def _append_decision(
        self, key: Key, value: object, attribution: Attribution, expected: int, undone: int
    ) -> Decision:
        with self.transaction():
            current = self.get_latest(key)
            if expected != (current.revision if current else 0):
                raise ConflictError(expected, current)
            fields = (
                *(normalize_id(key.student), key.kind.name, key.student, key.subject),
                *(msgspec.json.encode(value).decode(), *astuple(attribution)),
                *(datetime.now(UTC).isoformat(), expected, undone),
            )
            statement = f"INSERT INTO decisions VALUES (NULL{', ?' * len(fields)})"
            revision = self._connection.execute(statement, fields).lastrowid
            return self._select_decisions("revision = ?", revision)[0]

    def get_decision(self, revision: int) -> Decision | None:
        return next(iter(self._select_decisions("revision = ?", revision)), None)

    def get_latest(self, key: Key) -> Decision | None:
        """Return the latest decision with `key`. Its value is None if it was lifted."""
        history = self.list_history(key)
        return history[-1] if history else None

    def get_revision(self, key: Key) -> int:
        """Return the `expected_revision` for the next decision with `key`."""
        latest = self.get_latest(key)
        return latest.revision if latest else 0

    def list_history(self, key: Key) -> list[Decision]:
        condition = "kind = ? AND student_key = ? AND subject = ?"
        student_key = normalize_id(key.student)
        return self._select_decisions(condition, key.kind.name, student_key, key.subject)

    def list_current(self, kind: Kind, student: str | None = None) -> list[Decision]:
        """Return the decisions of `kind` that are in force, for `student` or for everyone."""
        condition, parameters = "kind = ?", [kind.name]
        if student is not None:
            condition += " AND student_key = ?"
            parameters.append(normalize_id(student))
        latest = f"SELECT max(revision) FROM decisions WHERE {condition}"
        latest += " GROUP BY student_key, subject"
        return self._select_decisions(f"revision IN ({latest}) AND value != 'null'", *parameters)

    def list_log(self, after_revision: int = 0) -> list[Decision]:
        return self._select_decisions("revision > ?", after_revision)

    def get_log_revision(self) -> int:
        """Return the revision of the latest decision of any kind, or 0."""
        return self._connection.execute("SELECT max(revision) FROM decisions").fetchone()[0] or 0

    def _select_decisions(self, condition: str, *parameters: object) -> list[Decision]:
        query = f"SELECT * FROM decisions WHERE {condition} ORDER BY revision"
        rows = [
            dict(row, value=msgspec.json.decode(row["value"]))
            for row in self._connection.execute(query, parameters)
        ]
        return msgspec.convert(rows, list[Decision], strict=False)

    def read_state(self, namespace: str, value_type: Any) -> dict[str, Any]:
        """Return by name, oldest first, the values that `write_state` stored in `namespace`."""
        query = "SELECT name, value FROM state WHERE namespace = ? ORDER BY rowid"
        decoder, rows = (
            msgspec.json.Decoder(value_type),
            self._connection.execute(query, [namespace]),
        )
        return {name: decoder.decode(value) for name, value in rows}

    def write_state(self, namespace: str, name: str, value: object) -> None:
        """Store data that is not a decision but must commit with one. None deletes `name`."""
        with self.transaction():
            execute = self._connection.execute
            execute("DELETE FROM state WHERE namespace = ? AND name = ?", (namespace, name))
            if value is not None:
                text = msgspec.json.encode(value).decode()
                execute("INSERT INTO state VALUES (?, ?, ?)", (namespace, name, text))


@contextmanager
def open_store(path: Path, dry_run: bool = False) -> Iterator[DecisionStore]:
    """Open or create the store in `path`. With `dry_run`, open a copy of it in memory."""
    try:
        with closing(_connect_database(":memory:" if dry_run else path)) as connection:
            if dry_run and path.exists():
                with closing(_connect_database(path)) as original:
                    original.backup(connection)
            store = DecisionStore(connection)
            if not _read_schema_version(connection):
                with store.transaction():
                    if not _read_schema_version(connection):  # another process may have been first
                        for statement in _SCHEMA:
                            connection.execute(statement)
            if (version := _read_schema_version(connection)) != _SCHEMA_VERSION:
                raise InputError(f"{path} has format {version}. Upgrade the grader to read it.")
            yield store
    except sqlite3.DatabaseError as error:
        causes = {
            sqlite3.SQLITE_BUSY: "is locked by another program. Close that program",
            sqlite3.SQLITE_FULL: "cannot be written: the disk is full. Free some space",
            sqlite3.SQLITE_READONLY: "is read-only. Check its permissions",
            sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its directory and permissions",
            sqlite3.SQLITE_IOERR: "cannot be read or written. Check the disk",
            sqlite3.SQLITE_CORRUPT: "is corrupt. Restore it from a backup",
            sqlite3.SQLITE_NOTADB: "is not a decision store. Restore it from a backup",
        }
        if cause := causes.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise InputError(f"{path} {cause}, and run the command again.") from None
        raise


def _connect_database(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, _BUSY_TIMEOUT_SECONDS, isolation_level=None)
    connection.row_factory = sqlite3.Row
    # Unlike WAL, the default rollback journal keeps all committed data in the one file.
    connection.execute("PRAGMA synchronous = EXTRA")
    return connection


def _read_schema_version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]
