import numpy as np
import pytest

from chameleon.fitted.network import Layers, Network

NAMES = ("a", "b", "c")


def random_layers(width):
    rng = np.random.default_rng(width)
    shapes = (4, width), (width + 1, width), width + 1
    return Layers(-np.ones(3), np.ones(3), *(rng.normal(size=shape) for shape in shapes))


@pytest.mark.parametrize("width", [5, 64, 100, 128])
def test_matches_matrix_products_and_holds_inputs_in_range(width):
    layers, rows = random_layers(width), np.random.default_rng(0).normal(size=(200, 3))
    values = rows.clip(-1, 1)
    for layer in (layers.first, layers.second):
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    found = Network(NAMES, layers).log_odds(dict(zip(NAMES, rows.T, strict=True)))
    np.testing.assert_allclose(found, values @ layers.output[:-1] + layers.output[-1], atol=1e-3)


@pytest.mark.parametrize(("names", "fault"), [("abd", "c, d"), ("acb", "their order")])
def test_other_features_are_refused(names, fault):
    with pytest.raises(ValueError, match=fault):
        Network(NAMES, random_layers(8)).log_odds(dict.fromkeys(names, 0))


def test_layers_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="2 features"):
        Network(NAMES[:2], random_layers(8))
