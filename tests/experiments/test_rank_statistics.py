import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chameleon.experiments import statistics


def test_the_critical_difference_matches_the_published_table():
    # Demšar (2006) gives 2.569 for four methods, and so 1.25 on 14 sets.
    assert statistics.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
    ranks = pd.Series([1.0, 2.5, 3.0, 3.6, 6.0])
    assert statistics.tied_groups(ranks, 1.0) == [(2.5, 3.0), (3.0, 3.6)]


def test_intervals_and_corrected_tests_match_the_textbook():
    values = np.random.default_rng(0).normal(0.3, 1, 200)
    low, high = stats.t.interval(0.95, 199, values.mean(), stats.sem(values))
    table = pd.DataFrame({"a": values, "same": 0.0})
    found = statistics.mean_intervals(table).loc["a"]
    assert (found["low"], found["high"]) == pytest.approx((low, high), abs=0.01)
    expected = [2 * stats.wilcoxon(values).pvalue, 1]
    assert statistics.paired_p_values(table).tolist() == pytest.approx(expected, rel=0.01)
