"""Pictures of a clustering, and of each stage that led to it.

Every function draws on `ax`, or on a new pyplot figure. Two columns are shown as they are, more
by their first two principal components, and a single one against the row number.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

__all__ = ["clusters", "dendrogram", "graph", "parts", "stages"]

# From the colour-blind safe schemes of Okabe and Ito, and of Paul Tol. Noise, -1, is the last.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#332288", "#DDCC77", "#882255", "#225522", "#BBBBBB"),
)
N_COLOURS = len(PALETTE) - 1
INK = "#333333"
_MOST_EDGES = 60_000
_MOST_VECTOR_MARKS = 5_000


class View(NamedTuple):
    """Where each row is drawn, and what the two axes mean."""

    xy: np.ndarray
    names: tuple[str, str]


def clusters(X: Any, labels: ArrayLike, ax: Axes | None = None) -> Axes:
    """Draw the rows of `X` coloured by label, with noise (negative labels) in grey.

    Up to ten clusters get a colour each and a legend. Beyond that, colours are reused so that
    clusters that are close in the picture differ.
    """
    return _draw_clusters(_view(X, labels), np.asarray(labels), ax)


def parts(model: Any, X: Any, ax: Axes | None = None) -> Axes:
    """Draw the small parts that a model fitted to `X` merged into clusters."""
    return _draw_parts(_fitted_view(model, X), model, ax)


def graph(model: Any, X: Any, ax: Axes | None = None) -> Axes:
    """Draw the neighbour graph of a model fitted to `X`, with heavier edges darker.

    A graph of more than 60,000 edges is shown by a random sample of them.
    """
    return _draw_graph(_fitted_view(model, X), model, ax)


def dendrogram(
    model: Any,
    ax: Axes | None = None,
    *,
    max_leaves: int | None = None,
    to_scale: bool = False,
    X: Any = None,
) -> Axes:
    """Draw the last merges of a fitted model, each branch in the colour of its main cluster.

    Parameters
    ----------
    model : Chameleon
        A fitted model.
    ax : Axes, optional
    max_leaves : int, optional
        Earlier merges are folded into leaves, which are labelled with their number of rows.
        By default three leaves a cluster, at least 30 and at most 300.
    to_scale : bool
        Draw heights on a linear axis. By default merges are evenly spaced in their order, and the
        ticks give their heights, because ties and far-off components would flatten the tree.
    X : array-like, optional
        The fitted data. With it, colours match `clusters` for more than ten clusters too.
    """
    check_is_fitted(model, "linkage_")
    if max_leaves is not None and max_leaves < 1:
        raise ValueError(f"max_leaves must be at least 1, got {max_leaves}")
    view = None if X is None else _fitted_view(model, X)
    return _draw_tree(view, model, ax, max_leaves, to_scale)


def stages(model: Any, X: Any) -> Figure:
    """Draw the graph, the parts, the dendrogram and the clusters side by side."""
    view = _fitted_view(model, X)
    figure, axes = plt.subplots(1, 4, figsize=(20, 5), layout="constrained")
    _draw_graph(view, model, axes[0])
    _draw_parts(view, model, axes[1])
    _draw_tree(view, model, axes[2], max_leaves=None, to_scale=False)
    _draw_clusters(view, model.labels_, axes[3])
    return figure


def _fitted_view(model: Any, X: Any) -> View:
    check_is_fitted(model, "labels_")
    return _view(X, model.labels_)


def _view(X: Any, labels: ArrayLike) -> View:
    points = check_array(X, accept_sparse="csr", dtype=np.float64, ensure_2d=False)
    points = points.reshape(-1, 1) if points.ndim == 1 else points
    n_rows, n_columns = points.shape
    if np.shape(labels) != (n_rows,):
        raise ValueError(f"X has {n_rows} rows, but the labels have shape {np.shape(labels)}")
    if sparse.issparse(points) and min(points.shape) <= 2:
        points = points.toarray()
    if n_columns > 2:
        return View(_principal_plane(points), ("principal component 1", "principal component 2"))
    names = [str(name) for name in getattr(X, "columns", ["column 1", "column 2"])]
    if n_columns == 1:
        return View(np.column_stack([points, np.arange(n_rows)]), (names[0], "row"))
    return View(points, (names[0], names[1]))


def _principal_plane(points: Any) -> np.ndarray:
    n_rows = points.shape[0]
    some = points[np.random.default_rng(0).permutation(n_rows)[:20_000]]
    if not (some.max(axis=0) != some.min(axis=0)).sum():
        return np.zeros((n_rows, 2))
    # The default solver for tall data squares uncentred values, which fails far from the origin.
    solver = "arpack" if sparse.issparse(points) else "randomized"
    return PCA(2, svd_solver=solver, random_state=0).fit(some).transform(points)


def _numbered(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct clusters, and each row's index among them, or -1 for noise."""
    names = np.unique(labels[labels >= 0])
    return names, np.where(labels >= 0, np.searchsorted(names, labels), -1)


def _colours(view: View | None, groups: np.ndarray) -> np.ndarray:
    """A palette index for each group, followed by that of noise, so that -1 indexes it."""
    n_groups = groups.max() + 1
    chosen = np.append(np.arange(n_groups) % N_COLOURS, -1)
    if view is None or n_groups <= N_COLOURS:
        return chosen
    rgb = [to_rgb(colour) for colour in PALETTE[:-1]]
    likeness = np.exp(-6 * cdist(rgb, rgb))
    earlier = sparse.tril(_closeness(view.xy, groups), k=-1, format="csr")
    uses = np.zeros(N_COLOURS)
    for group in range(n_groups):
        near = slice(earlier.indptr[group], earlier.indptr[group + 1])
        clash = earlier.data[near] @ likeness[chosen[earlier.indices[near]]]
        # Rarely used colours win among those that clash little, which keeps the picture varied.
        chosen[group] = np.argmin(clash + 0.02 * (uses > uses.min()))
        uses[chosen[group]] += 1
    return chosen


def _closeness(xy: np.ndarray, groups: np.ndarray) -> Any:
    """How close each pair of groups is in the picture, judged from a few rows of each."""
    sizes = np.bincount(groups[groups >= 0])
    each = int(np.clip(10_000 // len(sizes), 1, 30))
    rows = np.argsort(groups, kind="stable")[-sizes.sum() :]
    ranks = (sizes[:, None] * (np.arange(each) + 0.5) / each).astype(int)
    rows = rows[((np.cumsum(sizes) - sizes)[:, None] + ranks).ravel()]
    spots = xy[rows] / np.maximum(np.ptp(xy[rows], axis=0), np.finfo(float).tiny)
    k = min(len(rows), 4 * each + 8)
    neighbours = KDTree(spots).query(spots, k=k)[1]
    pairs = (np.repeat(groups[rows], k), groups[rows][neighbours].ravel())
    weights = np.tile(1 / (each * (np.arange(k) + each)), len(rows))
    closeness = sparse.csr_array((weights, pairs), shape=(len(sizes), len(sizes)))
    return closeness + closeness.T


def canvas(ax: Axes | None, title: str) -> Axes:
    if ax is None:
        _, ax = plt.subplots(figsize=(8, 6), layout="constrained")
    ax.set_title(title, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plane(view: View, ax: Axes | None, title: str) -> Axes:
    ax = canvas(ax, title)
    ax.set_xlabel(view.names[0], parse_math=False)
    ax.set_ylabel(view.names[1], parse_math=False)
    # True proportions show true distances, unless they would flatten the picture to a line.
    spans = np.ptp(view.xy, axis=0)
    if spans.max() < 6 * spans.min():
        ax.set_aspect("equal", adjustable="datalim")
    return ax


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dots(ax: Axes, xy: np.ndarray, colour: str, n_rows: int, scale: float = 1.0) -> None:
    # One line of markers a colour draws many times faster than a scatter of coloured points.
    size = scale * np.clip(220 / np.sqrt(n_rows), 0.8, 6)
    rasterized = n_rows > _MOST_VECTOR_MARKS
    ax.plot(*xy.T, "o", color=colour, markersize=size, markeredgewidth=0, rasterized=rasterized)


def _draw_groups(view: View, groups: np.ndarray, ax: Axes | None, noun: str) -> Axes:
    ax = plane(view, ax, counted(groups.max() + 1, noun))
    colours = _colours(view, groups)[groups]
    for colour in np.unique(colours):  # Noise comes first, and so lies beneath.
        dots(ax, view.xy[colours == colour], PALETTE[colour], len(groups))
    return ax


def _draw_parts(view: View, model: Any, ax: Axes | None) -> Axes:
    return _draw_groups(view, _numbered(model.parts_)[1], ax, "part")


def _draw_clusters(view: View, labels: np.ndarray, ax: Axes | None) -> Axes:
    names, groups = _numbered(labels)
    ax = _draw_groups(view, groups, ax, "cluster")
    entries = list(zip(map(str, names), PALETTE, strict=False)) if len(names) <= N_COLOURS else []
    if groups.min() < 0:
        entries.append(("noise", PALETTE[-1]))
    if entries:
        keys = [Line2D([], [], marker="o", ls="", color=c, label=name) for name, c in entries]
        ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def _draw_graph(view: View, model: Any, ax: Axes | None) -> Axes:
    network = model.graph_
    spots = np.zeros((network.n_vertices, 2))
    spots[model.vertices_] = view.xy
    n_entries = len(network.indices)  # Each edge is stored in both directions.
    entries = np.random.default_rng(0).choice(n_entries, min(n_entries, 2 * _MOST_EDGES), False)
    tails = np.searchsorted(network.indptr, entries, side="right") - 1
    forward = tails < network.indices[entries]
    tails, entries = tails[forward], entries[forward]

    title = f"Graph of {counted(n_entries // 2, 'edge')}"
    ax = plane(view, ax, title + (" (a sample)" if n_entries > 2 * _MOST_EDGES else ""))
    if len(entries):
        weights = network.weights[entries]
        ends = spots[np.column_stack([tails, network.indices[entries]])]
        edges = LineCollection(list(ends), colors=PALETTE[0], linewidths=0.5)
        edges.set_alpha(0.08 + 0.6 * weights / (weights.max() or 1))
        edges.set_rasterized(len(entries) > _MOST_VECTOR_MARKS)
        ax.add_collection(edges)
    dots(ax, spots, INK, len(spots), scale=0.45)
    return ax


def _fold(linkage: np.ndarray, n_leaves: int) -> tuple[list[int], np.ndarray]:
    """The top of a tree: its leaves from left to right, and the leaf above each part."""
    n_parts = len(linkage) + 1
    children, first_shown = linkage[:, :2].astype(int).tolist(), 2 * n_parts - n_leaves
    leaves: list[int] = []
    leaf_of_part, pending = np.zeros(n_parts, dtype=int), [2 * n_parts - 2]
    while pending:
        node = pending.pop()
        if node >= first_shown:
            pending += reversed(children[node - n_parts])
            continue
        below = [node]
        for member in below:
            if member < n_parts:
                leaf_of_part[member] = len(leaves)
            else:
                below.extend(children[member - n_parts])
        leaves.append(node)
    return leaves, leaf_of_part


def _draw_tree(
    view: View | None, model: Any, ax: Axes | None, max_leaves: int | None, to_scale: bool
) -> Axes:
    linkage = np.reshape(model.linkage_, (-1, 4))
    n_parts, (names, groups) = len(linkage) + 1, _numbered(model.labels_)
    n_leaves = min(n_parts, max_leaves or int(np.clip(3 * len(names), 30, 300)))
    leaves, leaf_of_part = _fold(linkage, n_leaves)
    # Rows of each cluster under each leaf; noise lands in the last column.
    table = np.zeros((n_leaves, len(names) + 1), dtype=int)
    np.add.at(table, (leaf_of_part[model.parts_], groups), 1)
    colours, totals = _colours(view, groups), table.sum(axis=0)

    def colour(rows: np.ndarray) -> str:
        # A branch may hold strays of other clusters; it is trunk once it holds most of two.
        return INK if (2 * rows > totals)[:-1].sum() > 1 else PALETTE[colours[rows.argmax()]]

    tips = {leaf: (float(x), 0.0, table[x]) for x, leaf in enumerate(leaves)}
    lines, inks = [], []
    shown = np.arange(n_parts - n_leaves, n_parts - 1)
    levels = linkage[shown, 2] if to_scale else np.arange(1, n_leaves)
    for merge, height in zip(shown.tolist(), levels.tolist(), strict=True):
        left, right = linkage[merge, :2]
        (x0, y0, rows0), (x1, y1, rows1) = tips.pop(int(left)), tips.pop(int(right))
        tips[n_parts + merge] = ((x0 + x1) / 2, height, rows0 + rows1)
        lines += [[(x0, y0), (x0, height)], [(x1, y1), (x1, height)], [(x0, height), (x1, height)]]
        inks += [colour(rows0), colour(rows1), colour(rows0 + rows1)]

    folded = f"Last {counted(n_leaves - 1, 'merge')}" if n_leaves < n_parts else "Merges"
    ax = canvas(ax, f"{folded} of {counted(n_parts, 'part')}")
    ax.add_collection(LineCollection(lines, colors=inks, linewidths=1.4, capstyle="projecting"))
    ax.scatter(range(n_leaves), np.zeros(n_leaves), s=12, c=[colour(r) for r in table], zorder=3)
    sizes = [f"{size:,}" for size in table.sum(axis=1)] if n_leaves <= 40 else []
    ax.set_xticks(range(len(sizes)), sizes, rotation=90, fontsize="x-small")
    ax.set_xlabel("rows in each leaf" if sizes else "leaves")
    ax.set_ylabel("merge height" if to_scale else "merge height (not to scale)")
    if not to_scale:
        from_top = slice(None, None, -1 - n_leaves // 10)
        ax.set_yticks(levels[from_top], [f"{height:.3g}" for height in linkage[shown[from_top], 2]])
    ax.autoscale_view()
    return ax
