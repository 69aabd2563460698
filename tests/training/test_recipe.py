from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits

from chameleon import Chameleon, cluster
from chameleon.datasets import generate
from chameleon.graph import weightings
from chameleon.metrics import ari
from chameleon.recipe import Constants, Recipe, RecipeFileError
from chameleon.training import fit_recipe, trainer
from chameleon.training.probe import changed_features
from chameleon.training.subsets import subset


def test_the_shipped_weights_were_fitted_to_the_features_that_the_code_computes():
    assert changed_features(Recipe.shipped()) == [], "run `make defaults`"
    assert Recipe.shipped().constants == Constants(), "run `make defaults`"


def test_a_change_under_the_weights_is_noticed(monkeypatch):
    monkeypatch.setitem(weightings.WEIGHTS, "local_scale", weightings.WEIGHTS["unweighted"])
    assert "merging: best_tie" in changed_features(Recipe.shipped())


@pytest.fixture(scope="module")
def trained():
    """From scratch, on a few small problems and one labelled set."""
    few = {trainer.families.shapes: (60, 12, 2), trainer.families.blended: (8, 2, 0)}
    X, y = load_digits(return_X_y=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trainer, "PROBLEMS", few)
        patch.setattr(trainer, "OF_REAL_SETS", (0, 40, 10))
        return fit_recipe({"digits": (X[:400], y[:400].astype(str))}, from_scratch=True, n_jobs=1)


def test_a_tiny_training_gives_a_recipe_that_works(trained):
    assert trained.networks.keys() == Recipe.shipped().networks.keys()
    assert list(trained.origin["sets"]) == ["digits"]
    problems = [generate("overlapping_gaussians", 1000, seed=10**6 + seed) for seed in range(5)]
    assert np.mean([ari(y, cluster(X, y.max() + 1, recipe=trained)) for X, y in problems]) > 0.6


def test_a_model_runs_and_saves_with_its_recipe(trained, tmp_path):
    X = load_digits().data[:600]
    trained.save(tmp_path / "recipe")
    model = clone(Chameleon(recipe=Recipe.load(tmp_path / "recipe"))).fit(X)
    assert not np.array_equal(model.linkage_, Chameleon().fit(X).linkage_)
    model.save(tmp_path / "model")
    loaded = Chameleon.load(tmp_path / "model")
    assert loaded.recipe.digest == trained.digest != Recipe.shipped().digest
    assert np.array_equal(loaded.cut(4), model.cut(4))


def test_the_stages_follow_the_constants():
    X, shipped = generate("moons", 2000)[0], Recipe.shipped()
    coarse = replace(shipped, constants=Constants(part_scale=0.5))
    assert coarse.digest != shipped.digest
    assert Chameleon(recipe=coarse).fit(X).parts_.max() < Chameleon().fit(X).parts_.max() / 3


@pytest.mark.parametrize(
    ("sets", "reason"),
    [
        ([], "no labelled set"),
        ([(np.eye(30), np.arange(29))], "30 rows, but 29 labels"),
        ({"a": (np.eye(30), np.zeros(30))}, "set a must have at least two classes"),
        ([(np.full((30, 2), np.nan), np.arange(30))], "set 0 .*NaN"),
    ],
)
def test_bad_sets_are_named(sets, reason):
    with pytest.raises(ValueError, match=reason):
        fit_recipe(sets)


def test_what_is_no_recipe_is_refused(tmp_path):
    (tmp_path / "text").write_text("weights")
    with pytest.raises(RecipeFileError, match="not a recipe"):
        Recipe.load(tmp_path / "text")
    with pytest.raises(ValueError, match=r"Recipe\.load"):
        Chameleon(recipe="mine.npz").fit(np.eye(9))


def test_a_subset_keeps_each_row_with_its_class():
    labels = np.arange(900) % 9 - 1
    for seed in range(20):
        points, drawn = subset(np.c_[labels], labels, np.random.default_rng(seed))
        assert ari(drawn, points[:, 0]) == 1 and np.array_equal(drawn < 0, points[:, 0] < 0)
