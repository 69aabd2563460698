"""What river's pipelines and tools expect of a clusterer, beyond learning single rows."""

import copy
import sys
from collections.abc import Mapping
from typing import Any, Self

from sklearn.base import BaseEstimator, clone


class RiverInterface(BaseEstimator):
    _supervised = False  # tells river's pipelines not to pass a target

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # river's pipelines take only its own estimators, and importing it here would be slow.
        if river_base := sys.modules.get("river.base"):
            river_base.Clusterer.register(cls)
        return super().__new__(cls)

    def clone(
        self, new_params: Mapping[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """Return a copy, as river's pipelines ask for.

        Parameters
        ----------
        new_params : dict, optional
            Parameters to set on the copy.
        include_attributes : bool
            Whether the copy keeps what was learned.

        Returns
        -------
        StreamClusterer
        """
        twin = copy.deepcopy(self) if include_attributes else clone(self)
        return twin.set_params(**new_params or {})

    def mutate(self, new_attrs: Mapping[str, Any]) -> None:
        """Change the macro step, or its parameters.

        Parameters
        ----------
        new_attrs : dict
            Such as ``{"macro": {"n_clusters": 3}}``. The other parameters can change only until the
            first row.
        """
        for name, value in new_attrs.items():
            if name != "macro" and name in self.get_params() and self.__sklearn_is_fitted__():
                raise ValueError(f"{name} is not mutable in mid-stream; only macro is")
            if name == "macro" and isinstance(value, Mapping):
                self.set_params(**{f"macro__{key}": each for key, each in value.items()})
            else:
                self.set_params(**{name: value})
