import numpy as np

from chameleon.fitted.network import log_odds_of_rows, shipped_network


def test_matches_matrix_products_and_holds_inputs_in_range():
    network = shipped_network("merging")
    rows = 5 * np.random.default_rng(0).normal(size=(200, len(network.lowest))).astype(np.float32)
    values = rows.clip(network.lowest, network.highest)
    for layer in (network.first, network.second):
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    expected = values @ network.output[:-1] + network.output[-1]
    np.testing.assert_allclose(log_odds_of_rows(network, rows), expected, rtol=1e-3, atol=1e-3)
