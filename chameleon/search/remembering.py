"""Lets the rule for k and the graph builder share one search."""

from typing import Any, cast

from chameleon.search.index import Index, Neighbors


def remembering(index: Index) -> Index:
    """The index, answering from its last lists where they are long enough."""
    return cast(Index, _Remembering(index))


class _Remembering:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._lists: Neighbors | None = None

    def neighbors(self, k: int) -> Neighbors:
        if self._lists is not None and k <= self._lists.indices.shape[1]:
            return Neighbors(*(each[:, :k].copy() for each in self._lists))
        self._lists = self._index.neighbors(k)
        return self._lists

    def __getattr__(self, name: str) -> Any:
        return getattr(self._index, name)
