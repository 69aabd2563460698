"""Turns the `n_neighbors` parameter into a number."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from chameleon.graph.neighbor_count.connecting import ConnectingModel
from chameleon.runtime.parameters import check_count
from chameleon.search.index import Index
from chameleon.stages import MaybeMutual

if TYPE_CHECKING:
    from chameleon.recipe import Recipe

_FOR_SERIES = 10  # the regression knows only points


@runtime_checkable
class NeighborModel(Protocol):
    def choose_neighbors(self, index: Index, mutual: bool) -> int:
        """Return k for an index of at least three vertices, and a union or a mutual graph."""


RULES: dict[str, Callable[[Index, bool], int]] = {
    "connected": lambda index, mutual: ConnectingModel.shipped().choose_neighbors(index, mutual),
    "log": lambda index, mutual: 2 * math.ceil(math.log(index.n_vertices)),
    "sqrt": lambda index, mutual: math.ceil(math.sqrt(index.n_vertices)),
}


def check_neighbors(choice: Any) -> None:
    """Accept a positive integer, "auto", a name in `RULES`, or a model."""
    if isinstance(choice, str | type) or not isinstance(choice, NeighborModel):
        check_count("n_neighbors", choice, "auto", *RULES)


def choose_neighbors(
    choice: Any,
    index: Index,
    builder: object = None,
    metric: Any = None,
    recipe: "Recipe | None" = None,
) -> int:
    """The k that `choice` stands for on this data, at most one less than the vertices."""
    check_neighbors(choice)
    most = index.n_vertices - 1
    if most <= 1:
        return most
    if choice == "auto":
        from chameleon.recipe import Recipe  # which imports this package

        choice = _FOR_SERIES if metric == "dtw" else (recipe or Recipe.shipped()).neighbors
    if not isinstance(choice, Integral):
        rule = RULES[choice] if isinstance(choice, str) else choice.choose_neighbors
        choice = rule(index, isinstance(builder, MaybeMutual) and builder.mutual)
        check_count("the model's n_neighbors", choice)
    return min(int(choice), most)
