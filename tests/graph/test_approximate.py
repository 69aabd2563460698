import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from chameleon import Chameleon
from chameleon.graph import ApproximateGraph, UnionGraph
from chameleon.graph.search import build_index

pytest.importorskip("faiss")
POINTS, TRUTH = make_blobs(6000, 40, centers=12, random_state=0)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_probing_every_cell_is_exact(metric):
    index = build_index(POINTS, metric)
    found = ApproximateGraph(probes=1000).find_neighbors(index, 5)
    exact = UnionGraph().find_neighbors(index, 5)
    assert np.mean(found.indices == exact.indices) > 0.999
    np.testing.assert_allclose(found.distances, exact.distances, rtol=1e-3)


@pytest.mark.parametrize("graph", ["approximate", ApproximateGraph(probes=1)])
def test_clusters_as_the_exact_graph_does(graph):
    model = Chameleon(12, metric="cosine", graph=graph).fit(POINTS)
    assert adjusted_rand_score(TRUTH, model.labels_) == 1


def test_other_metrics_are_refused():
    with pytest.raises(ValueError, match="Euclidean or cosine"):
        Chameleon(metric="manhattan", graph="approximate").fit(POINTS)
