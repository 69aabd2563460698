"""Turns Ctrl-C and SIGTERM into a request, so that a command stops where its state is whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from chameleon.command import handling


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
