"""`metric="series"`: several views of each series, combined into a few coordinates."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from chameleon.runtime.arrays import Floats
from chameleon.runtime.blas import single_threaded_blas
from chameleon.runtime.threads import map_ranges
from chameleon.search.coordinates import evenly_spaced, leading_axes
from chameleon.search.distinct import distinct_rows
from chameleon.search.features import index_features
from chameleon.search.index import Index
from chameleon.search.metrics import NAMED
from chameleon.series.convolutions import LEVELS, draw_filters
from chameleon.series.forms import Series, as_series, without_levels
from chameleon.series.windows import Blur, Damping, draw_crops

_FILTERS, _CHANGE_FILTERS = 512, 256
# Of the shares above levels, the peaks, and the shares for the changes from step to step.
_VIEW_WEIGHTS = (1.0, 0.5, 0.7)
_COORDINATES, _SAMPLE, _MOST_SAMPLED_VALUES = 12, 1500, 5_000_000
_LEAST_SPREAD = (
    0.01  # of a view's typical one, so that a feature that hardly varies is not blown up
)
_CROPS, _SPARE_EVERY = 500, 5
_ROWS_PER_TASK = 64


def index_views(X: Any, params: Mapping[str, Any]) -> Index:
    normalize = bool(params.get("normalize", False))
    series = as_series(X, normalize)
    rows, place_of_row = distinct_rows(series.as_rows())
    series = Series.of_rows(rows, series.values.shape[2])
    views = Views(series, normalize)
    index = index_features(views.coordinates(series)[place_of_row], NAMED["euclidean"])
    return index.after(views)


class Views:
    """Fitted to a sample, with no labels: filters, and the principal axes of their responses."""

    @single_threaded_blas()
    def __init__(self, series: Series, normalize: bool) -> None:
        count = max(min(_SAMPLE, _MOST_SAMPLED_VALUES // series.values[0].size), 50)
        sample = series.taken(evenly_spaced(len(series.lengths), count))
        _, means, spreads = without_levels(sample)
        # Channels get a common unit. Levels count as far as they differ by more than series vary.
        level_spreads, typical = means.std(axis=0), np.median(spreads, axis=0)
        self._units = np.where(
            typical > 0, typical, np.where(spreads.any(axis=0), spreads.max(axis=0), 1)
        )
        self._origin, self._normalize = means.mean(axis=0), normalize
        self._level_units = np.maximum(level_spreads, np.where(typical > 0, typical, 1e-300))
        self._level_units *= len(typical) ** 0.5

        rng, (shapes, changes, _) = np.random.default_rng(0), self._forms(sample)
        self._filters = (
            draw_filters(shapes, _FILTERS, rng),
            draw_filters(changes, _CHANGE_FILTERS, rng),
        )
        views, factors = self._all_views(sample), []
        for view, weight in zip(views, _VIEW_WEIGHTS, strict=False):
            deviations = view.std(axis=0)
            deviations += _LEAST_SPREAD * deviations.mean() or 1
            factors.append(weight / deviations / np.float32(len(deviations) ** 0.5))
        factor, features = (
            np.concatenate([*factors, np.ones(len(typical), np.float32)]),
            np.hstack(views),
        )
        self._middle = features.mean(axis=0)
        crops = draw_crops(sample, tries := min(_CROPS, count), rng)
        drifts = features[crops.sources]
        if len(drifts):
            drifts -= np.hstack(self._all_views(crops.series))
        # The axes avoid the crops that they were fitted to, so others must measure the blur.
        is_spare = np.arange(len(drifts)) % _SPARE_EVERY == 0
        spare_tries = tries // _SPARE_EVERY
        # Unequal lengths are plain to see, but a few series may match when shifted by chance.
        trust = 1.0 if np.ptp(sample.lengths) else (~is_spare).sum() / (tries - spare_tries)
        damp = Damping(drifts[~is_spare] * factor, trust)
        axes = leading_axes(damp((features - self._middle) * factor), _COORDINATES)
        self._axes = (damp(axes.T) * factor).T.astype(np.float32)
        # Noise matches no other series, and is its own blur.
        moves = drifts[is_spare] @ self._axes * crops.matches[is_spare, None] ** 2
        self._blur = Blur(moves, spare_tries, rng)

    def __call__(self, X: Any) -> Floats:
        return self.coordinates(as_series(X, self._normalize, len(self._units)))

    def coordinates(self, series: Series) -> Floats:
        def place(start: int, stop: int) -> Floats:
            features = np.hstack(self._views(series.taken(slice(start, stop))))
            return self._blur((features - self._middle) @ self._axes)

        with single_threaded_blas():
            return np.concatenate(
                map_ranges(place, len(series.lengths), _ROWS_PER_TASK), dtype=float
            )

    def _forms(self, series: Series) -> tuple[Series, Series, Floats]:
        """The series without their levels, their changes from step to step, and the levels."""
        (values, lengths), means, _ = without_levels(series)
        values /= self._units
        changes = np.diff(values, axis=1, append=0)
        changes[np.arange(len(lengths)), lengths - 1] = 0
        levels = ((means - self._origin) / self._level_units).clip(-1e12, 1e12)
        return Series(values, lengths), Series(changes, np.maximum(lengths - 1, 1)), levels

    def _all_views(self, series: Series) -> list[Floats]:
        blocks = map_ranges(
            lambda a, b: self._views(series.taken(slice(a, b))), len(series.lengths), _ROWS_PER_TASK
        )
        return [np.concatenate(view) for view in zip(*blocks, strict=True)]

    def _views(self, series: Series) -> tuple[Floats, ...]:
        shapes, changes, levels = self._forms(series)
        of_shapes, of_changes = (
            self._filters[0].responses(shapes),
            self._filters[1].responses(changes),
        )
        views = of_shapes[..., :LEVELS], of_shapes[..., LEVELS], of_changes[..., :LEVELS], levels
        return tuple(view.reshape(len(levels), -1).astype(np.float32) for view in views)
