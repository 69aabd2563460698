"""Rebuilds the figures, the manuscript and the manual's tables from paper/results."""

import argparse
import json
import shutil
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from chameleon.cli import command
from chameleon.experiments.provenance import why_stale
from chameleon.runtime.files import written_whole
from paper.report import manual, style
from paper.report.content import Content, gather
from paper.report.peers import draw_banner

PAPER = Path(__file__).parents[1]


def build(content: Content, folder: Path) -> None:
    """Write `folder`/figures and `folder`/chameleon.pdf."""
    (folder / "figures").mkdir(exist_ok=True)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        for source in ("manuscript.typ", "references.yml"):
            shutil.copy(PAPER / source, scratch)
        data = {"numbers": content.numbers, "tables": content.tables}
        (scratch / "content.json").write_text(json.dumps(data))
        for figure, draw in content.figures.items():
            body = style.rendered(draw, "pdf")
            (scratch / f"{figure}.pdf").write_bytes(body)
            _save(folder / "figures" / f"{figure}.pdf", body)
        pdf = typst.compile(scratch / "manuscript.typ", ignore_system_fonts=True)
    _save(folder / "chameleon.pdf", pdf)


def _save(path: Path, body: bytes) -> None:
    with written_whole(path) as file:
        file.write(body)


def staleness(folder: Path) -> list[str]:
    """A line for each set of reasons, with the tables that are stale for them."""
    stale = defaultdict(list)
    for table in sorted(folder.glob("*.csv")):
        if reasons := why_stale(table):
            stale["; ".join(reasons)].append(table.stem)
    lines = [f"stale: {', '.join(names)} ({reasons})" for reasons, names in stale.items()]
    return lines or ["every table was made by today's recipe and code"]


def build_all(arguments: argparse.Namespace, say: command.Say) -> None:
    content = gather(PAPER / "results")
    build(content, PAPER)
    _save(
        PAPER.parent / "docs" / "gallery.png", style.rendered(partial(draw_banner, content), "png")
    )
    for page, text in manual.outdated_pages(PAPER.parent, content).items():
        _save(page, text.encode())
        say(f"updated the tables in {page.relative_to(PAPER.parent)}")
    say("wrote paper/chameleon.pdf and paper/figures")
    for line in staleness(PAPER / "results"):
        say(line)


if __name__ == "__main__":
    parser = command.Parser(prog="python -m paper.report", description=__doc__)
    parser.set_defaults(action=build_all, quiet=False)
    sys.exit(command.run(parser, None))
