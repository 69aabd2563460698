"""Turns Ctrl-C and SIGTERM into a request, so that a command stops where its state is whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Yield an event that the first signal sets, and exit after the block. A second one kills."""
    stop, received = threading.Event(), []
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()

    def request(number: int, _: object) -> None:
        received.append(number)
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # supervisors may well repeat SIGTERM
        stop.set()

    earlier = {number: signal.signal(number, request) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if received:
        raise SystemExit(128 + received[0])
