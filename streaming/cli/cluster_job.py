"""The work of `chameleon-stream cluster`: learn a window, write it, and checkpoint in between."""

import argparse
import sys
import threading
import time
import warnings
from contextlib import ExitStack
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.base import clone
from tqdm import tqdm

from chameleon.cli import command
from chameleon.runtime.arrays import Floats
from chameleon.tables import Table, TableError, names_beside
from streaming.base import NothingDenseWarning, StreamClusterer
from streaming.cli.bookmark import OPENING_ROWS, Bookmark, checksum_after, spelled_options
from streaming.cli.columns import Columns
from streaming.cli.feed import Feed, is_live
from streaming.cli.model_options import build_model
from streaming.cli.output import Output
from streaming.cli.reports import write_reports
from streaming.cli.signals import stop_requests
from streaming.monitoring.profiles import moments
from streaming.summaries.intake import scaling_by

_SHORTEST_WINDOW, _PLAIN_WINDOW, _LONGEST_WINDOW = 1000, 10_000, 40_000
_LEAP = 20  # times the step that nine in ten of a window's stay under


def cluster_stream(arguments: argparse.Namespace, say: command.Say) -> None:
    with ExitStack() as stack:
        stop = stack.enter_context(stop_requests())
        # Only on a terminal, and not on the one that shows the rows.
        hidden = arguments.quiet or (arguments.output == "-" and sys.stdout.isatty()) or None
        bar = stack.enter_context(
            tqdm(unit=" rows", unit_scale=True, delay=1, leave=False, disable=hidden)
        )

        def say_above_bar(message: str) -> None:
            bar.clear()
            say(message)

        stack.enter_context(command.compile_notice(say_above_bar))
        job = _Job(arguments, say_above_bar, bar)
        for output in job.outputs.values():
            stack.callback(output.close)
        options = command.text_options(arguments)
        first_window = arguments.window or _SHORTEST_WINDOW
        can_resume = bool(arguments.checkpoint)
        with Feed(
            arguments.file, options, stop, first_window, arguments.max_wait, can_resume
        ) as feed:
            if not feed.live:
                job.skip_learned_rows(feed, stop)
            job.run(feed)
        write_reports(job.model, arguments)
        job.report(stop.is_set())


def _ends_in_leap(times: Floats) -> bool:
    steps = np.diff(times)
    if len(steps) < 2:
        return False
    ninth_decile = np.sort(abs(steps[:-1]))[len(steps) * 9 // 10 - 1]
    return steps[-1] > _LEAP * ninth_decile


class _Job:
    def __init__(self, arguments: argparse.Namespace, say: command.Say, bar: tqdm) -> None:
        self.arguments, self.say, self.bar = arguments, say, bar
        self.model = build_model(arguments)
        self.bookmark = Bookmark(spelled_options(arguments), is_live(arguments.file))
        self.outputs = {
            name: Output(path)
            for name in ("output", "events")
            if (path := getattr(arguments, name))
        }
        self.started = self.warned = False
        if not arguments.overwrite:
            if arguments.checkpoint and Path(arguments.checkpoint).exists():
                self._resume(arguments.checkpoint)
            else:
                for output in self.outputs.values():
                    output.refuse_existing()
        self.last_event = next(reversed(self.model.events_), None)
        self.saved_rows, self.saved_at = self.bookmark.rows, time.monotonic()

    def _resume(self, path: str) -> None:
        saved, bookmark = Bookmark.read(path), self.bookmark
        if saved.rows:
            saved.check_agrees(bookmark, path)
            self.model = type(self.model).load(path)
            bookmark.rows, bookmark.checksum = saved.rows, saved.checksum
            bookmark.columns = saved.columns
            self.say(f"resuming from {path} after {saved.rows:,} rows")
        for name, output in self.outputs.items():
            if saved.options[name] != bookmark.options[name]:
                output.refuse_existing()
            elif dropped := output.continue_from(saved.marks[name], bookmark.live):
                self.say(f"replacing {dropped:,} bytes of {output.path} past the checkpoint")

    def skip_learned_rows(self, feed: Feed, stop: threading.Event) -> None:
        """Pass over the part of a file that the checkpoint covers, and check that it is that."""
        bookmark, checksum, left = self.bookmark, 0, self.bookmark.rows
        while left and (rows := feed.take(min(left, _LONGEST_WINDOW))):
            assert bookmark.columns
            bookmark.columns.check_names(rows)
            checksum, left = checksum_after(checksum, rows), left - len(rows)
            self.bar.update(len(rows))
        if (left or checksum != bookmark.checksum) and not stop.is_set():
            raise ValueError(
                f"{self.arguments.file} does not begin with the {bookmark.rows:,} rows that "
                f"{self.arguments.checkpoint} was made from; pass --overwrite to start anew"
            )

    def run(self, feed: Feed) -> None:
        # Only bad input is sure to leave the model and the outputs in step, and so worth saving.
        try:
            while rows := feed.take(self._window(), self._save_if_due):
                self._take_in(rows, feed)
                self._save_if_due()
        except TableError:
            self._save()
            raise
        self._save()

    def report(self, stopped: bool) -> None:
        count, path = self.model.n_clusters_, self.arguments.checkpoint
        state = f"{count:,} cluster{'s' * (count != 1)} after {self.bookmark.rows:,} rows"
        if stopped:
            state = f"stopped with {state}"
            if path:
                state += "; the same command resumes"
        self.say(state)

    def _window(self) -> int:
        """Long windows recluster less often, but tell of changes later."""
        if self.arguments.window:
            return self.arguments.window
        if not (seen := self.model.n_seen_):
            return _SHORTEST_WINDOW
        is_in_points = self.arguments.time is None or self.arguments.half_life is None
        fades = "half_life" in self.model.get_params(deep=False)
        wanted = 2 * self.model.half_life_ if fades and is_in_points else _PLAIN_WINDOW
        return int(max(_SHORTEST_WINDOW, min(wanted, seen, _LONGEST_WINDOW)))

    def _take_in(self, rows: Table, feed: Feed | None = None) -> None:
        bookmark = self.bookmark
        columns = bookmark.columns or Columns.settle(rows, self.arguments, self.say)
        bookmark.columns = columns
        columns.check_names(rows)
        try:
            points, times = columns.read(rows)
        except TableError:
            # A pipe will not give its good rows again; a file's window is redone once mended.
            if bookmark.live and (good := columns.readable_part(rows)):
                self._take_in(good)
            raise
        if feed and times is not None and _ends_in_leap(times):
            # Only the row after it can show whether that stamp is mistyped.
            feed.put_back(rows[-1:])
            rows, points, times = rows[:-1], points[:-1], times[:-1]
        if not self.model.n_seen_:
            names = [rows.schema.names[c] for c in columns.used]
            are_distinct = len(set(names) - {""}) == len(names)
            scaling = scaling_by(columns.offsets, columns.units)
            self.model.begin(len(names), names=names if are_distinct else None, scaling=scaling)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NothingDenseWarning)
            labels, micro, scores = self.model.learn_and_label(
                points, timestamps=times, outlier_scores=self.arguments.scores
            )
        if micro[0] < 0 and not self.warned:
            self.warned = True
            warnings.warn(
                "no micro-cluster is dense, so a window's rows are all -1; "
                "if this lasts, raise --epsilon or --half-life",
                stacklevel=1,
            )
        if not self.started:
            self._start(rows)
        added = {"cluster": labels, "micro_cluster": micro}
        added |= {} if scores is None else {"outlier_score": scores.astype(np.float32)}
        self.outputs["output"].write(
            names_beside([*map(rows.name, columns.passed)], list(added)),
            [*map(rows.text, columns.passed), *added.values()],
        )
        if "events" in self.outputs:
            self._write_events(times)
        if self.arguments.checkpoint and not bookmark.live:
            bookmark.checksum = checksum_after(bookmark.checksum, rows)
        bookmark.rows += len(rows)
        self.bar.update(len(rows))

    def _start(self, rows: Table) -> None:
        """Open the outputs, once a window has shown that the input and the options work."""
        bookmark = self.bookmark
        if bookmark.live:
            opening = checksum_after(0, rows[:OPENING_ROWS])
            if bookmark.rows and opening == bookmark.checksum:
                warnings.warn(
                    "the pipe begins as the last one did, and its rows are learned again; "
                    "to skip what is done, name a file",
                    stacklevel=1,
                )
            bookmark.checksum = opening
        if self.arguments.checkpoint and not bookmark.rows:
            # Claims the outputs, so that a run killed before its first save can be repeated.
            self._write_checkpoint(clone(self.model))
        for output in self.outputs.values():
            output.open()
        self.started = True

    def _write_events(self, times: Floats | None) -> None:
        newest_first = reversed(self.model.events_)
        events = list(takewhile(lambda event: event is not self.last_event, newest_first))
        events.reverse()
        self.last_event = events[-1] if events else self.last_event
        when: Any = moments(
            np.array([each.time for each in events]), self.model.state_.timeline.time_kind
        )
        if times is None:
            when = when.astype(np.int64)
        elif when.dtype.kind == "M":
            when = pa.array([f"{moment.isoformat()}Z" for moment in when.tolist()], "string")
        kinds = pa.array([event.kind for event in events], "string")
        before = pa.array([" ".join(map(str, event.before)) for event in events], "string")
        after = pa.array([" ".join(map(str, event.after)) for event in events], "string")
        names = ["time", "event", "before", "after"]
        self.outputs["events"].write(names, [when, kinds, before, after])

    def _save_if_due(self) -> None:
        if time.monotonic() - self.saved_at >= self.arguments.checkpoint_every:
            self._save()

    def _save(self) -> None:
        if self.arguments.checkpoint and self.bookmark.rows > self.saved_rows:
            self._write_checkpoint(self.model)

    def _write_checkpoint(self, model: StreamClusterer) -> None:
        for name, output in self.outputs.items():
            output.sync()
            self.bookmark.marks[name] = output.mark
        model.save(self.arguments.checkpoint, notes=asdict(self.bookmark))
        self.saved_rows, self.saved_at = self.bookmark.rows, time.monotonic()
