"""What river's pipelines and tools expect of a clusterer, beyond learning single rows."""

import copy
import sys
from collections.abc import Mapping
from typing import Self

from sklearn.base import BaseEstimator, clone


class RiverInterface(BaseEstimator):
    _supervised = False  # tells river's pipelines not to pass a target

    def __new__(cls, *args: object, **kwargs: object) -> Self:
        # river's pipelines take only its own estimators, and importing it here would be slow.
        if river_base := sys.modules.get("river.base"):
            river_base.Clusterer.register(cls)
        return super().__new__(cls)

    def clone(
        self, new_params: Mapping[str, object] | None = None, include_attributes: bool = False
    ) -> Self:
        """Return a copy, as river's pipelines ask; `include_attributes` keeps what was learned."""
        twin = copy.deepcopy(self) if include_attributes else clone(self)
        return twin.set_params(**new_params or {})

    def mutate(self, new_attrs: Mapping[str, object]) -> None:
        """Change the macro step or its parameters, as in ``{"macro": {"n_clusters": 3}}``.

        The other parameters can change only until the first row.
        """
        for name, value in new_attrs.items():
            if name != "macro" and name in self.get_params() and self.__sklearn_is_fitted__():
                raise ValueError(f"{name} is not mutable in mid-stream; only macro is")
            if name == "macro" and isinstance(value, Mapping):
                self.set_params(**{f"macro__{key}": each for key, each in value.items()})
            else:
                self.set_params(**{name: value})
