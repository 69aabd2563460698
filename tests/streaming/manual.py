"""The summaries that the manual teaches, taken from its page so that the two cannot part."""

import doctest
from pathlib import Path

from streaming import StreamClusterer

_PAGE = Path(__file__).parents[2] / "docs/summaries.md"

for _example in doctest.DocTestParser().get_examples(_PAGE.read_text()):
    if _example.source.startswith(("import ", "from ", "@dataclass", "class ")):
        exec(_example.source, globals())  # here, so that they pickle

Grid, FullGrid = globals()["Grid"], globals()["FullGrid"]


class ManualModel:
    """Makes and loads models of the manual's summary, as a built-in model's class does."""

    __name__ = "StreamClusterer"

    def __call__(self, **settings):
        return StreamClusterer(FullGrid(), **settings)

    def load(self, path, **options):
        return StreamClusterer.load(path, summary=FullGrid(), **options)
