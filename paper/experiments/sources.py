"""Where the experiments' data comes from, and how to get what is missing."""

import os
from functools import cache, lru_cache
from pathlib import Path

from chameleon.datasets import PublicSet, public_suite, sample_problem

HELD_OUT = range(2_000_000, 2_000_200)  # seeds that no default was fitted on
# Under $CHAMELEON_DATA: what each place holds, and its source.
PLACES = {
    "streams/souza": "NAME.txt.xz, the files of data/files/ in "
    "github.com/gditzler/extreme-verification-latency, packed by xz",
    "streams/ufscar": "RBF3_40000.csv.xz, from Synthetic/Non-Stationary/RBF3_40k/ in "
    "github.com/CIG-UFSCar/DS_Datasets, packed by xz",
    "streams/kddcup.data_10_percent.gz": "the 10% file of KDD Cup 1999, from kdd.ics.uci.edu",
    "lanes/strait.csv.xz": "the example of github.com/luborliu/DBSCANSD, compressed with xz",
    "networks": "NAME.npz for each network: `edges`, each once; `y`, from 1; and any `weights`",
    "tdrive": "a .tar.xz of the files 1.txt to 5500.txt of Microsoft Research's T-Drive sample",
    "vessels": "tianchi*.tar.xz, a folder of the files 20000.csv to 22499.csv from round 2 of "
    "Tianchi's Smart Ocean Construction, as in github.com/DCOLIVERSUN/Smart-ocean-construction",
    "ucr": "a folder of .tsv files for some sets of the UCR archive (2018) that are named in "
    "paper/results/ucr.csv",
    "ucr_more": "for the other sets there, NAME.npz with a `table` of pooled rows, label first",
    "ucr_results": "kshape_compare_ari.csv and kasba_section_5_1_ari.csv, Holder and Bagnall's, "
    "from github.com/time-series-machine-learning/tsml-eval",
    "eurostat": "une_rt_m_1_Data.csv and une_rt_q_1_Data.csv, Eurostat's monthly and quarterly "
    "unemployment rates in long format",
}


def located(place: str, pattern: str | None = None) -> Path:
    """A file or folder of public data, or the first file in it that matches `pattern`."""
    path = Path(os.environ.get("CHAMELEON_DATA", "data"), place).expanduser()
    if found := sorted(path.glob(pattern)) if pattern else [path] * path.exists():
        return found[0]
    raise FileNotFoundError(
        f"{path / (pattern or '')} is missing. Set CHAMELEON_DATA to a folder whose {place} "
        f"holds {PLACES[place]}"
    )


def problem_names(quick: bool, generated: int = len(HELD_OUT)) -> list[str]:
    """The public sets and then held-out generated problems; in quick mode, three of those."""
    names = [f"generated/{seed}" for seed in HELD_OUT[: 3 if quick else generated]]
    return names if quick else [*_suite(), *names]


@lru_cache(maxsize=4)
def problem(name: str) -> PublicSet:
    if not name.startswith("generated/"):
        return _suite()[name]
    _, points, labels = sample_problem(int(name.partition("/")[2]))
    return PublicSet(points, [labels])


_suite = cache(public_suite)
