"""Stops and lanes."""

from paper.report.content import Content, rounded


def report(content: Content) -> None:
    scores = {"of_fixes": "F1, stopped fixes", "of_stops": "F1, stops"}
    best = content.results("stops").groupby(["method", "interval", "noise"])[list(scores)].max()
    table = best.groupby("method").mean().rename(columns=scores).rename_axis("Detector")
    times = content.results("stop_speed").set_index("method")
    table["Fixes a second"] = times["fixes"] / times["seconds"]
    table = table.sort_values("F1, stops", ascending=False)
    content.tabulate("stops", table, ".3f", {"Fixes a second": rounded})
    names = {"lanes": "Lanes", "largest_two": "Moving fixes in the largest two"}
    table = content.results("lanes").set_index("method")[list(names)].rename(columns=names)
    content.tabulate("lanes", table.rename_axis("Method"), ".1%", {"Lanes": ".0f"})
