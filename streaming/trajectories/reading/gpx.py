"""Reads the track points of a GPX file as a table, in bounded memory."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

import numpy as np
import pyarrow as pa

from chameleon.tables.table import Schema, Table, TableError

_SCHEMA = Schema(("vehicle", "lon", "lat", "time", "speed_ms", "course"))
_ELEMENTS = {"time": "time", "speed": "speed_ms", "course": "course"}
_BLOCK_BYTES = 1 << 20
# XML allows nothing before its declaration. Moving the blanks behind it keeps the line numbers.
_LATE_DECLARATION = re.compile(rb"\A(\xef\xbb\xbf)?(\s+)(<\?xml[^>]*>)")


def gpx_chunks(file: Path, name: str) -> Iterator[Table]:
    """Each track is a vehicle: the first is called `name`, the second `name #2`, and so on."""
    points = _TrackPoints(name)
    try:
        with pa.input_stream(file) as stream:  # unpacks by the suffix
            while block := stream.read(_BLOCK_BYTES):
                points.parser.Parse(_LATE_DECLARATION.sub(rb"\1\3\2", block))
                yield from points.take()
        if points.has_begun:
            points.parser.Parse(b"", True)
            yield from points.take()
    except (expat.ExpatError, OSError, LookupError, ValueError) as error:
        raise TableError(f"cannot be read as GPX: {error}") from error


class _TrackPoints:
    """Gathers the points that its `parser` meets. Namespace prefixes are ignored."""

    def __init__(self, name: str) -> None:
        self._name, self._n_tracks, self.has_begun = name, 0, False
        self._point: dict[str, str] = {}
        self._text: list[str] = []
        self._rows: list[dict[str, str]] = []
        self._lines: list[int] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._open
        self.parser.EndElementHandler = self._close
        self.parser.CharacterDataHandler = self._text.append
        self.parser.EntityDeclHandler = self._refuse_entity

    def take(self) -> Iterator[Table]:
        """The points completed since the last call, if any."""
        if self._rows:
            columns = [[row.get(name, "") for row in self._rows] for name in _SCHEMA.names]
            yield Table(_SCHEMA, [pa.chunked_array([c]) for c in columns], np.array(self._lines))
            self._rows, self._lines = [], []

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        self._text.clear()
        self.has_begun, tag = True, tag.rpartition(":")[2]
        if tag == "trk":
            self._n_tracks += 1
        elif tag == "trkpt":
            vehicle = f"{self._name} #{self._n_tracks}" if self._n_tracks > 1 else self._name
            self._point = attributes | {"vehicle": vehicle}

    def _close(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in _ELEMENTS:
            self._point.setdefault(_ELEMENTS[tag], "".join(self._text).strip())
        elif tag == "trkpt":
            self._rows.append(self._point)
            self._lines.append(self.parser.CurrentLineNumber)
            self._point = {}

    def _refuse_entity(self, name: str, *_: object) -> None:
        """Entities can swell without bound, or name other files. GPX has no use for them."""
        raise ValueError(f"line {self.parser.CurrentLineNumber} declares the entity {name!r}")
