"""Files that are kept: a zip of plain arrays and a JSON header. Nothing in one is ever run."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from chameleon.runtime.files import written_whole

Header = dict[str, Any]
Sections = dict[str, dict[str, Any]]  # of arrays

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


@dataclass(frozen=True)
class Format:
    name: str  # its last word is what messages call such a file
    version: int
    error: type[ValueError]
    compressed: bool

    def write(self, path: str | Path, header: Header, sections: Sections) -> None:
        arrays = {f"{key}.{name}": a for key, part in sections.items() for name, a in part.items()}
        header = {"format": self.name, "version": self.version, **header, "arrays": list(arrays)}
        text = np.frombuffer(json.dumps(header).encode(), np.uint8)
        save = np.savez_compressed if self.compressed else np.savez
        with written_whole(path) as file:
            save(file, allow_pickle=False, header=text, **arrays)

    @contextmanager
    def reading(self, path: str | Path) -> Iterator[tuple[Header, Sections]]:
        """What `write` was given. Within the block, a missing or misshapen entry is damage."""
        with Path(path).open("rb") as file:
            try:
                with zipfile.ZipFile(file) as checked:
                    if broken := checked.testzip():
                        raise ValueError(f"{broken} fails its checksum")
                file.seek(0)
                with np.load(file, allow_pickle=False) as archive:
                    header = json.loads(archive["header"].tobytes())
                    self._check(path, header)
                    sections: Sections = {}
                    for full_name in header["arrays"]:
                        key, _, name = full_name.partition(".")
                        sections.setdefault(key, {})[name] = archive[full_name]
                yield header, sections
            except self.error:
                raise
            except _DAMAGE as error:
                noun = self.name.split()[-1]
                raise self.error(f"{path} is damaged, or is not a {noun}: {error}") from error

    def _check(self, path: str | Path, header: Header) -> None:
        if header["format"] != self.name:
            raise ValueError("it is another kind of file")
        if header["version"] > self.version:
            raise self.error(
                f"{path} has format version {header['version']}; "
                f"this release reads up to {self.version}"
            )
