"""Compares clustering methods, and runs any grid of measurements in parallel, resumably."""

from chameleon.experiments.comparing import compare
from chameleon.experiments.comparison import Comparison
from chameleon.experiments.design import Experiment, Named, grid
from chameleon.experiments.runner import FailedCellsWarning, run

__all__ = ["Comparison", "Experiment", "FailedCellsWarning", "Named", "compare", "grid", "run"]
