import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import chameleon, streaming", "numpy numba sklearn"),
        ("import chameleon.model", "sklearn pandas scipy.stats"),
        ("import chameleon.cli, streaming.cli", "numpy numba"),
        ("from chameleon import Chameleon; from streaming import DenStream", ""),
    ],
)
def test_imports_stay_light(statement, unwanted):
    script = f"{statement}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"matplotlib", "statsmodels", "duckdb", "networkx", *unwanted.split()} & set(loaded)
