"""The package's intervals and tests, and how the paper prints them."""

from functools import partial

import pandas as pd

from chameleon.experiments.statistics import mean_intervals, p_text, paired_p_values
from paper.report.content import text

__all__ = ["interval_text", "mean_intervals", "p_text", "paired_p_values"]


def interval_text(table: pd.DataFrame, form: str = ".3f") -> pd.Series:
    mean, low, high = (table[name].map(partial(text, form=form)) for name in table)
    return mean + " [" + low + ", " + high + "]"
