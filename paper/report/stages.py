"""The effect of each stage, by least squares over the grid; and single bisections."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from statsmodels.formula.api import ols

from paper.report import style
from paper.report.content import Content, rounded

STAGES = ("graph", "distance", "coarsening", "partitioning", "refinement", "merging")
OUTCOMES = {"ari": "ARI", "cut": "Share of the weight cut", "log_time": "log₂ time"}


def report(content: Content) -> None:
    cells = content.results("stage_grid")
    cells = cells.assign(
        log_time=np.log2(cells["ms"]), block=cells["family"] + cells["seed"].map(str)
    )
    effects = {outcome: level_effects(cells, outcome) for outcome in OUTCOMES}
    content.figures["stage_effects"] = partial(_draw_effects, effects)
    shares = pd.DataFrame({OUTCOMES[each]: variance_shares(cells, each) for each in OUTCOMES})
    content.tabulate("stage_shares", shares.rename_axis("Source"), ".1%")
    content.note(",", grid_cells=len(cells), grid_problems=cells["block"].nunique())
    content.note("+.3f", **{f"effect_{'_'.join(k)}": v for k, v in effects["ari"]["mean"].items()})
    _bisections(content)


def level_effects(cells: pd.DataFrame, outcome: str) -> pd.DataFrame:
    """Each level against the mean of its stage's levels, with robust 95% intervals."""
    terms = " + ".join(f"C({name}, Sum)" for name in (*STAGES, "block"))
    fit, effects = ols(f"{outcome} ~ {terms}", cells).fit(cov_type="HC1"), {}
    for stage in STAGES:
        columns = np.eye(len(fit.params))[fit.params.index.str.startswith(f"C({stage},")]
        # Under sum coding the last level in order is minus the sum of the others.
        test = fit.t_test(np.vstack([columns, -columns.sum(axis=0)]))
        values = np.column_stack([test.effect, test.conf_int()])
        table = pd.DataFrame(values, sorted(set(cells[stage])), ["mean", "low", "high"])
        effects[stage] = table.loc[cells[stage].unique()]
    return pd.concat(effects)


def variance_shares(cells: pd.DataFrame, outcome: str) -> pd.Series:
    """The share of the variance within problems that each term adds, in order."""

    def left_by(terms: list[str]) -> float:
        return ols(f"{outcome} ~ " + " + ".join(["block", *terms]), cells).fit().ssr

    pairs = [f"{a}:{b}" for a, b in combinations(STAGES, 2)]
    left = [left_by(list(STAGES[:count])) for count in range(len(STAGES) + 1)]
    left += [left_by([*STAGES, *pairs]), 0]
    return pd.Series(-np.diff(left) / left[0], [*STAGES, "pairs of stages", "unexplained"])


def _draw_effects(effects: dict[str, pd.DataFrame], figure: Figure) -> None:
    heights = [len(effects["ari"].loc[stage]) for stage in STAGES]
    axes = style.panels(
        figure, 4.3, len(STAGES), 3, sharex="col", sharey="row", height_ratios=heights
    )
    for stage, row in zip(STAGES, axes, strict=True):
        for ax, (outcome, title) in zip(row, OUTCOMES.items(), strict=True):
            style.zero_line(ax)
            style.intervals(ax, effects[outcome].loc[stage])
            ax.set_xlabel(f"{title}: effect" if stage == STAGES[-1] else "")
        row[0].set_ylabel(stage, rotation=0, ha="right", va="center", fontweight="bold")
    figure.align_ylabels()


def _bisections(content: Content) -> None:
    runs = content.results("bisection").set_index(["vertices", "smallest_side", "shape", "method"])
    ratios = runs.xs("Chameleon", level="method") / runs.xs("METIS", level="method")
    spans = (
        ratios[["cut", "seconds"]]
        .groupby(level=[0, 1])
        .agg(lambda r: f"{r.min():.2f} to {r.max():.2f}")
    )
    spans = spans.set_axis(["Cut / METIS's", "Time / METIS's"], axis=1)
    spans = spans.rename_axis(["Vertices", "Smallest side"])
    content.tabulate("bisection", spans, ",", {"Smallest side": ".1%"})
    refiners = content.results("refiners").set_index("method").rename_axis("Refiner")
    table = pd.DataFrame({"Cut": refiners["cut"], "Milliseconds": 1000 * refiners["seconds"]})
    content.tabulate("refiners", table, rounded)
