"""Taxis and vessels."""

import pandas as pd

from paper.report.content import Content, rounded

_SCORES = {
    **{"n_clusters": "Clusters", "noise": "Noise", "purity": "Purity", "rand": "Rand"},
    **{"ari": "ARI", "silhouette": "Silhouette", "ssq_km2": "SSQ, km²"},
}
_GROUPINGS = {"kmeans": "k-means", "chameleon": "Chameleon"}


def report(content: Content) -> None:
    study = content.results("taxi_study").set_index(["summary", "macro"])[list(_SCORES)]
    study = study.rename(columns=_SCORES).rename_axis(["Summary", "Macro step"])
    content.tabulate(
        "taxi_study", study, ".2f", {"Clusters": ",.1f", "Noise": ".0%", "SSQ, km²": rounded}
    )
    week = content.results("taxi_week").iloc[:1]
    content.tabulate(
        "taxi_week", week[["fixes", "windows", "seconds"]].rename(columns=str.capitalize), ",.0f"
    )
    content.note(
        ",.0f", **{f"taxi_{name}": week[name].item() for name in ("fixes", "windows", "seconds")}
    )

    days = content.results("hotspots")
    totals = days.groupby(["method", "area"], sort=False)[["km2", "held", "next_positions"]].sum()
    density = totals["held"] / totals["km2"]
    table = pd.DataFrame(
        {
            "Next day's positions per km²": density,
            "Against plain": density / density["kmeans", "plain"],
            "Coverage": totals["held"] / totals["next_positions"],
        }
    ).drop(("chameleon", "plain"))
    content.note(
        ".2f", **{f"hotspot_{m}_{a[:4]}": v for (m, a), v in table["Against plain"].items()}
    )
    titles = {"plain": "Plain {}", "revisits": "Revisits and {}", "heat map": "Heat map, same area"}
    table.index = pd.Index([titles[a].format(_GROUPINGS[m]) for m, a in table.index], name="Area")
    content.tabulate("hotspots", table, ".2f", {"Coverage": ".1%"})
    stopped = days.groupby("day")["stopped"].any()
    content.note(",", hotspot_days=len(stopped), hotspot_stops=stopped.sum())
