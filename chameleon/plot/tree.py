"""Draws the top of a tree of merges."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from chameleon.answers.counts import close_calls
from chameleon.fit import Fit
from chameleon.merging.linkage import without_ties
from chameleon.plot.colours import group_colours, numbered
from chameleon.plot.style import INK, PALETTE, canvas, counted
from chameleon.plot.view import View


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


def draw_tree(
    view: View | None, fit: Fit, ax: Axes | None, max_leaves: int | None, to_scale: bool
) -> Axes:
    linkage = without_ties(fit.tree.linkage)
    n_parts, (names, groups) = len(linkage) + 1, numbered(fit.of_rows(fit.labels))
    n_leaves = min(n_parts, max_leaves or int(np.clip(3 * len(names), 30, 300)))
    leaves, leaf_of_part = _fold(linkage, n_leaves)
    # Rows of each cluster under each leaf; noise lands in the last column.
    table = np.zeros((n_leaves, len(names) + 1), dtype=int)
    np.add.at(table, (leaf_of_part[fit.tree.parts[fit.vertices.of_row]], groups), 1)
    colours, totals = group_colours(view, groups), table.sum(axis=0)

    def colour(rows: np.ndarray) -> str:
        # A branch may hold strays of other clusters; it is trunk once it holds most of two.
        return INK if (2 * rows > totals)[:-1].sum() > 1 else PALETTE[colours[rows.argmax()]]

    tips = {leaf: (float(x), 0.0, table[x]) for x, leaf in enumerate(leaves)}
    lines, inks, rings, is_close = [], [], [], close_calls(fit)
    shown = np.arange(n_parts - n_leaves, n_parts - 1)
    levels = linkage[shown, 2] if to_scale else np.arange(1, n_leaves)
    for merge, height in zip(shown.tolist(), levels.tolist(), strict=True):
        left, right = linkage[merge, :2]
        (x0, y0, rows0), (x1, y1, rows1) = tips.pop(int(left)), tips.pop(int(right))
        tips[n_parts + merge] = ((x0 + x1) / 2, height, rows0 + rows1)
        lines += [[(x0, y0), (x0, height)], [(x1, y1), (x1, height)], [(x0, height), (x1, height)]]
        inks += [colour(rows0), colour(rows1), colour(rows0 + rows1)]
        rings += [((x0 + x1) / 2, height)] * int(is_close[merge])

    folded = f"Last {counted(n_leaves - 1, 'merge')}" if n_leaves < n_parts else "Merges"
    ax = canvas(ax, f"{folded} of {counted(n_parts, 'part')}")
    ax.add_collection(LineCollection(lines, colors=inks, linewidths=1.4, capstyle="projecting"))
    ax.scatter(range(n_leaves), np.zeros(n_leaves), s=12, c=[colour(r) for r in table], zorder=3)
    if rings:
        ax.plot(*np.transpose(rings), "o", color=INK, markerfacecolor="white", label="close call")
        ax.legend(frameon=False)
    sizes = [f"{size:,}" for size in table.sum(axis=1)] if n_leaves <= 40 else []
    ax.set_xticks(range(len(sizes)), sizes, rotation=90, fontsize="x-small")
    ax.set_xlabel("rows in each leaf" if sizes else "leaves")
    ax.set_ylabel("merge height" if to_scale else "merge height (not to scale)")
    if not to_scale:
        from_top = slice(None, None, -1 - n_leaves // 10)
        ax.set_yticks(levels[from_top], [f"{height:.3g}" for height in linkage[shown[from_top], 2]])
    ax.autoscale_view()
    return ax
