"""Keeps a model's coefficients in a JSON file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Stored:
    """A model whose fields are numbers, or lists of them."""

    def save(self, path: str | Path) -> None:
        """Write the model as JSON."""
        Path(path).write_text(json.dumps(asdict(self), indent=1) + "\n", "ascii")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model that `save` wrote."""
        return cls(**json.loads(Path(path).read_text("ascii")))
