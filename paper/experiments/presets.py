"""Scores the presets on the public suite, and times them against `chameleon-cluster`.

Run as `python -m paper.experiments.presets`. Times are processor time on one thread.
"""

import argparse
from time import process_time
from typing import Any

import numpy as np

from chameleon import Chameleon
from chameleon.arrays import Floats
from chameleon.datasets import load_public, public_suite
from chameleon.datasets.public import PublicSet
from chameleon.metrics import ari, best_ari, cluster_count
from chameleon.presets import PRESETS

TIMED_SET = "other/chameleon_t4_8k"


def scores(model: Chameleon, data: PublicSet) -> tuple[float, float, float]:
    """The best ARI over the references: count given, the same under a plain cut, and no count."""
    given, plain = [], []
    automatic = best_ari(data.references, model.fit_predict(data.points))
    cutting = model.cutting
    for reference in data.references:
        count = cluster_count(reference)
        plain.append(ari(reference, model.set_params(cutting="count").cut(count)))
        given.append(ari(reference, model.set_params(cutting=cutting).cut(count)))
    return max(given), max(plain), automatic


def seconds(model: Any, points: Floats, repeats: int) -> float:
    """The fastest of several fits."""
    times = []
    for _ in range(repeats):
        start = process_time()
        model.fit(points)
        times.append(process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", action="store_true", help="also time chameleon-cluster")
    arguments = parser.parse_args()
    suite, timed = public_suite(), load_public(TIMED_SET)
    count = cluster_count(timed.references[0])
    print(f"Mean ARI on {len(suite)} sets; seconds on {TIMED_SET}")
    print(f"{'':18}{'count given':>12}{'plain cut':>12}{'no count':>12}{'seconds':>12}")
    for name in PRESETS:
        model = Chameleon.preset(name, n_jobs=1)
        means = np.mean([scores(model, data) for data in suite.values()], axis=0)
        taken = seconds(model.set_params(n_clusters=count), timed.points, 5)
        print(f"{name:18}" + "".join(f"{value:12.3f}" for value in (*means, taken)), flush=True)
    if arguments.peer:
        import pychameleon

        taken = seconds(pychameleon.Chameleon(n_clusters=count), timed.points, 1)
        print(f"{'chameleon-cluster':54}{taken:12.3f}")


if __name__ == "__main__":
    main()
