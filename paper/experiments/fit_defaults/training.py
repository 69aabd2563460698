"""Trains a network with scikit-learn and converts it to the package's form."""

import numpy as np
from sklearn.neural_network import MLPClassifier

from chameleon.arrays import Floats
from chameleon.network import WIDTH, Network

LEARNING_RATE = 4e-3


def train(examples: Floats, epochs: int, penalty: float = 3e-3, batch: int = 512) -> Network:
    """Each example is its features, then its answer (0 or 1), then its weight."""
    features, answers, weights = examples[:, :-2], examples[:, -2], examples[:, -1]
    lowest, highest = np.quantile(
        features[:: 1 + len(features) // 300_000], [5e-4, 1 - 5e-4], axis=0
    )
    features = features.clip(lowest.astype(np.float32), highest.astype(np.float32))
    mean, spread = features.mean(0, dtype=np.float64), features.std(0, dtype=np.float64) + 1e-3
    features -= mean
    features /= spread
    model = MLPClassifier(
        (WIDTH, WIDTH),
        alpha=penalty,
        batch_size=batch,
        random_state=np.random.RandomState(0),
        learning_rate_init=LEARNING_RATE,
    )
    for epoch in range(1, epochs + 1):
        model.partial_fit(features, answers, sample_weight=weights / weights.mean(), classes=[0, 1])
        # scikit-learn has no schedule for Adam.
        model._optimizer.learning_rate_init = LEARNING_RATE * (1 - epoch / epochs)
    print(
        f"{len(features):,} examples, {answers.mean():.0%} positive, loss {model.loss_:.4f}",
        flush=True,
    )
    (first, second, output), biases = model.coefs_, model.intercepts_
    first = first / spread[:, None]
    arrays = (
        lowest,
        highest,
        np.vstack([first, biases[0] - mean @ first]),
        np.vstack([second, biases[1]]),
        np.r_[output[:, 0], biases[2]],
    )
    return Network(*(np.ascontiguousarray(array, np.float32) for array in arrays))
