"""Trains a network by Adam. scikit-learn's takes neither soft answers nor a falling rate."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from chameleon.fitted.network import Features, Layers, Network, feature_rows
from chameleon.runtime.arrays import Floats

LEARNING_RATE = 6e-3
_NOISE_ROWS = 50_000


class Examples(NamedTuple):
    names: tuple[str, ...]
    rows: Floats  # the features, then the answer (from 0 to 1), then the weight
    blur: float = 1.0  # times the training's jitter


Lessons = list[tuple[str, Examples]]  # each with the name of the network that it is for


def examples_of(features: Features, answers: Any, weights: Any) -> Examples:
    return Examples(
        tuple(features), feature_rows(features | {"answer": answers, "weight": weights})
    )


def train(
    sets: Sequence[Examples],
    epochs: int,
    width: int = 64,
    decay: float = 0.03,
    batch: int = 1024,
    jitter: float = 0.0,
    seed: int = 0,
) -> Network:
    """`jitter` blurs the features by that many standard deviations, where examples are few."""
    rng, examples = np.random.default_rng(seed), np.concatenate([each.rows for each in sets])
    order = rng.permutation(len(examples))
    examples = examples[order].astype(np.float32, copy=False)
    blurs = np.repeat([jitter * each.blur for each in sets], [len(each.rows) for each in sets])
    blurs = blurs[order, None].astype(np.float32)
    features, answers, weights = examples[:, :-2], examples[:, -2], examples[:, -1]
    lowest, highest = np.quantile(features[:300_000], [5e-4, 1 - 5e-4], axis=0).astype(np.float32)
    features, weights = features.clip(lowest, highest), weights / weights.mean()
    mean, spread = features[:300_000].mean(0), features[:300_000].std(0) + np.float32(1e-3)
    features -= mean
    features /= spread

    shapes = [(len(mean) + 1, width), (width + 1, width), (width + 1, 1)]
    values, gradient, momentum, power = np.zeros((4, sum(a * b for a, b in shapes)), np.float32)
    layers, slopes = _views(values, shapes), _views(gradient, shapes)
    for layer in layers:
        layer[:-1] = rng.normal(0, len(layer) ** -0.5, layer[:-1].shape)
    starts = np.concatenate(
        [rng.permutation(range(0, len(features), batch)) for _ in range(epochs)]
    )
    noise = rng.standard_normal((_NOISE_ROWS, len(mean)), np.float32)  # drawn once, for speed
    for step, start in enumerate(starts.tolist()):
        rows = slice(start, start + batch)
        inputs = features[rows]
        if jitter:
            offset = rng.integers(len(noise) - batch)
            inputs = inputs + blurs[rows] * noise[offset : offset + len(inputs)]
        _backpropagate(layers, slopes, inputs, answers[rows], weights[rows] / batch)
        momentum += 0.1 * (gradient - momentum)
        power += max(0.005, 1 / (step + 1)) * (gradient * gradient - power)
        rate = LEARNING_RATE * (1 - step / len(starts))
        values -= rate * (momentum / (np.sqrt(power) + 1e-7) + decay * values)

    # Dead units decay towards subnormal numbers, which some processors multiply very slowly.
    values[np.abs(values) < 1e-7] = 0
    first = layers[0][:-1] / spread[:, None]
    first = np.vstack([first, layers[0][-1] - mean @ first])
    return Network(sets[0].names, Layers(lowest, highest, first, layers[1], layers[2][:, 0]))


def _views(flat: Floats, shapes: list[tuple[int, int]]) -> list[Floats]:
    pieces = np.split(flat, np.cumsum([a * b for a, b in shapes])[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]


def _backpropagate(
    layers: list[Floats], slopes: list[Floats], inputs: Floats, answers: Floats, weights: Floats
) -> None:
    """Write the gradient of the weighted cross-entropy into `slopes`."""
    levels = [inputs]
    for layer in layers:
        sums = levels[-1] @ layer[:-1]
        sums += layer[-1]
        levels.append(sums if layer is layers[-1] else np.maximum(sums, 0, out=sums))
    odds = levels.pop()[:, 0]
    error, ones = ((expit(odds.clip(-25, 25)) - answers) * weights)[:, None], np.ones_like(odds)
    for depth in (2, 1, 0):
        slopes[depth][:-1], slopes[depth][-1] = levels[depth].T @ error, ones @ error
        if depth:
            error = error.dot(layers[depth][:-1].T)
            error *= levels[depth] > 0
