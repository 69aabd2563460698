"""The picture of a forecast."""

import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure

from streaming.forecast.comparison import Forecast

_COLOURS = ("#999999", "#0072B2", "#D55E00")


def forecast_figure(result: Forecast, title: str = "") -> Figure:
    """The forecasts with their intervals, dashed where held out, above the series' components."""
    figure, (top, *panels) = pyplot.subplots(
        4, figsize=(10, 9), height_ratios=(3, 1.4, 1, 1), layout="constrained"
    )
    components, held_out = result.components, result.held_out
    recent = components["observed"].iloc[-2 * held_out["time"].nunique() :]
    top.plot(_plottable(recent.index), recent, color="black", label="observed")
    by_method = result.forecasts.groupby("method", sort=False)
    for (method, rows), colour in zip(by_method, _COLOURS, strict=True):
        times = _plottable(rows["time"])
        label = f"{method} (MASE {result.scores['MASE'][method]:.2f})"
        top.plot(times, rows["mean"], color=colour, label=label)
        top.fill_between(times, rows["lower"], rows["upper"], color=colour, alpha=0.15, linewidth=0)
        for _, fold in held_out[held_out["method"] == method].groupby("fold"):
            top.plot(_plottable(fold["time"]), fold["mean"], "--", color=colour, linewidth=1)
    top.legend()
    top.set_title(title, parse_math=False)
    times = _plottable(components.index)
    panels[0].plot(times, components["observed"], color="#BBBBBB", linewidth=0.8)
    for ax, name in zip(panels, ("trend", "season", "residual"), strict=True):
        ax.plot(times, components[name], color="black", linewidth=0.8)
        ax.set_ylabel(name)
    return figure


def _plottable(times: pd.Series | pd.Index) -> pd.Index:
    times = pd.Index(times)
    return times.to_timestamp() if isinstance(times, pd.PeriodIndex) else times
