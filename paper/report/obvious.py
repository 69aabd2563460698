"""How often each method gets an obvious answer."""

from paper.report.content import Content


def report(content: Content) -> None:
    results = content.results("obvious")
    shares = results.pivot_table("right", "family", "method", sort=False)
    content.tabulate("obvious", shares.rename_axis("Right answers", columns=None), ".0%")
    ours = results[results["method"] == "Chameleon"]
    content.note(",", obvious_draws=len(ours), obvious_right=ours["right"].sum())
