"""What a fitted model can be asked beyond its labels. Nothing is computed until it is asked for."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from chameleon.answers import counts
from chameleon.answers.membership import memberships
from chameleon.answers.outliers import Landmarks, landmarks_of, sparseness
from chameleon.runtime.threads import thread_limit
from chameleon.stages import SERIES_METRICS

if TYPE_CHECKING:
    import pandas as pd

    from chameleon.graph.structure import Graph
    from chameleon.graph.vertices import Rows, Vertices
    from chameleon.preparation import Preparation
    from chameleon.runtime.arrays import Floats, Ints, Mask
    from chameleon.stages import Input, Tree


class Answers:
    """The part of `Model` that reads a finished fit."""

    labels_: Ints
    n_clusters_: int
    n_jobs: int | None
    graph_: Graph
    stages_: dict[str, Any]
    preparation_: Preparation | None
    _rows: Rows | None
    _vertices: Vertices
    _tree: Tree
    _vertex_labels: Ints
    _data: Input
    _answers: dict[str, Any]

    @property
    def probabilities_(self) -> Floats:
        return self._memberships()[self._vertices.of_row] * (self.labels_ >= 0)

    @property
    def outlier_scores_(self) -> Floats:
        landmarks = self._landmarks()
        scores = landmarks.scores if landmarks else sparseness(self.graph_)
        return np.where(self._are_empty(), np.nan, scores[self._vertices.of_row])

    def _are_empty(self) -> Mask:
        """The fitted rows that had no values or were blank, and so lost their label."""
        return (self.labels_ < 0) & (self._vertex_labels[self._vertices.of_row] >= 0)

    def probabilities(self, X: Any) -> Floats:
        """Return how sure the label of each new row is: as sure as its nearest fitted row's.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame
            New rows, in the form that `fit` took.

        Returns
        -------
        ndarray of shape (n_rows,)
            From 0 to 1; noise has 0. The values rank rows, and are not calibrated.
        """
        of_vertices, (points, _) = self._memberships(), self._prepared(X)
        return of_vertices[self._vertices.nearest(points)[0]] * (self.predict(X) >= 0)

    def outlier_scores(self, X: Any) -> Floats:
        """Return how odd each new row is, on the scale of `outlier_scores_`.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame
            New rows, in the form that `fit` took.

        Returns
        -------
        ndarray of shape (n_rows,)
            From 0 to 1, by the mean distance to the nearest 3% of the fitted rows. A typical row
            has 0.5, and one at three times its distance 0.75.
        """
        if not (landmarks := self._landmarks()):
            raise ValueError("scores for new rows need a model fitted to rows or to all distances")
        points, is_empty = self._prepared(X)
        with thread_limit(self.n_jobs):
            scores = landmarks.score(points)
        scores[is_empty] = np.nan
        return scores

    def plausible_counts(self) -> list[counts.Count]:
        """Return the counts of clusters that are worth a look, the best supported first.

        Returns
        -------
        list of Count
            Each has `n_clusters`, for `cut`, and `support`: the share of ever more and less
            cautious cuts that give about that many.
        """
        self._check_fitted()
        found = self.n_clusters_ if self._data.n_clusters is None else None
        return counts.plausible_counts(self.graph_, self._tree, self.stages_["cutting"], found)

    def describe(self, X: Any) -> pd.DataFrame:
        """Return a row for each cluster, and one for any noise.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame
            One row for each fitted row. It may hold them in other units, and other columns too.

        Returns
        -------
        DataFrame
            `size`; `share`; `stability`, the mean of `probabilities_`; `typical_rows`, from the
            index of `X`; and `set_apart_by`, the columns in which it differs most from the other
            rows, with both means. Then each column's mean or, for text, its commonest value.
            For series, `typical_series` holds the first typical one in place of those.
        """
        from chameleon.answers.description import description

        probabilities, is_series = self.probabilities_, self._data.metric in SERIES_METRICS
        return description(X, self.labels_, probabilities, self._typicality(), is_series)

    def save(self, path: str | Path) -> None:
        """Write the fitted model, whole or not at all. The file holds the rows, and no pickle.

        Parameters
        ----------
        path : str or Path
            The file to write.
        """
        from chameleon.storage import save_model

        self._check_fitted()
        save_model(self, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model that `save` or `chameleon cluster --save` wrote.

        Parameters
        ----------
        path : str or Path
            The file to read. One that holds no readable model raises `ModelFileError`.

        Returns
        -------
        Chameleon
            The fitted model.
        """
        from chameleon.storage import load_model

        return load_model(cls, path)

    def _typicality(self) -> Floats:
        """High for rows that are sure, and lie where their cluster is dense."""
        geometry = self.graph_.known_geometry()
        density = geometry.density_unit * geometry.log_density[self._vertices.of_row]
        return density + 4 * self.probabilities_

    def _memberships(self) -> Floats:
        return self._once(
            "memberships", lambda: memberships(self.graph_, self._vertex_labels, self._vertices)
        )

    def _landmarks(self) -> Landmarks | None:
        return self._once(
            "landmarks", lambda: landmarks_of(self._rows, self._vertices, self.graph_)
        )

    def _once(self, name: str, compute: Callable[[], Any]) -> Any:
        self._check_fitted()
        if name not in self._answers:
            with thread_limit(self.n_jobs):
                self._answers[name] = compute()
        return self._answers[name]

    def _check_fitted(self) -> None:
        if not hasattr(self, "labels_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} is not fitted yet; call fit first")

    def predict(self, X: Any) -> Ints:
        raise NotImplementedError

    def _prepared(self, X: Any) -> tuple[Any, Mask | slice]:
        raise NotImplementedError
