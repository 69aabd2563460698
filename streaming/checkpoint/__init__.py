"""Checkpoints: a zip of plain arrays and a JSON header. Nothing in one is ever run."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from chameleon.runtime.arrays import Floats
from chameleon.runtime.files import written_whole

Header = dict[str, Any]
Sections = dict[str, dict[str, Floats]]

FORMAT, VERSION = "chameleon-stream checkpoint", 2
# What zipfile, zlib, NumPy and json raise on bytes that are not what they should be.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    TypeError,
    RuntimeError,
    OSError,
)


class CheckpointError(ValueError):
    """A checkpoint cannot be read."""


def write(path: str | Path, header: Header, sections: Sections) -> None:
    arrays = {f"{key}.{name}": a for key, part in sections.items() for name, a in part.items()}
    header = {"format": FORMAT, "version": VERSION, **header, "arrays": list(arrays)}
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with written_whole(path) as file:
        np.savez_compressed(file, allow_pickle=False, header=text, **arrays)


def fill(targets: dict[str, Floats], saved: dict[str, Floats]) -> None:
    """Copy saved arrays into those of a fresh model, which they must match."""
    for name, target in targets.items():
        if saved[name].shape != target.shape:
            raise ValueError(f"{name} has shape {saved[name].shape}, not {target.shape}")
        np.copyto(target, saved[name], casting="equiv")


@contextmanager
def reading(path: str | Path) -> Iterator[tuple[Header, Sections]]:
    """What `write` was given. Within the block, a missing or misshapen entry counts as damage."""
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as checked:
                if broken := checked.testzip():
                    raise ValueError(f"{broken} fails its checksum")
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes())
                if header["format"] != FORMAT:
                    raise ValueError("it is another kind of file")
                if header["version"] > VERSION:
                    raise CheckpointError(
                        f"{path} has format version {header['version']}; "
                        f"this release reads up to {VERSION}"
                    )
                sections: Sections = {}
                for full_name in header["arrays"]:
                    key, _, name = full_name.partition(".")
                    sections.setdefault(key, {})[name] = archive[full_name]
            yield header, sections
        except CheckpointError:
            raise
        except _DAMAGE as error:
            raise CheckpointError(f"{path} is damaged, or is not a checkpoint: {error}") from error
