"""Keeps a model's coefficients in a JSON file."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Stored:
    """A model whose fields are numbers, or lists of them."""

    def save(self, path: str | Path) -> None:
        """Write the model as JSON.

        Parameters
        ----------
        path : str or Path
            The file to write.
        """
        Path(path).write_text(json.dumps(asdict(self), indent=1) + "\n", "ascii")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model that `save` wrote.

        Parameters
        ----------
        path : str or Path
            The file to read.

        Returns
        -------
        QualityModel or ConnectingModel
        """
        return cls(**json.loads(Path(path).read_text("ascii")))

    @classmethod
    @cache
    def shipped(cls) -> Self:
        """The model that comes with the package."""
        return cls.load(cls.shipped_path())

    @classmethod
    def shipped_path(cls) -> Path:
        """The file of the model that comes with the package."""
        name = f"neighbors_{cls.__name__.removesuffix('Model').lower()}.json"
        return Path(str(files("chameleon") / "fitted" / name))
