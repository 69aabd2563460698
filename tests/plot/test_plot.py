import io
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError

from chameleon import Chameleon, plot
from chameleon.datasets import generate
from chameleon.plot.view import view_of
from chameleon.stages import Tree

matplotlib.use("Agg")


@pytest.fixture(autouse=True)
def render_and_close():
    yield
    try:
        for number in plt.get_fignums():
            plt.figure(number).savefig(io.BytesIO(), format="png", dpi=30)
    finally:
        plt.close("all")


def made_up(labels, parts, linkage):
    """A model with chosen results, to draw trees that no data would give."""
    model = Chameleon(1, metric="adjacency", cutting="count").fit(
        sparse.csr_array((len(labels),) * 2)
    )
    tree = Tree(np.array(parts), np.reshape(linkage, (-1, 4)).astype(float))
    return model.adopt(replace(model.fit_, labels=np.array(labels), tree=tree))


def chain(n_parts):
    return [[n_parts + i - 1 if i else 0, i + 1, i + 1, i + 2] for i in range(n_parts - 1)]


def colour_at(ax):
    return {tuple(xy): to_hex(line.get_color()) for line in ax.lines for xy in line.get_xydata()}


def test_each_cluster_has_a_colour_and_noise_is_grey():
    _, given = plt.subplots()
    ax = plot.clusters([[0, 0], [0, 1], [5, 5], [9, 0]], [3, 3, 8, -1], given)
    colours = colour_at(ax)
    assert ax is given and ax.get_title() == "2 clusters"
    assert colours[0, 0] == colours[0, 1] != colours[5, 5] != colours[9, 0] == "#bbbbbb"
    assert [text.get_text() for text in ax.get_legend().texts] == ["3", "8", "noise"]


def test_neighbours_differ_among_a_hundred_clusters():
    cells = np.indices((10, 10)).reshape(2, -1).T
    X = np.vstack([cells + offset for offset in ([0, 0], [0.3, 0], [0, 0.3])])
    colours = colour_at(plot.clusters(X, np.tile(np.arange(100), 3)))
    grid = np.array([colours[tuple(cell)] for cell in cells]).reshape(10, 10)
    assert (grid[1:] != grid[:-1]).all() and (grid[:, 1:] != grid[:, :-1]).all()


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, lambda X: X + 1e9])
def test_many_columns_are_laid_out_so_that_clusters_part(container, monkeypatch):
    monkeypatch.setattr("chameleon.plot.layout._SAMPLE", 500)
    points, labels = make_blobs(900, 30, centers=15, cluster_std=4, random_state=0)
    xy = view_of(container(points), labels).xy
    assert np.mean(labels[KDTree(xy).query(xy, 2)[1][:, 1]] == labels) > 0.98
    assert len(plot.clusters(container(points), labels, Figure().subplots()).texts) == 15


def test_of_a_few_columns_the_two_that_part_the_clusters_are_shown():
    labels = np.arange(400) % 4
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 5)), columns=list("abcde"))
    frame[["b", "e"]] += 9 * np.column_stack(np.divmod(labels, 2))
    assert view_of(frame, labels).names == ("b", "e")
    assert view_of(frame, labels, columns=("d", 0)).names == ("d", "a")
    texts = [text.get_text() for text in plot.profiles(frame, labels, Figure().subplots()).texts]
    assert texts == [f"{mean:.3g}" for mean in frame.groupby(labels).mean().T.to_numpy().ravel()]


def test_the_dendrogram_rings_only_close_calls():
    def rings(gap):
        points = make_blobs(1800, centers=gap * np.mgrid[:3, :3].reshape(2, -1).T, random_state=0)[
            0
        ]
        lines = plot.dendrogram(Chameleon().fit(points), Figure().subplots()).lines
        return sum(len(line.get_xdata()) for line in lines)

    assert rings(30) == 0 < rings(3.3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(5,), (5, 1), (1, 2), (1, 4), (5, 4)])
@pytest.mark.parametrize("label", [0, -1])
def test_degenerate_data_is_drawn_in_full(shape, label):
    (line,) = plot.clusters(np.ones(shape), np.full(shape[0], label)).lines
    assert np.isfinite(line.get_xydata()).all() and len(line.get_xydata()) == shape[0]


def test_column_names_are_not_parsed_as_mathtext():
    ax = plot.clusters(pd.DataFrame({r"$\nonsense{$": [0, 1], "$_$": [0, 1]}), [0, 1])
    ax.figure.canvas.draw()
    assert ax.get_xlabel() == r"$\nonsense{$"


def test_large_data_is_rasterised_in_few_artists():
    X = np.random.default_rng(0).random((100_000, 2))
    ax = plot.clusters(X, (X[:, 0] * 500).astype(int))
    assert len(ax.lines) == 10 and all(line.get_rasterized() for line in ax.lines)
    assert sum(len(line.get_xdata()) for line in ax.lines) == len(X)


def test_graph_draws_each_edge_once_between_the_right_rows():
    model = Chameleon(1, metric="adjacency").fit([[0, 1.0, 0], [1, 0, 2], [0, 2, 0]])
    vertices = replace(model.fit_.vertices, of_row=np.array([2, 0, 1, 0]))
    model.adopt(replace(model.fit_, vertices=vertices, is_empty=np.zeros(4, bool)))
    drawn = plot.graph(model, [[2, 2], [0, 0], [1, 0], [0, 0]]).collections[0].get_segments()
    assert sorted(edge.tolist() for edge in drawn) == [[[0, 0], [1, 0]], [[1, 0], [2, 2]]]


def test_dendrogram_branches_match_the_clusters_and_the_trunk_does_not():
    labels, parts = [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]
    branches = plot.dendrogram(made_up(labels, parts, chain(3))).collections[0]
    *_, left, right, trunk = map(to_hex, branches.get_colors())
    colours = colour_at(plot.clusters(np.zeros((6, 2)) + np.c_[labels], labels))
    assert (left, right) == (colours[0, 0], colours[1, 1])
    assert trunk not in colours.values()


@pytest.mark.parametrize(
    ("n_parts", "max_leaves", "shown"), [(1, 9, 1), (5000, None, 30), (9, 1, 1)]
)
def test_dendrogram_is_folded_without_losing_rows(n_parts, max_leaves, shown):
    model = made_up(np.zeros(n_parts, int), np.arange(n_parts), chain(n_parts))
    ticks = plot.dendrogram(model, max_leaves=max_leaves).get_xticklabels()
    assert len(ticks) == shown
    assert sum(int(tick.get_text().replace(",", "")) for tick in ticks) == n_parts


@pytest.mark.parametrize(("to_scale", "levels"), [(False, [1, 2, 3]), (True, [5, 5, 900])])
def test_tied_merges_are_spread_out_unless_drawn_to_scale(to_scale, levels):
    model = made_up([0] * 4, range(4), [[0, 1, 5, 2], [4, 2, 5, 3], [5, 3, 900, 4]])
    crossbars = plot.dendrogram(model, to_scale=to_scale).collections[0].get_segments()[2::3]
    assert [bar[0, 1] for bar in crossbars] == pytest.approx(levels)


def test_misuse_is_explained():
    with pytest.raises(ValueError, match="3 rows"):
        plot.clusters(np.zeros((3, 2)), [0, 1])
    with pytest.raises(NotFittedError):
        plot.stages(Chameleon(), np.zeros((3, 2)))
    with pytest.raises(ValueError, match="max_leaves"):
        plot.dendrogram(made_up([0], [0], []), max_leaves=0)


def test_stages_of_a_fitted_model_with_equal_rows():
    X = generate("moons", 300)[0].repeat(2, axis=0)
    model = Chameleon(n_clusters=2).fit(X)
    graph, parts, tree, clusters = plot.stages(model, X).axes
    assert len(graph.collections[0].get_segments()) == len(model.graph_.indices) // 2
    assert (
        parts.get_title() == plot.parts(model, X).get_title() == f"{model.parts_.max() + 1} parts"
    )
    leaves = {to_hex(colour) for colour in tree.collections[1].get_facecolors()}
    assert leaves == set(colour_at(clusters).values()) and len(leaves) == 2
