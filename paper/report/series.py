"""Clustering of time series."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram

from paper.report import statistics, style
from paper.report.content import Content

OURS = "Chameleon"


def report(content: Content) -> None:
    sets = content.results("ucr").set_index("name")
    table = statistics.interval_text(statistics.mean_intervals(sets)).to_frame("Mean ARI")
    table["p"] = statistics.paired_p_values(sets.drop(columns=OURS).rsub(sets[OURS], axis=0))
    content.tabulate("ucr", table.rename_axis("Method"), statistics.p_text)
    content.note(".3f", **{f"ucr_{name}": mean for name, mean in sets.mean().items()})
    widths = content.results("countries").pivot_table(
        "silhouette", "distance", "method", sort=False
    )
    content.tabulate("countries", widths.rename_axis("Distance"), ".2f")
    tree = content.results("country_tree")
    content.note(",", ucr_sets=len(sets), countries=len(tree))
    content.figures["series"] = partial(_draw, tree)

    search = content.results("dtw_search")
    names = {"series": "Series", "steps": "Steps"}
    names |= {"pruned_seconds": "Pruned search, s", "full_seconds": "Full matrix, s"}
    table = search[list(names)].rename(columns=names)
    table["Same neighbours"] = search["equal"].map({True: "yes", False: "no"})
    content.tabulate("dtw_search", table, ".1f", {"Series": ",", "Steps": ","})


def _draw(tree: pd.DataFrame, figure: Figure) -> None:
    left = style.panels(figure, 2.7)
    merges = tree[["left", "right", "height", "size"]].dropna().to_numpy(float)
    names = (tree["country"] + " " + (tree["cluster"] + 1).map(str)).tolist()
    drawn = dendrogram(merges, ax=left, labels=names, link_color_func=lambda _: style.INK)
    left.tick_params(axis="x", labelsize=6, rotation=90)
    for label, leaf in zip(left.get_xticklabels(), drawn["leaves"], strict=True):
        label.set_color(style.PALETTE[tree["cluster"][leaf]])
    left.collections[0].set_linewidth(0.7)
    left.set(title="Unemployment under DTW", ylabel="Average linkage")
