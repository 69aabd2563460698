"""usage: python -m paper.experiments.neighbor_count [connecting] [quality]

Rewrites the coefficients in chameleon/fitted and the figures in paper/results. Run it after
retraining the networks. The public suite is scored if CHAMELEON_DATA is set, and never fitted on.
"""

import json
import sys
from pathlib import Path
from typing import Any

from paper.experiments.neighbor_count import connecting_study, quality_study

RESULTS = Path(__file__).parents[2] / "results"


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    return float(f"{value:.4g}") if isinstance(value, float) else value


if __name__ == "__main__":
    studies = {"connecting": connecting_study, "quality": quality_study}
    for name in sys.argv[1:] or studies:
        model, report = studies[name].run()
        model.save(model.shipped_path())
        text = json.dumps(rounded(report), indent=1)
        (RESULTS / f"neighbors_{name}.json").write_text(text + "\n", "ascii")
