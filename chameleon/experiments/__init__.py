"""Runs grids of measurements in parallel, keeps what is done, and stores tidy results."""

from chameleon.experiments.design import Experiment, grid
from chameleon.experiments.runner import FailedCellsWarning, run

__all__ = ["Experiment", "FailedCellsWarning", "grid", "run"]
