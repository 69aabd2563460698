"""Streams of real data: clusters and outlier scores."""

import pandas as pd

from paper.report.content import Content
from paper.report.real import MODES


def report(content: Content) -> None:
    results = content.results("real_streams")
    table = results.pivot_table("ari", "method", "mode")[list(MODES)].rename(columns=MODES)
    title = f"Mean ARI, {results['problem'].nunique()} streams"
    content.tabulate("real_streams", table.rename_axis(title, columns=None), ".3f")

    results = content.results("stream_outliers").set_index(["method", "problem"])
    is_kdd, rows = results.index.get_level_values("problem") == "KDD Cup", {}
    for title, runs in ("KDD Cup", results[is_kdd]), ("{} real sets", results[~is_kdd]):
        ours, theirs = runs.loc["DenStream"], runs.loc["HalfSpaceTrees"]
        rows[title.format(len(ours))] = {
            "ROC AUC": ours["auc"].mean(),
            "HalfSpaceTrees": theirs["auc"].mean(),
            "Times faster, scoring": (theirs["scoring"] / ours["scoring"]).median(),
            "With learning": (theirs["in_all"] / ours["in_all"]).median(),
        }
    ratios = dict.fromkeys(("Times faster, scoring", "With learning"), ".1f")
    content.tabulate("stream_outliers", pd.DataFrame(rows).T.rename_axis("Stream"), ".3f", ratios)
