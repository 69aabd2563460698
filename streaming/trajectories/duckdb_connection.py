"""Opens DuckDB so that it stays off the network, and fails in words that a user can act on."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

import duckdb

from chameleon.cli.command import handling

_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.5.0",  # so that tools on DuckDB 1.5 open our files too
}
_DAMAGED = "it is damaged, or is no database; delete it or choose another name"
_ADVICE = {
    "Could not set lock": "another program is using it; wait for that to end",
    "not a valid DuckDB": _DAMAGED,
    "Corrupt database file": _DAMAGED,
    "Could not read enough bytes": _DAMAGED,
    "No space left on device": "the disk is full",
    "Table with name meta": "it is not a database of traces; choose another name",
}
_open_connections: set[duckdb.DuckDBPyConnection] = set()


@contextmanager
def connect(
    path: str | Path | None, read_only: bool = False, **settings: Any
) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open a file, or with None a scratch database. DuckDB's errors become `ValueError`."""
    # To DuckDB, a relative name such as md:x or :memory: is not a file.
    name = ":memory:" if path is None else f"duckdb:{Path(path).resolve()}"
    try:
        with _interrupting_queries(), interruptible(duckdb.connect(name, read_only, _CONFIG)) as db:
            for key, value in {"enable_progress_bar": False, **settings}.items():
                db.execute(f"SET {key} = ?", [value])
            yield db
    except duckdb.Error as error:
        detail = str(error).partition("\n")[0]
        advice = next((text for sign, text in _ADVICE.items() if sign in detail), detail)
        raise ValueError(f"{path or 'while sorting the fixes'}: {advice}") from error
    except RuntimeError as error:
        # DuckDB puts this in the place of whatever a signal handler raises during a query.
        if str(error) == "Query interrupted":
            raise error.__cause__ or KeyboardInterrupt from None
        raise


@contextmanager
def interruptible(connection: duckdb.DuckDBPyConnection) -> Iterator[duckdb.DuckDBPyConnection]:
    """Let Ctrl-C stop the queries of this connection or cursor, and close it afterwards."""
    with connection:
        _open_connections.add(connection)
        try:
            yield connection
        finally:
            _open_connections.remove(connection)


@contextmanager
def _interrupting_queries() -> Iterator[None]:
    """When a signal's handler raises, DuckDB waits for its workers, but does not stop them."""
    handlers = {
        int(number): handler
        for number in (signal.SIGINT, signal.SIGTERM)
        if callable(handler := signal.getsignal(number))
    }

    def relay(number: int, frame: FrameType | None) -> None:
        try:
            handlers[number](number, frame)
        except BaseException:
            for connection in tuple(_open_connections):
                connection.interrupt()
            raise

    with handling(list(handlers), relay):
        yield
