"""Forecasts of unemployment (Eurostat)."""

import pandas as pd

from chameleon.experiments import Experiment
from paper.experiments.series import _on_rates, unemployment
from streaming.forecast import forecast


def greece(quick: bool) -> Experiment:
    return _on_rates(forecast_errors, quick, country="Greece", folds=1 if quick else 5)


def forecast_errors(data: str, country: str, folds: int) -> pd.DataFrame:
    """Held-out years, a row for each method and month. The rates themselves are not stored."""
    rows = forecast(unemployment(data).loc[country], folds=folds).held_out
    errors = rows[["mean", "lower", "upper"]].sub(rows["observed"], axis=0).add_suffix("_error")
    return rows[["method", "fold", "time", "scale"]].join(errors)


EXPERIMENTS = (greece,)
