"""The default with one ingredient changed at a time, and under noise and denser sampling."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from genieclust import Genie
from lumbermark import Lumbermark
from sklearn.metrics import adjusted_rand_score

from chameleon import Chameleon, cluster
from chameleon.cutting import JudgedCut, PolishedCut
from chameleon.datasets import generate, sample_problem
from chameleon.experiments import Experiment, Named, grid, scoring
from chameleon.graph import UnionGraph
from chameleon.merging.fitted import FittedScore
from chameleon.metrics import ari, best_ari, cluster_count
from paper.experiments import sources
from paper.experiments.methods import hdbscan
from paper.experiments.sources import HELD_OUT

_PLAIN: dict[str, Any] = {"merging": "shatovska", "cutting": "major"}
VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    "no local scaling": {"graph": UnionGraph(weights="inverse_distance")},
    "no edge weights": {"graph": UnionGraph(weights="unweighted")},
    "no grouping": {"coarsening": "heavy_edge", "partitioning": "growing"},
    "no refinement": {"refinement": "none", "cutting": "judged"},
    # Only the fitted score can take the default cut, so the mergers meet under one that both can.
    "major cut": {"cutting": "major"},
    "major cut, no fitted score": _PLAIN,
    # The networks learned on the default's weights, so these are also compared without them.
    "no fitted score, no local scaling": _PLAIN | {"graph": UnionGraph(weights="inverse_distance")},
    "no fitted score, no edge weights": _PLAIN | {"graph": UnionGraph(weights="unweighted")},
    "no size weight": {"merging": FittedScore(size_weight=0)},
    "no mixture": {"cutting": JudgedCut(PolishedCut(mixture=False))},
    "no vote": {"cutting": "polished"},
}
NOISY_FAMILIES = ("shapes", "moons", "rings", "spirals", "separated_gaussians", "uneven_densities")


def ingredients(quick: bool) -> Experiment:
    variants = [Named(*each) for each in VARIANTS.items()]
    return Experiment(score_variant, grid(problem=sources.problem_names(quick), variant=variants))


def score_variant(problem: str, variant: dict[str, Any]) -> dict[str, float]:
    data = sources.problem(problem)
    fit = partial(cluster, data.points, **variant)
    return {
        "given": scoring.with_count(fit, data),
        "auto": best_ari(data.references, fit()),
        "noise": scoring.with_noise(partial(fit, noise=True), data),
    }


def background(quick: bool) -> Experiment:
    shares, seeds = (0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6), HELD_OUT[:5]
    cells = grid(family=NOISY_FAMILIES, seed=seeds, share=shares, clean_rows=2500)
    return Experiment(score_in_noise, cells[::83] if quick else cells)


def score_in_noise(
    family: str, seed: int, share: float, clean_rows: int
) -> Iterator[dict[str, Any]]:
    """With the count given the background is not scored; without, it is one more class."""
    points, truth = generate(family, round(clean_rows / (1 - share)), noise=share, seed=seed)
    count = cluster_count(truth)
    found = {
        ("Chameleon", "given"): cluster(points, count),
        ("Lumbermark", "given"): Lumbermark(n_clusters=count).fit_predict(points),
        ("Genie", "given"): Genie(n_clusters=count).fit_predict(points),
        ("Chameleon", "noise"): cluster(points, noise=True),
        ("HDBSCAN", "noise"): hdbscan(points),
    }
    for (method, mode), labels in found.items():
        score = ari if mode == "given" else adjusted_rand_score
        yield {"method": method, "mode": mode, "ari": score(truth, labels)}


def density(quick: bool) -> Experiment:
    sizes = (500, 5000) if quick else (2000, 20_000, 200_000)
    kinds = ("one_blob", "one_shape", "mixed")
    return Experiment(
        score_density, grid(kind=kinds, seed=HELD_OUT[: 2 if quick else 30], rows=sizes)
    )


def score_density(kind: str, seed: int, rows: int) -> list[dict[str, float]]:
    """One distribution at each size, with no count. Wide ones would take most of the time."""
    points, truth = (
        sample_problem(seed, rows)[1:] if kind == "mixed" else generate(kind, rows, seed=seed)
    )
    if points.shape[1] > 3:
        return []
    model = Chameleon().fit(points)
    return [{"ari": ari(truth, model.labels_), "clusters": model.n_clusters_}]


EXPERIMENTS = (ingredients, background, density)
