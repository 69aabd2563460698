"""Fills the tables in the README and docs/, between `<!-- table: NAME -->` and `<!-- end -->`."""

import re
from pathlib import Path

from paper.report.content import Content

_BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def outdated_pages(root: Path, content: Content) -> dict[Path, str]:
    """The right text of each page whose tables differ from the results."""
    pages = {
        page: page.read_text("utf-8") for page in (root / "README.md", *root.glob("docs/*.md"))
    }
    filled = {
        page: _BLOCK.sub(lambda m: m[1] + _markdown(content.tables[m[2]]) + m[3], text)
        for page, text in pages.items()
    }
    return {page: text for page, text in filled.items() if text != pages[page]}


def _markdown(table: list[list[str]]) -> str:
    header, *rows = table
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
