"""released/half.duckdb.xz is a run on fixes.csv by commit 8328018, stopped after two windows."""

import lzma
from pathlib import Path

import duckdb

from streaming.trajectories import read_traces, run_traces
from streaming.trajectories.stored import read_run

RELEASED = Path(__file__).with_name("released")


def test_a_released_database_opens_and_resumes_in_its_own_projection(tmp_path):
    path = tmp_path / "half.duckdb"
    path.write_bytes(lzma.decompress((RELEASED / "half.duckdb.xz").read_bytes()))
    with read_run(path) as run:
        assert run.windows.n_points.tolist() == [60, 60]
    with read_traces(RELEASED / "fixes.csv") as traces:
        assert run_traces(traces, path, resume=True) == 4
    with read_run(path) as run:
        before, after = (
            set(run.rows("assignments", n).df().query("lon > 0").micro_id) for n in (1, 3)
        )
    assert (before & after) - {-1}  # Guam's fixes still fall in Guam's micro-clusters


def test_new_databases_are_in_a_format_that_older_duckdb_reads(tmp_path):
    with read_traces(RELEASED / "fixes.csv") as traces:
        run_traces(traces, tmp_path / "new.duckdb")
    with duckdb.connect(tmp_path / "new.duckdb", read_only=True) as db:
        [(tags,)] = db.sql("SELECT tags FROM duckdb_databases() WHERE NOT internal").fetchall()
    assert tags["storage_version"] <= "v1.5.0+"
