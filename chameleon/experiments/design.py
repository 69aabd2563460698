"""What an experiment declares."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Experiment:
    """A measurement, and the settings to take it at.

    Parameters
    ----------
    measure : callable
        Takes one cell's settings as keywords. Returns a dict of figures, several, or a DataFrame.
    cells : sequence of dict
        The settings of each cell, seeds included; see `grid`.
    inputs : sequence of path
        The files and folders that `measure` reads. A change in them discards kept results.
    timed : bool
        Whether cells run one at a time with all cores, rather than side by side on one thread each.

    Examples
    --------
    >>> squares = Experiment(lambda x: {"square": x * x}, grid(x=range(3)))
    >>> squares.measure(**squares.cells[-1])
    {'square': 4}
    """

    measure: Callable[..., Any]
    cells: Sequence[Mapping[str, Any]]
    inputs: Sequence[str | Path] = ()
    timed: bool = False


@dataclass(frozen=True)
class Named:
    """A setting that the measure gets as `value`, and that the results show as `name`.

    A cell then depends on its own variant alone, and is kept when another is added.

    Examples
    --------
    >>> variants = {"default": {}, "Ward": {"merging": "ward"}}
    >>> cells = grid(options=[Named(*each) for each in variants.items()], seed=range(3))
    >>> str(cells[-1]["options"])
    'Ward'
    """

    name: str
    value: Any

    def __str__(self) -> str:
        return self.name


def grid(**levels: Any) -> list[dict[str, Any]]:
    """Every combination of the levels, the last varying fastest. A string or scalar is one level.

    Examples
    --------
    >>> grid(graph="union", seed=range(2))
    [{'graph': 'union', 'seed': 0}, {'graph': 'union', 'seed': 1}]
    """
    choices = [
        values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        for values in levels.values()
    ]
    return [dict(zip(levels, values, strict=True)) for values in product(*choices)]
