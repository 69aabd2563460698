"""Redraw the manual's pictures: `python -m docs.draw [PAGE ...]`, from the repository's root.

A picture under `pictures/` is the figure that the examples above it on its page left open.
"""

import doctest
import io
import re
import sys
from pathlib import Path

from matplotlib import pyplot as plt
from PIL import Image

PICTURE = re.compile(r"!\[[^]]*\]\(([./]*pictures/[^)]+)\)")
_DPI, _COLOURS = 90, 128


def draw(page: Path) -> None:
    """Run the examples of `page`, and write each picture that it shows."""
    pieces = PICTURE.split(page.read_text("utf-8"))
    names: dict[str, object] = {}
    for text, picture in zip(pieces[::2], pieces[1::2], strict=False):
        for example in doctest.DocTestParser().get_examples(text):
            exec(example.source, names)
        if not plt.get_fignums():
            raise ValueError(f"{page}: no example draws {picture}")
        plt.savefig(full := io.BytesIO(), dpi=_DPI, bbox_inches="tight")
        plt.close("all")
        image = Image.open(full).convert("RGB").quantize(_COLOURS, Image.Quantize.FASTOCTREE)
        image.save(page.parent / picture, optimize=True)


if __name__ == "__main__":
    plt.switch_backend("agg")
    for path in map(Path, sys.argv[1:] or sorted(Path(__file__).parent.rglob("*.md"))):
        draw(path)
