"""All that the default was fitted to or set at, as one object."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from chameleon.fitted.network import Layers, Network
from chameleon.graph.neighbor_count.quality import QualityModel
from chameleon.runtime.archive import Format

SHIPPED = Path(__file__).parent / "fitted" / "recipe.npz"


class RecipeFileError(ValueError):
    """A saved recipe cannot be read."""


_FILE = Format("chameleon recipe", 1, RecipeFileError, compressed=False)


@dataclass(frozen=True)
class Constants:
    """What is set by hand, and that the networks were then fitted under.

    Parameters
    ----------
    part_scale, part_power : float
        Groups grow until they hold ``part_scale * n ** part_power`` of the n vertices.
    size_weight : float
        The merge score's odds are multiplied by the smaller side's share to this power.
    fewest_rows : int
        A group of fewer is a speck: no cluster, unless a gap parts it from the rest.
    least_share : float
        Of the mean cluster. A lighter speck is no cluster even beyond a gap, if a count is given.
    sketch_size : int
        About how many groups of rows the survey looks at.
    temperature : float
        A proposal that the judge rates lower by this much ARI has 1/e of the votes.
    place_weight : float
        How much a border row's place counts beside its neighbours.
    level_step : float
        The log of the factor between the counts at which other levels are sought.
    level_slack : float
        How much lower than the best a level's ARI may be rated, for it to be shown.
    """

    part_scale: float = 0.055
    part_power: float = 0.6
    size_weight: float = 0.35
    fewest_rows: int = 5
    least_share: float = 0.1
    sketch_size: int = 600
    temperature: float = 0.05
    place_weight: float = 0.2
    level_step: float = 0.6
    level_slack: float = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class Recipe:
    """The networks, the model for k and the constants that `Chameleon` runs with.

    `chameleon.training.fit_recipe` makes one, and ``Chameleon(recipe=...)`` takes it.

    Parameters
    ----------
    networks : dict of Network
        "merging", "boundaries", "mixture", "doubt", "judge" and "noise".
    neighbors : QualityModel
        What ``n_neighbors="auto"`` asks.
    origin : dict
        The seed, the problems, each labelled set's checksum and the commit that made it.

    Examples
    --------
    >>> Recipe.shipped().constants.fewest_rows
    5
    """

    networks: dict[str, Network]
    neighbors: QualityModel
    constants: Constants = Constants()
    origin: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    @cache
    def shipped() -> "Recipe":
        """The default, as `make defaults` wrote it."""
        return Recipe.load(SHIPPED)

    @cached_property
    def digest(self) -> str:
        """Twelve hexadecimal digits that change with anything that can change a result."""
        digest = sha256(json.dumps([asdict(self.neighbors), asdict(self.constants)]).encode())
        for _, network in sorted(self.networks.items()):
            for layer in network.layers:
                digest.update(layer.tobytes())
        return digest.hexdigest()[:12]

    def save(self, path: str | Path) -> None:
        """Write plain arrays and JSON, with no pickle."""
        header = {
            "features": {name: network.names for name, network in self.networks.items()},
            "neighbors": asdict(self.neighbors),
            "constants": asdict(self.constants),
            "origin": self.origin,
        }
        layers = {name: network.layers._asdict() for name, network in self.networks.items()}
        _FILE.write(path, header, layers)

    @staticmethod
    def load(path: str | Path) -> "Recipe":
        """Read what `save` wrote, or raise `RecipeFileError`."""
        with _FILE.reading(path) as (header, layers):
            networks = {
                name: Network(features, Layers(**layers[name]))
                for name, features in header["features"].items()
            }
            neighbors = QualityModel(**header["neighbors"])
            return Recipe(networks, neighbors, Constants(**header["constants"]), header["origin"])

    def __repr__(self) -> str:
        return f"<Recipe {self.digest}>"

    def __deepcopy__(self, memo: object) -> "Recipe":
        return self  # it never changes, and estimators are cloned often


@dataclass(frozen=True)
class FollowsRecipe:
    """A stage that reads a recipe: its own, else the estimator's, else the shipped one."""

    recipe: Recipe | None = field(default=None, kw_only=True, repr=False)

    @property
    def followed(self) -> Recipe:
        return self.recipe or Recipe.shipped()


def following(stage: Any, recipe: Recipe | None) -> Any:
    """The stage, handed this recipe if it reads one and has none of its own."""
    if recipe and isinstance(stage, FollowsRecipe) and stage.recipe is None:
        return replace(stage, recipe=recipe)
    return stage
