import numpy as np

from chameleon import cluster
from chameleon.cutting import PolishedCut
from chameleon.datasets import generate
from chameleon.fitted.network import Network, shipped_network
from chameleon.merging import FittedScore
from chameleon.metrics import ari
from paper.experiments.fit_defaults.__main__ import fit_cut, fit_merging


def test_a_tiny_training_gives_networks_that_work(tmp_path):
    fit_merging(tmp_path, [(range(1, 15), 30), (range(15, 30), 30)])
    fit_cut(tmp_path, range(1, 20))
    trained = {path.stem: Network.load(path) for path in tmp_path.iterdir()}
    assert all(network.names == shipped_network(name).names for name, network in trained.items())
    stages = {
        "merging": FittedScore(network=trained["merging"]),
        "cutting": PolishedCut(network=trained["mixture"]),
    }
    problems = [generate("separated_gaussians", 1000, seed=10**6 + seed) for seed in range(5)]
    assert np.mean([ari(y, cluster(X, y.max() + 1, **stages)) for X, y in problems]) > 0.9
