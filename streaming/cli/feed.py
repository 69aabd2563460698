"""Hands out the rows of a file or a live pipe in windows, however its bytes arrive."""

import io
import math
import queue
import select
import sys
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, Self

from chameleon.tables import Table, TextOptions, read_chunks, without_totals
from chameleon.tables.text import HEAD_LINES

_POLL_SECONDS = 0.1
_BLOCK_BYTES = 1 << 20
_WHOLE_HEAD = 250  # lines; more than the layout is ever settled from


def is_live(source: str) -> bool:
    """Whether the rows come just once, so that a later run cannot read them again."""
    return source == "-" or not Path(source).is_file()


class Feed:
    """Reads a few blocks ahead in a thread, so that waiting on a pipe can be cut short.

    `first_window` is how many rows may be awaited anyway before the layout is settled.
    If the run `can_resume`, a file's unfinished last line is left for the next one.
    """

    def __init__(
        self,
        source: str,
        options: TextOptions,
        stop: threading.Event,
        first_window: int,
        max_wait: float | None = None,
        can_resume: bool = False,
    ) -> None:
        self.live = is_live(source)
        self._may_grow = can_resume and not self.live
        self._stop, self._closed = stop, threading.Event()
        self._max_wait = max_wait if self.live and max_wait else math.inf
        self._arrivals: queue.Queue[Table | Exception | None] = queue.Queue(2)
        self._held: list[Table] = []
        self._ended = False
        self._fault: Exception | None = None
        head = HEAD_LINES if max_wait else max(HEAD_LINES, min(first_window, _WHOLE_HEAD))
        self._reader = threading.Thread(
            target=self._read, args=(source, options, head), daemon=True
        )

    def __enter__(self) -> Self:
        self._reader.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        # Bounded, as opening a named pipe blocks until it has a writer.
        self._reader.join(20 * _POLL_SECONDS)

    def take(self, count: int, while_idle: Callable[[], None] = lambda: None) -> Table | None:
        """The next `count` rows, or None at the end or once stopped.

        Fewer come at the end, and from a pipe also after `max_wait`, on a stop or before a fault.
        """
        if self._stop.is_set() and not self.live:
            return None
        self._gather(count, while_idle)
        held = sum(map(len, self._held))
        if self._fault and held < (1 if self.live else count):
            raise self._fault
        if not held:
            return None
        rows = Table.joined(self._held)
        self._held = [rows[count:]] if held > count else []
        return rows[:count]

    def put_back(self, rows: Table) -> None:
        """Have these rows begin the next window."""
        self._held.insert(0, rows)

    def _gather(self, count: int, while_idle: Callable[[], None]) -> None:
        held, deadline = sum(map(len, self._held)), math.inf
        while held < count and not self._ended and time.monotonic() < deadline:
            if held:
                deadline = min(deadline, time.monotonic() + self._max_wait)
            while_idle()
            try:
                arrival = self._arrivals.get(timeout=min(_POLL_SECONDS, self._max_wait))
            except queue.Empty:
                continue
            if isinstance(arrival, Table):
                self._held.append(arrival)
                held += len(arrival)
            else:
                self._ended, self._fault = True, arrival

    def _read(self, source: str, options: TextOptions, head_lines: int) -> None:
        ending = None
        try:
            with self._opened(source) as file:
                chunks = read_chunks(
                    file, options, _BLOCK_BYTES, head_lines, may_grow=self._may_grow
                )
                for chunk in without_totals(chunks):
                    if not self._deliver(chunk):
                        return
        except Exception as error:
            if not (self.live and self._stop.is_set()):  # input cut off by a stop is no fault
                ending = error
        self._deliver(ending)

    def _opened(self, source: str) -> Any:
        if not self.live:
            return nullcontext(source)
        file = io.FileIO(sys.stdin.fileno(), closefd=False) if source == "-" else io.FileIO(source)
        return io.BufferedReader(_Pipe(file, lambda: self._stop.is_set() or self._closed.is_set()))

    def _deliver(self, arrival: Table | Exception | None) -> bool:
        while not self._closed.is_set():
            with suppress(queue.Full):
                self._arrivals.put(arrival, timeout=_POLL_SECONDS)
                return True
        return False


class _Pipe(io.RawIOBase):
    """A pipe that, once stopped, ends after the current line and leaves the rest unread."""

    def __init__(self, file: io.FileIO, stopped: Callable[[], bool]) -> None:
        self._file, self._stopped = file, stopped
        self._in_line = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            stopped = self._stopped()
            if stopped and not self._in_line:
                return 0
            ready = select.select([self._file], [], [], _POLL_SECONDS)[0]
            count = self._file.readinto(buffer[:1] if stopped else buffer) if ready else 0
            if count:
                self._in_line = buffer[count - 1] != ord("\n")
                return count
            # Ctrl-C also ends the writer, and half a row must not pass for a whole one.
            if self._in_line and (stopped or (ready and self._stopped())):
                raise EOFError("stopped within a line")
            if ready:
                return 0

    def close(self) -> None:
        self._file.close()
        super().close()
