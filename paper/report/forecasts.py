"""Forecasts and their intervals."""

import pandas as pd

from paper.report.content import Content

_COLUMNS = {
    "MASE": "MASE",
    "own_coverage": "Own coverage",
    "coverage": "Calibrated coverage",
    "own_width": "Own width",
    "width": "Calibrated width",
}


def report(content: Content) -> None:
    countries = content.results("intervals")
    counts = countries.groupby("data")["country"].transform("nunique")
    countries["data"] = counts.map(str) + " " + countries["data"]
    taxis = content.results("taxi_week").assign(data="Taxis")
    means = pd.concat([countries, taxis]).groupby(["data", "method"], sort=False)[list(_COLUMNS)]
    table = means.mean().rename(columns=_COLUMNS).rename_axis(["Series", "Method"])
    content.tabulate("forecasts", table, ".2f", {n: ".0%" for n in table if "coverage" in n})
