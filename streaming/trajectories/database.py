"""The DuckDB file of a run. Windows and the model that made them are committed together."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from chameleon.files import check_writable
from streaming.base import StreamClusterer

SCHEMA_VERSION = "1"
_SETTINGS = "SET memory_limit = '400MB'; SET threads = 2; SET enable_progress_bar = false"


class Database:
    """An open database, new or with earlier windows of the same run."""

    def __init__(self, db: duckdb.DuckDBPyConnection, scratch: Path) -> None:
        self._db, self._checkpoint = db, scratch / "model.npz"

    def count_windows(self) -> int:
        return self._db.execute("SELECT count(*) FROM windows").fetchall()[0][0]

    def saved_model(self, like: StreamClusterer) -> StreamClusterer:
        """The model as it was after the last stored window, with the macro step of `like`."""
        [(state,)] = self._db.execute("SELECT state FROM model_state").fetchall()
        self._checkpoint.write_bytes(state)
        return type(like).load(self._checkpoint, macro=like.macro)

    def append(self, tables: dict[str, pa.Table], model: StreamClusterer) -> None:
        """Add the rows and replace the model's state, all or nothing."""
        model.save(self._checkpoint)
        self._db.begin()
        for name, rows in tables.items():
            self._db.register("new_rows", rows)
            self._db.execute(f"INSERT INTO {name} BY NAME FROM new_rows")
        self._db.execute("DELETE FROM model_state")
        self._db.execute("INSERT INTO model_state VALUES (?)", [self._checkpoint.read_bytes()])
        self._db.commit()


def check_database(path: str | Path, resume: bool, overwrite: bool) -> None:
    """Refuse a path that cannot be written, or that is taken, before any work is spent."""
    check_writable(path)
    if resume and overwrite:
        raise ValueError("choose one of --resume and --overwrite")
    if Path(path).exists() and not (resume or overwrite):
        raise ValueError(f"{path} exists; pass --resume to continue it, or --overwrite")


@contextmanager
def open_database(path: str | Path, meta: dict[str, str], overwrite: bool) -> Iterator[Database]:
    """Create the file, or open it if its `meta` shows that it belongs to the same run."""
    target, meta = Path(path).resolve(), {"schema_version": SCHEMA_VERSION, **meta}
    try:
        with TemporaryDirectory(prefix=".traces-", dir=target.parent) as scratch:
            if target.exists():
                _check_same_run(target, {} if overwrite else meta)
            if overwrite or not target.exists():
                _create(target, meta, Path(scratch) / "draft.duckdb")
        with TemporaryDirectory(prefix="traces-") as scratch, duckdb.connect(target) as db:
            db.execute(_SETTINGS)
            yield Database(db, Path(scratch))
    except (duckdb.OperationalError, duckdb.FatalException) as error:  # a lock, or a full disk
        raise ValueError(f"{path}: {error}") from error


def _create(target: Path, meta: dict[str, str], draft: Path) -> None:
    """Build the file aside, so that a kill never leaves one with half a schema."""
    with duckdb.connect(draft) as db:
        db.execute(files(__package__).joinpath("schema.sql").read_text())
        db.executemany("INSERT INTO meta VALUES (?, ?)", list(meta.items()))
    Path(f"{target}.wal").unlink(missing_ok=True)  # an earlier run's log must not be replayed
    draft.replace(target)


def _check_same_run(target: Path, meta: dict[str, str]) -> None:
    try:
        with duckdb.connect(target, read_only=True) as db:
            stored = dict(db.execute("SELECT key, value FROM meta").fetchall())
    except (duckdb.CatalogException, duckdb.BinderException):
        raise ValueError(f"{target} is not a database of traces; choose another name") from None
    for key, value in meta.items():
        if stored.get(key) != value:
            raise ValueError(
                f"cannot resume {target}: its {key} is {stored.get(key)}, and this run's is {value}"
            )
