"""Today's default: on real sets that were left out, on shapes and on networks."""

import pandas as pd

from paper.report import statistics
from paper.report.ablations import by_problem, suites
from paper.report.content import Content
from paper.report.real import MODES

_ROWS = {
    ("steady", "default"): "ARI between the clusters of all rows and of 95%",
    ("level", "default"): "ARI of the best of `levels_`",
    ("purity", "default"): "Purity of `dendrogram()`",
    ("purity", "Ward"): "Purity of Ward's tree",
    ("known", "default"): "ARI with three known rows a class",
    ("known", "with the count"): "The same, with the count too",
    ("known", "nearest"): "ARI of the nearest known row's class",
}
_SHAPE_PEERS = {"given": "Lumbermark", "auto": "HDBSCAN"}


def report(content: Content) -> None:
    results, leiden = content.results("levels"), content.results("leiden_peer").set_index("problem")
    means = results.groupby(["measure", "method"], sort=False)["score"].mean()
    table = pd.Series({title: means[key] for key, title in _ROWS.items()}).to_frame("Mean")
    content.tabulate("levels", table.rename_axis("Measure"))

    shapes = suites(content.results("shapes"))
    peers = content.results("peers").groupby("method")[list(MODES)].mean()
    networks = content.results("networks")
    on_networks = networks.pivot_table("ari", "method", "mode", sort=False)[list(MODES)]
    content.tabulate("networks", on_networks.rename(columns=MODES).rename_axis("Mean ARI"))

    by_kind, ablations, headline = {}, {}, dict[tuple[str, str], tuple]()
    for mode, title in MODES.items():
        scores = by_problem(results[results["measure"] == mode], "method", "score")
        pair = pd.DataFrame({"Chameleon": scores["default"], "Leiden": leiden[mode]})
        kinds = pair.groupby(lambda name: name.partition("_")[0].title()).mean()
        p_value = statistics.paired_p_values((pair["Chameleon"] - pair["Leiden"]).to_frame()).item()
        for method in pair:
            by_kind[title, method] = {"All": pair[method].mean(), **kinds[method]}
        by_kind[title, "Leiden"]["p"] = p_value
        ablations[f"Real, {title.lower()}"] = scores.mean()
        for suite, rows in shapes.items():
            ablations[f"{suite.title()}, {title.lower()}"] = by_problem(
                rows, "variant", mode
            ).mean()

        public = by_problem(shapes["public"], "variant", mode)["default"]
        rivals = on_networks[mode].drop("Chameleon")
        headline |= {
            (f"{len(pair)} real sets, each left out", title): (*pair.mean(), "Leiden"),
            (f"{networks['problem'].nunique()} real networks", title): (
                on_networks.loc["Chameleon", mode], rivals.max(), rivals.idxmax()
            ),
            (f"{len(public)} public sets, mostly shapes", title): (
                public.mean(), peers.loc[_SHAPE_PEERS[mode], mode], _SHAPE_PEERS[mode]
            ),
        }  # fmt: skip
    table = pd.DataFrame(by_kind).T.rename_axis(["Cut", "Method"])
    content.tabulate("unseen", table, ".3f", {"p": statistics.p_text})
    content.tabulate("vote", pd.DataFrame(ablations).rename_axis("Variant"))
    table = pd.DataFrame(headline, index=["Chameleon", "Peer", "Which"]).T
    order = [row for each in table.index.unique(0) for row in table.index if row[0] == each]
    content.tabulate("headline", table.loc[order].rename_axis(["Mean ARI", "Cut"]))
