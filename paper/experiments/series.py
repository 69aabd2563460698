"""Time series: countries by unemployment, the UCR sets, forecasts, and the DTW search's speed.

usage: python -m paper.experiments.series [countries] [ucr] [greece] [search] [TRACES.duckdb]

CHAMELEON_DATA must hold eurostat/une_rt_m_1_Data.csv, ucr/ and ucr_results/. A database that
`chameleon-stream traces` wrote adds the forecasts of its busiest clusters.
"""

import os
import sys
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from dtaidistance import dtw
from matplotlib import pyplot
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, squareform
from scipy.stats import zscore
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from chameleon import Chameleon, plot_series
from chameleon.cutting.count import clusters_at
from chameleon.graph.search import build_index
from chameleon.stages import Tree
from chameleon.tables import read_table
from chameleon.tables.series import long_series
from streaming.forecast import cluster_activity, forecast
from streaming.forecast.plot import forecast_figure
from streaming.forecast.sources import busiest_clusters

PAPER = Path(__file__).parents[1]
N_CLUSTERS = 4


def data(name: str) -> Path:
    if not (path := Path(os.environ.get("CHAMELEON_DATA", "."), name)).exists():
        sys.exit(f"{path} is missing; point CHAMELEON_DATA at a folder that holds {name}")
    return path


def save(figure: pyplot.Figure, name: str) -> None:
    (PAPER / "figures").mkdir(exist_ok=True)
    figure.savefig(PAPER / "figures" / f"series_{name}.pdf", metadata={"CreationDate": None})


def unemployment() -> pd.DataFrame:
    table = read_table(str(data("eurostat/une_rt_m_1_Data.csv")))
    series, time, value = (table.find(name)[0] for name in ("GEO", "TIME", "Value"))
    return long_series(table, series, time, value).drop(["Japan", "United States"])


def countries() -> pd.DataFrame:
    frame = unemployment().loc[:, "2005-01":"2019-06"].dropna()
    X, rows = frame.to_numpy().copy(), []
    matrices = {
        "euclidean": cdist(X, X),
        "manhattan": cdist(X, X, "cityblock"),
        "dtw": dtw.distance_matrix(X, window=int(np.ceil(0.1 * X.shape[1])) + 1, use_c=True),
    }
    figure, grid = pyplot.subplots(3, 2, figsize=(13, 14), layout="constrained")
    for (metric, distances), (left, right) in zip(matrices.items(), grid, strict=True):
        # Means, and so centroid linkage, Ward's and k-means, are defined for Euclidean distance.
        methods = ["single", "complete", "average"] + ["centroid", "ward"] * (metric == "euclidean")
        trees = {method: linkage(squareform(distances), method) for method in methods}
        model = Chameleon(N_CLUSTERS, metric=metric).fit(X)
        labels = {
            name: clusters_at(Tree(np.arange(len(X)), tree), N_CLUSTERS)
            for name, tree in trees.items()
        }
        labels["Chameleon"] = model.labels_
        if metric == "euclidean":
            labels["k-means"] = KMeans(N_CLUSTERS, n_init=20, random_state=0).fit_predict(X)
        for name, found in labels.items():
            score = silhouette_score(distances, found, metric="precomputed")
            sizes = " ".join(map(str, sorted(np.bincount(found), reverse=True)))
            rows.append({"distance": metric, "method": name, "silhouette": score, "sizes": sizes})
        names = [name.partition(" (")[0] for name in frame.index]
        plot_series.labelled_tree(trees["average"], names, left, f"Average linkage, {metric}")
        plot_series.named_dendrogram(model, names, right).set_title(f"Chameleon, {metric}")
    save(figure, "dendrograms")
    save(plot_series.series(frame, model.labels_), "countries")
    return pd.DataFrame(rows)


def ucr() -> pd.DataFrame:
    published, rows = pd.read_csv(data("ucr_results/kshape_compare_ari.csv"), index_col=0), []
    for folder in sorted(data("ucr").iterdir()):
        if folder.name in published.index:
            table = np.vstack([np.loadtxt(path) for path in sorted(folder.glob("*.tsv"))])
            model = Chameleon(
                len(set(table[:, 0])), metric="dtw", metric_params={"normalize": True}
            )
            score = adjusted_rand_score(table[:, 0], model.fit_predict(table[:, 1:]))
            others = published.loc[folder.name, ["k-Shape", "KASBA"]]
            rows.append({"set": folder.name, "Chameleon": score, **others})
    return pd.DataFrame(rows)


def greece() -> pd.DataFrame:
    result = forecast(unemployment().loc["Greece"], folds=5)
    save(forecast_figure(result, "Unemployment in Greece, % (Eurostat)"), "greece")
    return result.scores.reset_index()


def taxis(db: str) -> pd.DataFrame:
    """The next two hours, from quarter-hourly means. Few clusters last enough days for a season."""
    tables: list[pd.DataFrame] = []
    for cluster_id in busiest_clusters(db, 3):
        result = forecast(cluster_activity(db, cluster_id).resample("15min").mean(), 8, season=1)
        if not tables:
            save(forecast_figure(result, "Taxis in the busiest cluster (T-Drive)"), "taxis")
        tables.append(result.scores.reset_index().assign(cluster=cluster_id))
    return pd.concat(tables)


def search() -> pd.DataFrame:
    steps, rows = np.random.default_rng(0).normal(size=(5000, 128)), []
    build_index(steps[:50], "dtw").neighbors(10)  # compiles
    X = zscore(steps.cumsum(axis=1), axis=1)
    start = perf_counter()
    index = build_index(X, "dtw")
    found = index.neighbors(10).distances[index.vertex_of_row] * index.unit
    middle = perf_counter()
    full = dtw.distance_matrix(X, window=14, use_c=True, parallel=True)
    times = {"pruned": middle - start, "full matrix": perf_counter() - middle}
    equal = np.allclose(found, np.sort(full)[:, 1:11], rtol=1e-5)
    rows.append({"series": "random walks", **times, "equal": equal})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    experiments = {each.__name__: each for each in (countries, ucr, greece, search)}
    for word in sys.argv[1:] or experiments:
        name, run = (
            (word, experiments[word]) if word in experiments else ("taxis", partial(taxis, word))
        )
        result = run().round(3)
        result.to_csv(PAPER / "results" / f"series_{name}.csv", index=False)
        print(result.to_string(index=False), flush=True)
