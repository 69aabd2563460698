import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from streaming.evaluation.scores import silhouette_widths


@pytest.mark.parametrize("spread", [0, 1])
def test_agrees_with_scikit_learn_beside_noise_copies_and_a_lone_point(spread):
    rng = np.random.default_rng(0)
    points, labels = spread * rng.integers(0, 9, (900, 3)) / 2, rng.choice([-1, 0, 3, 7], 900)
    labels[0] = 99
    widths, kept = silhouette_widths(points + 1e9, labels)
    np.testing.assert_allclose(widths, silhouette_samples(points[labels >= 0], kept), atol=1e-12)
