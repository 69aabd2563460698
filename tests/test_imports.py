import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import chameleon, streaming", "numpy numba sklearn"),
        ("import chameleon.model", "sklearn pandas narwhals scipy.stats"),
        ("import chameleon.cli, streaming.cli", "numpy numba"),
        ("from chameleon import Chameleon; from streaming import DenStream", ""),
    ],
)
def test_imports_stay_light(statement, unwanted):
    script = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"matplotlib", "statsmodels", "duckdb", "networkx", *unwanted.split()} & set(loaded)


def test_clustering_a_plain_table_loads_only_what_it_uses(tmp_path):
    table = tmp_path / "points.csv"
    table.write_text("name,x,y\n" + "".join(f"p{i},{i % 7}.5,{i % 11}.25\n" for i in range(3000)))
    script = "import sys, chameleon.cli; assert not chameleon.cli.main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, "cluster", table, "-o", tmp_path / "labels.csv"]
    loaded = subprocess.check_output(command, text=True).split()
    assert not {"pandas", "sklearn", "scipy.ndimage", "scipy.spatial"} & set(loaded)
