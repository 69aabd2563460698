"""Keeps each finished cell on disk at once, so that a killed run resumes."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple


class Outcome(NamedTuple):
    """What one cell gave."""

    rows: list[dict[str, Any]]
    error: str | None  # the traceback
    seconds: float
    machine: dict[str, Any] | None


class Journal:
    """The outcomes that one version of the code gave, by the identity of their settings."""

    def __init__(self, database: sqlite3.Connection, code: str) -> None:
        self._database, self._code = database, code

    def outcomes(self) -> dict[str, Outcome]:
        rows = self._database.execute("SELECT key, outcome FROM cells WHERE code = ?", [self._code])
        return {key: Outcome(*json.loads(text)) for key, text in rows}

    def add(self, key: str, outcome: Outcome) -> None:
        record = key, self._code, json.dumps(outcome)
        self._database.execute("REPLACE INTO cells VALUES (?, ?, ?)", record)


@contextmanager
def open_journal(path: Path, code: str, fresh: bool) -> Iterator[Journal]:
    """Open the journal for this process alone; if `fresh`, emptied."""
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            # With an exclusive lock the write-ahead log needs no shared memory, so NFS will do.
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
                "PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS cells (key TEXT PRIMARY KEY, code TEXT, outcome TEXT);"
            )
            database.execute("DELETE FROM cells WHERE ?", [fresh])
            yield Journal(database, code)
    except sqlite3.DatabaseError as error:
        advice = {
            sqlite3.SQLITE_BUSY: "; another run is writing these results",
            sqlite3.SQLITE_NOTADB: "; delete it to start again",
            sqlite3.SQLITE_CORRUPT: "; delete it to start again",
        }
        raise OSError(f"{path}: {error}{advice.get(error.sqlite_errorcode, '')}") from error
