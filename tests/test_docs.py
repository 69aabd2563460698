"""The manual's shell and SQL examples, links and names. Its Python examples run as doctests."""

import importlib
import os
import re
import subprocess
import sysconfig
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "datasets/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@each([page for page in PAGES if blocks(page, "sh")])
def test_shell_and_sql_examples_run(page, tmp_path):
    for name in ("datasets", "Makefile", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    path = f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}"
    # make's targets install packages and run these very tests, so they are left to .ci/run.
    environment = os.environ | {"PATH": path, "MAKEFLAGS": "--dry-run"}
    script = ["bash", "-eo", "pipefail", "-c", "".join(blocks(page, "sh"))]
    done = subprocess.run(script, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for query in blocks(page, "sql"):
        with duckdb.connect(tmp_path / "taxis.duckdb") as database:
            assert database.sql(query).fetchall(), query


@each(PAGES)
def test_every_python_example_is_a_doctest(page):
    assert all(block.startswith(">>> ") for block in blocks(page, "python"))


@each(PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_reference_lists_names_that_exist():
    text = (ROOT / "docs/reference.md").read_text()
    rows = re.findall(r"^\| `([\w.]+)` \| (.*?) \|", text, re.MULTILINE)
    assert rows
    for module, names in rows:
        for name in re.findall(r"`(\w+)`", names):
            assert hasattr(importlib.import_module(module), name), f"{module}.{name}"
