"""Forecasts and their intervals."""

import pandas as pd

from paper.report.content import Content


def report(content: Content) -> None:
    errors = content.results("greece")
    errors["MASE"] = errors["mean_error"].abs() / errors["scale"]
    errors["coverage"] = (errors["lower_error"] <= 0) & (errors["upper_error"] >= 0)
    sources = {"Greece": errors, "Taxis": content.results("taxi_week")}
    columns = {
        f"{source}: {score}": rows.groupby("method", sort=False)[score].mean()
        for source, rows in sources.items()
        for score in ("MASE", "coverage")
    }
    shares = {name: ".0%" for name in columns if name.endswith("coverage")}
    content.tabulate("forecasts", pd.DataFrame(columns).rename_axis("Method"), ".2f", shares)
