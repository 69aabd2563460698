import numpy as np
import pytest
from sklearn import preprocessing

from chameleon.preparation.scaling import offsets_and_units


@pytest.mark.parametrize(
    ("method", "oracle"),
    [
        ("standard", preprocessing.scale),
        ("minmax", preprocessing.minmax_scale),
        ("robust", preprocessing.robust_scale),
    ],
)
def test_scaling_agrees_with_scikit_learn_and_leaves_constants_flat(method, oracle):
    varied = np.random.default_rng(0).lognormal(size=(5000, 3)) * [1e-6, 1, 1e6]
    flat = np.tile([[0.1, 0.3, 0], [0.1, 0.1 + 0.2, 0]], (2500, 1))
    offsets, units = offsets_and_units(np.hstack([varied, flat]), method)
    np.testing.assert_allclose((varied - offsets[:3]) / units[:3], oracle(varied), atol=1e-9)
    np.testing.assert_allclose((flat - offsets[3:]) / units[3:], 0, atol=1e-15)
