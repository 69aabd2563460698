"""Shortens the first run: a second process compiles a fit's last stages into numba's cache.

Meanwhile the command compiles the first ones. A thread would wait for numba's compiler lock.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from chameleon.cli.command import on_first_compile

if TYPE_CHECKING:
    from chameleon.graph.structure import Graph

_RING_SIZE, _PART_SIZE = 120, 10


@contextmanager
def head_start(n_jobs: int | None) -> Iterator[None]:
    """If the block has to compile and may use a second core, have that core compile ahead of it."""
    from chameleon.runtime.threads import thread_count

    def start(is_cached: bool) -> None:
        if is_cached and min(thread_count(), n_jobs or thread_count()) > 1:
            with suppress(OSError):  # the command then compiles everything itself
                stack.callback(stack.enter_context(_second_process()).kill)

    with ExitStack() as stack, on_first_compile(start):
        yield


def _second_process() -> subprocess.Popen[bytes]:
    # It imports from where this process does, and never from the working folder unasked.
    # It has no use for BLAS's threads, which spin as they start.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import main; main()"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def rehearse() -> None:
    """Run the default stages on a small ring, in an order that meets the command halfway."""
    import numpy as np
    from scipy import sparse

    from chameleon.graph.statistics import CLUSTER_COLUMNS, PLACE, Statistics
    from chameleon.graph.structure import Graph, kernel_csr
    from chameleon.pipeline import Pipeline
    from chameleon.runtime.stopwatch import Stopwatch
    from chameleon.stages import Input

    n = _RING_SIZE
    ring = sparse.diags_array([1.0] * 4, offsets=[1 - n, -1, 1, n - 1], shape=(n, n), format="csr")
    graph = Graph(*kernel_csr(ring), np.ones(n))
    pipeline = Pipeline({}, Input("euclidean", None, n, 0, n), Stopwatch())
    merger = pipeline.stages["merging"]
    # The slowest kernel comes first, on made-up statistics, so that it is not compiled twice.
    two_parts = np.ones((2, CLUSTER_COLUMNS)), np.ones((2, 0)), np.ones((2, 0, 0))
    border = np.array([[0, 1]], np.int32), np.ones((1, PLACE))
    merger.merge_order(Statistics(*two_parts, *border), graph.known_geometry())
    pipeline.cut_tree(graph, merger.merge(graph, np.arange(n, dtype=np.int32) // _PART_SIZE), None)
    pipeline.grow_tree(graph, None, 0)
    _rehearse_survey(graph)


def _rehearse_survey(ring: "Graph") -> None:
    """Last, as a command that needs no survey ends this process first; and backwards."""
    import numpy as np

    from chameleon.graph.modularity import volumes_of
    from chameleon.survey.borders import redrawn
    from chameleon.survey.consensus import consensus
    from chameleon.survey.evidence import judge_features
    from chameleon.survey.proposals import FAMILIES, Proposals, proposals_for
    from chameleon.survey.sketch import Sketch, View

    n = ring.n_vertices
    vertices, shares = np.arange(n, dtype=np.int32), np.full(n, 1 / n)
    angles = np.linspace(0, 2 * np.pi, n, endpoint=False)
    places, arcs = np.c_[np.cos(angles), np.sin(angles)], vertices // _PART_SIZE
    views = dict.fromkeys(("own", "plain", "whitened"), View(ring, volumes_of(ring)))
    sketch = Sketch(vertices, places, shares, places, shares, np.eye(2), shares, views)
    proposed = np.array([arcs // (1 + at % 3) for at in range(len(FAMILIES))])
    redrawn(ring, places, arcs, 1.0, 1)
    consensus(proposed, np.full(len(proposed), 1 / len(proposed)), shares, None, 0.1)
    judge_features(sketch, Proposals(proposed, np.arange(len(FAMILIES))), None)
    proposals_for(sketch, [], arcs)


def main() -> None:
    """The second process. Its input closes when the command ends, even by being killed."""

    def end_with_the_command() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=end_with_the_command, daemon=True).start()
    gc.disable()
    rehearse()
