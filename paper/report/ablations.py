"""The default's ingredients, and its sensitivity to k, to noise and to dense sampling."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from paper.report import statistics, style
from paper.report.content import Content

MODES = {"given": "count given", "auto": "automatic cut", "noise": "with noise"}


def suites(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    is_generated = table["problem"].str.startswith("generated/")
    return {"public": table[~is_generated], "generated": table[is_generated]}


def by_problem(table: pd.DataFrame, columns: str, values: str) -> pd.DataFrame:
    """A row for each problem, and a column for each level in its order of appearance."""
    wide = table.pivot(index="problem", columns=columns, values=values)
    return wide[table[columns].unique()].dropna(how="all").dropna(how="all", axis=1)


def report(content: Content) -> None:
    scores = {
        (suite, mode): by_problem(table, "variant", mode)
        for suite, table in suites(content.results("ingredients")).items()
        for mode in MODES
    }
    means = pd.DataFrame({f"{s.title()}, {MODES[m]}": t.mean() for (s, m), t in scores.items()})
    content.tabulate("ingredients", means.rename_axis("Variant"))
    changes = {
        key: t.drop(columns="default").sub(t["default"], axis=0) for key, t in scores.items()
    }
    content.figures["ingredients"] = partial(_draw_changes, changes)
    content.note(",", generated_problems=len(scores["generated", "given"]))

    sweep = content.results("k_sweep").query("rule != 'auto'").astype({"rule": int})
    background = content.results("background")
    content.figures["sensitivity"] = partial(_draw_sensitivity, sweep, background)
    content.note(",", noise_problems=len(background.groupby(["family", "seed"])))
    _density(content)


def _draw_changes(changes: dict[tuple[str, str], pd.DataFrame], figure: Figure) -> None:
    for ax, mode in zip(style.panels(figure, 2.7, 1, 3, sharey=True), MODES, strict=True):
        style.zero_line(ax)
        for kind, suite in enumerate(("public", "generated")):
            table = statistics.mean_intervals(changes[suite, mode])
            style.intervals(ax, table, 0.3 * kind - 0.15, kind, label=suite)
        ax.set(title=MODES[mode].capitalize(), xlabel="Change in ARI")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)


def _draw_sensitivity(sweep: pd.DataFrame, background: pd.DataFrame, figure: Figure) -> None:
    by_k, *by_noise = style.panels(figure, 2.6, 1, 3)
    curves = {
        f"{suite}, {MODES[mode]}": table.groupby("rule")[mode].mean()
        for suite, table in suites(sweep).items()
        for mode in ("given", "auto")
    }
    style.lines(by_k, pd.DataFrame(curves), xscale="log", xlabel="k", ylabel="Mean ARI")
    by_k.set(title="Neighbours", ylim=(0.4, 1))
    by_k.set_xticks(ticks := [3, 6, 10, 20, 50], ticks)
    by_k.minorticks_off()
    for ax, (mode, table) in zip(by_noise, background.groupby("mode"), strict=True):
        means = table.pivot_table("ari", "share", "method", sort=False)
        style.lines(ax, means, xlabel="Share of background", ylim=(0, 1.02))
        ax.set_title("Background, count given" if mode == "given" else "Background to be labelled")
    for ax in figure.axes:
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.27), fontsize=6.5)


def _density(content: Content) -> None:
    runs = content.results("density")
    whole = runs.assign(one=runs["clusters"] == 1).pivot_table("one", "rows", "kind")
    table = pd.DataFrame(
        {
            "One blob stays one": whole["one_blob"],
            "One uniform shape stays one": whole["one_shape"],
            "ARI on mixed problems": runs.query("kind == 'mixed'").groupby("rows")["ari"].mean(),
        }
    )
    forms = {"Rows": ",", "ARI on mixed problems": ".3f"}
    content.tabulate("density", table.rename_axis("Rows"), ".0%", forms)
