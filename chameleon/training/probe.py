"""The features' values on a few fixed problems.

A recipe keeps them from its training. If the code later gives others, its weights are stale.
"""

import numpy as np

from chameleon.fitted.network import feature_rows
from chameleon.recipe import Recipe
from chameleon.training import families
from chameleon.training.cut_examples import boundary_examples, polish_examples
from chameleon.training.merge_examples import merge_examples
from chameleon.training.problems import prepared
from chameleon.training.survey_examples import survey_case

_FAMILIES = (families.shapes, families.blended, families.measured, families.answers) * 2
_MOST_ROWS = 500
_TOLERANCE = 0.03  # of a feature's range; another processor rounds differently


def feature_means(recipe: Recipe) -> dict[str, dict[str, float]]:
    """For each network, the mean of each of its features."""
    found: dict[str, list[np.ndarray]] = {name: [] for name in recipe.networks}
    for seed, family in enumerate(_FAMILIES):
        rng = np.random.default_rng(seed)
        points, truth = (each[:_MOST_ROWS] for each in family(rng))
        problem = prepared((points, truth), rng, recipe, None, False)
        for examples in (merge_examples, boundary_examples, polish_examples):
            for name, each in examples(problem, np.random.default_rng(0), recipe):
                found[name].append(each.rows[:, :-2].mean(axis=0))
        if case := survey_case(problem, recipe, seed % 2 == 0, False):
            found["judge"].append(case.judge.rows[:, :-2].mean(axis=0))
            found["doubt"].append(feature_rows(case.doubt)[0])
    return {
        name: dict(zip(recipe.networks[name].names, np.mean(rows, axis=0).tolist(), strict=True))
        for name, rows in found.items()
        if rows
    }


def changed_features(recipe: Recipe) -> list[str]:
    """The features that today's code computes differently from that which trained the recipe."""
    changed, now = [], feature_means(recipe)
    for name, then in recipe.origin["feature_means"].items():
        lowest, highest = recipe.networks[name].layers[:2]
        for (feature, mean), span in zip(then.items(), highest - lowest, strict=True):
            if abs(now[name][feature] - mean) > _TOLERANCE * span:
                changed.append(f"{name}: {feature}")
    return changed
