"""Times the stages, and shows their progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from chameleon.runtime.threads import reporting_to


class Stopwatch:
    """Adds up the seconds spent in each stage, leaving out those of stages that it calls."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._running: list[str] = []
        self._since = perf_counter()

    @property
    def current(self) -> str:
        return self._running[0] if self._running else ""

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._charge()
        self._running.append(name)
        self.seconds.setdefault(name, 0.0)
        try:
            yield
        finally:
            self._charge()
            self._running.pop()

    def _charge(self) -> None:
        now = perf_counter()
        if self._running:
            self.seconds[self._running[-1]] += now - self._since
        self._since = now


@contextmanager
def progress_bar(stopwatch: Stopwatch) -> Iterator[None]:
    """Show the running stage, and how far its current step is, once a second has passed."""
    from tqdm import tqdm

    layout = "{desc:<13}{percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.0, delay=1, leave=False, miniters=0, bar_format=layout) as bar:

        def show(share: float) -> None:
            bar.set_description_str(stopwatch.current, refresh=False)
            bar.n = share
            bar.update(0)

        with reporting_to(show):
            yield
