"""Handles Ctrl-C and SIGTERM, so that a command stops with its state whole and leaves no litter."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from chameleon.cli.command import handling


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Yield an event that the first signal sets, and exit after the block. A second one kills."""
    stop, received = threading.Event(), []

    def request(number: int, _: object) -> None:
        received.append(number)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # supervisors may well repeat SIGTERM
        stop.set()

    with handling([signal.SIGINT, signal.SIGTERM], request):
        yield stop
    if received:
        raise SystemExit(128 + received[0])


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Leave the block at the first signal, so that scratch files are removed. A second kills."""
    received = []

    def leave(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)
        raise SystemExit(128 + number)

    try:
        with handling([signal.SIGINT, signal.SIGTERM], leave):
            yield
    finally:
        if received:  # DuckDB and Arrow turn the handler's exception into errors of their own
            raise SystemExit(128 + received[0])
