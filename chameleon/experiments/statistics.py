"""Intervals and tests. The unit of sampling is always a data set or a stream."""

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05


def mean_intervals(scores: pd.DataFrame) -> pd.DataFrame:
    """Each column's `mean`, with the `low` and `high` ends of a seeded bootstrap interval."""

    def interval(column: pd.Series) -> list[float]:
        values = column.dropna().to_numpy()
        draws = np.random.default_rng(0).choice(values, (10_000, len(values))).mean(axis=1)
        return [values.mean(), *np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2])]

    rows = {name: interval(scores[name]) for name in scores if scores[name].notna().any()}
    return pd.DataFrame(rows, ["mean", "low", "high"]).T


def paired_p_values(differences: pd.DataFrame) -> pd.Series:
    """Wilcoxon's two-sided signed-rank test of each column, with Holm's correction over them."""
    from statsmodels.stats.multitest import multipletests  # slow to import

    columns = (differences[name].dropna().round(4) for name in differences)
    raw = [stats.wilcoxon(each[each != 0]).pvalue if each.any() else 1.0 for each in columns]
    return pd.Series(multipletests(raw, method="holm")[1], differences.columns)


def mean_ranks(scores: pd.DataFrame) -> pd.Series:
    """Over the rows, from 1 for the highest score; the best comes first."""
    return scores.round(3).rank(axis=1, ascending=False).mean().sort_values(kind="stable")


def critical_difference(n_methods: int, n_sets: int) -> float:
    """Nemenyi's: mean ranks that are farther apart than this differ at the level `ALPHA`."""
    reach = stats.studentized_range.ppf(1 - ALPHA, n_methods, np.inf)
    return float(reach * np.sqrt(n_methods * (n_methods + 1) / (12 * n_sets)))


def tied_groups(ranks: pd.Series, difference: float) -> list[tuple[float, float]]:
    """The ends of each longest run of sorted ranks that lie within `difference`."""
    ends: dict[float, float] = {}
    for low in ranks:
        ends.setdefault(ranks[ranks <= low + difference].max(), low)
    return [(low, high) for high, low in ends.items() if low < high]


def p_text(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"
