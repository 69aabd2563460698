"""The scores of several methods, and what a paper prints of them."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from chameleon.experiments import statistics
from chameleon.experiments.scores import SCORES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PROTOCOLS = {
    "given": "Count given",
    "auto": "Automatic cut",
    "best": "Best cut",
    "noise": "Noise labelled too",
    "tree": "Whole tree",
}
_LATEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """What `compare` returns. It prints as its Markdown table.

    Under each protocol, only the sets that all its methods finished are counted, so that means
    can be compared. A method that finished none is left out.

    Parameters
    ----------
    scores : DataFrame
        The raw scores: `problem`, `method`, `protocol`, the score, and a failed cell's `error`.
    score : str
        The name of the score's column.

    Examples
    --------
    >>> scores = {"problem": [*"aabb"], "method": [*"ABAB"], "ari": [1.0, 0.5, 0.8, 0.7]}
    >>> result = Comparison(pd.DataFrame(scores).assign(protocol="auto", error=None))
    >>> result.table().loc["auto", "mean"].round(2).to_dict()
    {'A': 0.9, 'B': 0.6}

    References
    ----------
    Demšar, "Statistical comparisons of classifiers over multiple data sets", JMLR 7, 2006.
    """

    scores: pd.DataFrame
    score: str = "ari"

    @property
    def failures(self) -> pd.DataFrame:
        """The `problem`, `method` and `error` of each cell that failed."""
        return self.scores.loc[self.scores["error"].notna(), ["problem", "method", "error"]]

    def by_set(self, protocol: str) -> pd.DataFrame:
        """Return one protocol's scores, with a row for each set and a column for each method."""
        rows = self.scores[self.scores["protocol"] == protocol]
        if rows.empty:
            raise ValueError(f"there are no scores under the protocol {protocol!r}")
        table = rows.pivot(index="problem", columns="method", values=self.score)
        methods = [name for name in self.scores["method"].unique() if name in table]
        return table.loc[rows["problem"].unique(), methods]

    def table(self, baseline: str | None = None) -> pd.DataFrame:
        """Summarise each method under each protocol.

        Parameters
        ----------
        baseline : str, optional
            The method that the others are tested against; by default each protocol's first.

        Returns
        -------
        DataFrame
            By protocol and method: the number of `sets`, the `mean` with the `low` and `high` ends
            of its 95% bootstrap interval, the mean `rank`, the mean `difference` from the baseline,
            and the `p` of Wilcoxon's signed-rank test, with Holm's correction within the protocol.
        """
        if baseline is not None and baseline not in set(self.scores["method"]):
            raise ValueError(f"the baseline {baseline!r} is not among the methods")
        tables = {}
        for protocol, scores in self._complete().items():
            table = statistics.mean_intervals(scores).assign(rank=statistics.mean_ranks(scores))
            table.insert(0, "sets", len(scores))
            table["difference"] = table["p"] = float("nan")
            base = scores.columns[0] if baseline is None else baseline
            if base in scores and scores.shape[1] > 1:
                differences = scores.drop(columns=base).sub(scores[base], axis=0)
                table["difference"] = differences.mean()
                table["p"] = statistics.paired_p_values(differences)
            tables[protocol] = table
        return pd.concat(tables, names=["protocol", "method"]).rename_axis(columns=self._title)

    def figure(self) -> "Figure":
        """Draw a critical-difference diagram for each protocol with two methods or more.

        Returns
        -------
        matplotlib.figure.Figure
            Bars join the methods whose mean ranks Nemenyi's test cannot tell apart at 5%.
        """
        from matplotlib import pyplot as plt

        from chameleon.experiments.rank_diagram import draw_ranks

        tables = {name: each for name, each in self._complete().items() if each.shape[1] > 1}
        if not tables:
            raise ValueError("ranks need at least two methods under one protocol")
        height = sum(1.1 + 0.16 * each.shape[1] for each in tables.values())
        figure = plt.figure(figsize=(8, height), layout="constrained")
        for place, (protocol, scores) in enumerate(tables.items(), 1):
            ax = figure.add_subplot(len(tables), 1, place)
            title = f"{PROTOCOLS[protocol]}, ranks by {self._title}"
            draw_ranks(ax, scores, title, self.scores["method"].iloc[0])
        return figure

    def to_markdown(self, baseline: str | None = None) -> str:
        """Return `table` as Markdown, with names escaped."""
        header, *rows = self._cells(baseline)
        header = [_markdown_text(cell) for cell in header]
        rows = [[protocol, _markdown_text(method), *rest] for protocol, method, *rest in rows]
        rule = ["---"] * len(header)
        return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))

    def to_latex(self, baseline: str | None = None) -> str:
        """Return `table` as a `tabular` for LaTeX's booktabs, with names escaped."""
        escapes = str.maketrans(_LATEX)
        header, *rows = (
            " & ".join(cell.translate(escapes) for cell in row) + r" \\"
            for row in self._cells(baseline)
        )
        lines = [r"\begin{tabular}{llrrrrr}", r"\toprule", header, r"\midrule", *rows]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])

    def __repr__(self) -> str:
        try:
            return self.to_markdown()
        except ValueError as error:
            return f"Comparison: {error}"

    @property
    def _title(self) -> str:
        return SCORES[self.score].title if self.score in SCORES else " ".join(self.score.split())

    def _complete(self) -> dict[str, pd.DataFrame]:
        tables = {
            name: self.by_set(name).dropna() for name in self.scores["protocol"].dropna().unique()
        }
        if tables := {name: table for name, table in tables.items() if len(table)}:
            return tables
        raise ValueError("no set has scores to compare: cells failed, or no protocol applies")

    def _cells(self, baseline: str | None) -> list[list[str]]:
        heading = f"Mean {self._title} (95% interval)"
        rows = [["Protocol", "Method", "Sets", heading, "Rank", "Difference", "p"]]
        for (protocol, method), row in self.table(baseline).iterrows():
            names = [PROTOCOLS[protocol], " ".join(method.split()), f"{row['sets']:.0f}"]
            mean = "{mean:.3f} [{low:.3f}, {high:.3f}]".format(**row)
            test = [f"{row['difference']:+.3f}", statistics.p_text(row["p"])]
            rows.append(
                [*names, mean, f"{row['rank']:.2f}", *(["", ""] if row.isna()["p"] else test)]
            )
        return rows


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_|<>&$~\[\]])", r"\\\1", text)
