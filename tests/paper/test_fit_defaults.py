import numpy as np

from chameleon import cluster
from chameleon.cutting import PolishedCut
from chameleon.datasets import generate
from chameleon.fitted.network import Network, shipped_network
from chameleon.merging import FittedScore
from chameleon.metrics import ari
from paper.experiments.fit_defaults.networks import Trainer
from paper.experiments.fit_defaults.problems import LIFELIKE, SHAPES, WIDE, Job
from paper.experiments.fit_defaults.real_problems import real_problem


def test_a_tiny_training_gives_networks_that_work(tmp_path):
    jobs = [Job(SHAPES, seed) for seed in range(1, 90) if seed % 30]
    jobs += [Job(source, seed) for source in (WIDE, LIFELIKE) for seed in range(3, 8)]
    trainer = Trainer(jobs, tmp_path, [], tmp_path)
    trainer.fit_merging()
    trainer.fit_boundaries()
    trainer.fit_polish()
    trained = {path.stem: Network.load(path) for path in tmp_path.glob("*.npz")}
    assert len(trained) == 4
    assert all(network.names == shipped_network(name).names for name, network in trained.items())
    stages = {
        "merging": FittedScore(network=trained["merging"]),
        "cutting": PolishedCut(network=trained["mixture"], boundaries=trained["boundaries"]),
    }
    problems = [generate("overlapping_gaussians", 2000, seed=10**6 + seed) for seed in range(5)]
    assert np.mean([ari(y, cluster(X, y.max() + 1, **stages)) for X, y in problems]) > 0.6


def test_a_drawn_problem_keeps_each_row_with_its_class():
    labels = np.arange(900) % 9 - 1
    for seed in range(20):
        points, drawn = real_problem(np.c_[labels], labels, np.random.default_rng(seed))
        assert ari(drawn, points[:, 0]) == 1 and np.array_equal(drawn < 0, points[:, 0] < 0)
