"""Fits a `Recipe` to labelled sets and to generated problems."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
from sklearn.utils import check_array

from chameleon.recipe import Constants, Recipe
from chameleon.runtime.parameters import check_range
from chameleon.steering.known import numbered_classes
from chameleon.training.families import Labelled
from chameleon.training.probe import feature_means
from chameleon.training.trainer import LOCAL, NEIGHBORS, SURVEY, Trainer

__all__ = ["fit_recipe"]

_FEWEST_ROWS = 20


def fit_recipe(
    sets: Mapping[str, Sequence[Any]] | Iterable[Sequence[Any]],
    *,
    from_scratch: bool = False,
    constants: Constants | None = None,
    effort: float = 1.0,
    seed: int = 0,
    n_jobs: int = -1,
    verbose: bool = False,
) -> Recipe:
    """Teach the default which clusterings are right in your field.

    The judge of whole clusterings, the doubt that calls it and the model for k are fitted anew, to
    random subsets of your sets and to generated problems, which keep obvious cases right.

    Parameters
    ----------
    sets : iterable or dict of (X, labels)
        Dense rows as you would cluster them under Euclidean distance; for the cosine, scale them to
        unit length. Labels are numbers or names, and -1, NaN or None where there is none.
    from_scratch : bool
        Whether to train the networks that judge merges, mixtures and noise too, as is needed after
        a change to their features. They learn from generated problems alone.
    constants : Constants, optional
        In place of the shipped ones.
    effort : float
        Scales the number of problems, and so the time. At 1 it is that of the shipped recipe.

    Returns
    -------
    Recipe
        For ``Chameleon(recipe=...)``.
    """
    check_range("effort", effort, 0.001, 100)
    say = print if verbose else lambda line: None
    trainer = Trainer(checked_sets(sets), seed, effort, n_jobs=n_jobs, say=say)
    if from_scratch:
        local = trainer.local_recipe(constants or Constants())
    else:
        local = replace(Recipe.shipped(), constants=constants or Recipe.shipped().constants)
    return recipes_from(local, trainer, [])[0]


def recipes_from(local: Recipe, trainer: Trainer, folds: Sequence[Sequence[str]]) -> list[Recipe]:
    """The recipe of all the trainer's sets, and then one without each fold's.

    The choice of k for a set is learned under the judge that left it out, as a user's data is.
    """
    cases, left_out = trainer.cases(local), [(), *folds]
    trainer.say(f"training {len(left_out)} judges")
    judged = trainer.with_surveys(local, cases, left_out)
    unseen = {name: judged[number] for number, fold in enumerate(left_out) for name in fold}
    sweeps = trainer.sweeps(lambda source: unseen.get(source, judged[0]))
    recipes = []
    for recipe, fold in zip(judged, left_out, strict=True):
        recipe = trainer.with_neighbors(recipe, sweeps, fold)
        origin = {
            "version": version("chameleon-clustering"),
            "seed": trainer.seed,
            "problems": [len(trainer.jobs(step)) for step in (LOCAL, SURVEY, NEIGHBORS)],
            "sets": {
                name: _checksum(*each) for name, each in trainer.sets.items() if name not in fold
            },
            "feature_means": feature_means(recipe),
        }
        recipes.append(replace(recipe, origin=origin))
    return recipes


def checked_sets(
    sets: Mapping[str, Sequence[Any]] | Iterable[Sequence[Any]],
) -> dict[str, Labelled]:
    named = sets.items() if isinstance(sets, Mapping) else enumerate(sets)
    if not (checked := {str(name): _checked(name, each) for name, each in named}):
        raise ValueError("there is no labelled set to fit to")
    return checked


def _checked(name: object, labelled: Sequence[Any]) -> Labelled:
    try:
        X, labels = labelled[:2]
        points = check_array(X, dtype=np.float64, ensure_min_samples=_FEWEST_ROWS)
        classes = numbered_classes(labels)
    except (TypeError, ValueError) as error:
        raise ValueError(f"set {name} must be a pair of dense rows and labels: {error}") from None
    if classes.shape != (len(points),):
        raise ValueError(f"set {name} has {len(points):,} rows, but {classes.size:,} labels")
    if classes.max() < 1:
        raise ValueError(f"set {name} must have at least two classes")
    return points, classes


def _checksum(points: np.ndarray, labels: np.ndarray) -> str:
    values = np.ascontiguousarray(np.c_[points.round(5) + 0.0, labels], np.float32)
    return f"{zlib.crc32(values.tobytes()):08x}"
