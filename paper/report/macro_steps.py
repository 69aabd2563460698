"""The macro steps on streams, each at the setting that did best on a stream's early windows."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from paper.report import statistics, style
from paper.report.content import Content

OURS = "Chameleon"
KNOWLEDGE = {True: "given", False: "hidden"}


def tuned(trials: pd.DataFrame, method: list[str]) -> pd.DataFrame:
    """One row for each stream and method: the trial with the best ARI on the tuning windows."""
    keys = ["stream", "count_given", *method]
    return trials.loc[trials.groupby(keys, sort=False)["tuning_ari"].idxmax()]


def report(content: Content) -> None:
    trials = content.results("macro_steps")
    ours, river = (
        tuned(trials, ["summary", "macro"]),
        tuned(content.results("river_peers"), ["method"]),
    )
    river = river.assign(summary=river["method"], macro="its own")
    rows, keys = pd.concat([ours, river]), ["count_given", "summary", "macro"]
    table = rows.pivot_table("ari", keys, "kind", sort=False).rename(columns=str.capitalize)
    overall = rows.groupby(keys)[["ari", "ami"]].mean()
    table["All"], table["AMI"] = overall["ari"], overall["ami"]
    table["Untuned"] = trials.query("trial == 0").groupby(keys)["ari"].mean()
    table = table.sort_index(level=0, ascending=False, kind="stable", sort_remaining=False)
    table = table.rename(index=KNOWLEDGE, level=0).rename_axis(["Count", "Summary", "Macro step"])
    content.tabulate("macro_steps", table, ".2f")
    content.note(",", streams=ours["stream"].nunique(), trials=trials["trial"].nunique())
    for count in KNOWLEDGE.values():
        content.note(
            ".2f", **{f"river_{count}": table.loc[count].xs("its own", level=1)["All"].max()}
        )
    _leads(content, ours)
    _shards(content)


def _leads(content: Content, ours: pd.DataFrame) -> None:
    """A stream is one observation: its scores are averaged over the summaries first."""
    scores = ours.pivot_table("ari", ["kind", "stream"], ["count_given", "macro"], sort=False)
    leads = pd.DataFrame(
        {
            (count, rival): scores[given, OURS] - scores[given, rival]
            for given, count in KNOWLEDGE.items()
            for rival in scores[given].columns.drop(OURS)
        }
    )
    table = pd.DataFrame(
        {
            "Lead in ARI": statistics.interval_text(statistics.mean_intervals(leads), "+.3f"),
            "Streams won": (leads.round(2) > 0).sum(),
            "Lost": (leads.round(2) < 0).sum(),
            "p": statistics.paired_p_values(leads),
        }
    )
    content.tabulate(
        "macro_leads", table.rename_axis(["Count", "Against"]), ",", {"p": statistics.p_text}
    )
    for (given, macro), mean in scores.mean().items():
        content.note(".2f", **{f"macro_{KNOWLEDGE[given]}_{macro}": mean})
    for kind, rows in leads.groupby(level="kind"):
        content.note(
            "+.2f", **{f"lead_{kind}_{'_'.join(key)}": v for key, v in rows.mean().items()}
        )
    content.figures["macro_steps"] = partial(_draw_streams, scores)


def _draw_streams(scores: pd.DataFrame, figure: Figure) -> None:
    kinds = scores.groupby(level="kind", sort=False)
    heights = kinds.size().tolist()
    axes = style.panels(
        figure, 3.6, len(heights), 2, sharex=True, sharey="row", height_ratios=heights
    )
    for row, (kind, rows) in zip(axes, kinds, strict=True):
        for ax, given in zip(row, KNOWLEDGE, strict=True):
            for number, (macro, means) in enumerate(rows[given].items()):
                points = pd.DataFrame({"mean": means, "low": means, "high": means})
                style.intervals(ax, points, 0.2 * number - 0.2, number, label=macro)
            ax.grid(axis="y", linewidth=0.3)
        row[0].set_ylabel(kind, fontweight="bold")
    for column, count in zip(axes.T, KNOWLEDGE.values(), strict=True):
        column[0].set_title(f"Count {count}")
        column[-1].set_xlabel("Test ARI, mean of the summaries")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.align_ylabels()


def _shards(content: Content) -> None:
    runs = content.results("shards")
    scores = runs.pivot_table("ari", ["summary", "scenario", "seed"], "shards", sort=False)
    change = scores.iloc[:, -1] - scores.iloc[:, 0]
    table = scores.groupby(level="summary", sort=False).mean()
    table.columns = ["One summary", f"{table.columns[-1]} shards, merged"]
    table["Worst change"] = change.groupby(level="summary").min()
    content.tabulate("shards", table.rename_axis("Summary"))
    content.note(",", shards=runs["shards"].max(), shard_streams=len(change))
    content.note("+.3f", shard_change=change.mean(), shard_worst=change.min())
