import pickle

import numpy as np
import pandas as pd
import pytest
from dtaidistance import dtw_ndim
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from chameleon import Chameleon, plot_series
from chameleon.cli import main
from chameleon.graph.search import build_index
from chameleon.series.convolutions import draw_filters
from chameleon.series.forms import as_series
from chameleon.tables import TableError, read_table

KINDS = np.arange(60) % 3


def waves(lengths, channels=1, seed=0):
    """Slow, quick and square waves of any phase; other channels are noise."""
    rng, series = np.random.default_rng(seed), []
    for kind, length in zip(KINDS, lengths, strict=True):
        wave = np.sin(np.arange(length) * (0.2, 0.7, 0.2)[kind] + rng.uniform(0, 7))
        noise = rng.normal(0, 0.1, (length, channels))
        noise[:, 0] += 1.5 * np.sign(wave) if kind == 2 else wave
        series.append(noise if channels > 1 else noise[:, 0])
    return series


@settings(max_examples=20)
@given(st.lists(st.integers(1, 50), min_size=1, max_size=4), st.integers(1, 3))
def test_responses_match_plain_convolutions(lengths, channels):
    rng = np.random.default_rng(0)
    series = as_series([rng.normal(size=(length, channels)) for length in lengths], False)
    filters = draw_filters(series, 12, rng)
    for values, length, found in zip(*series, filters.responses(series), strict=True):
        for (weights, spacing, channel, overhang, levels), each in zip(
            zip(*filters, strict=True), found, strict=True
        ):
            taps, reach = np.zeros(8 * spacing + 1), 4 * spacing
            taps[::spacing] = weights
            margin = reach if overhang or length <= 2 * reach + 1 else 0
            response = np.correlate(np.pad(values[:length, channel], margin), taps)
            expected = [*(response > levels[:, None]).mean(axis=1), response.max()]
            assert np.allclose(each, expected, atol=1e-4)


def test_warping_of_channels_matches_dtaidistance_for_longer_queries_too():
    fitted, asked = waves([20, 20, 26] * 20, 3), waves([20, 41, 9] * 20, 3, seed=1)[:9]
    index = build_index(fitted, "dtw", {"band": 3})
    expected = [
        sorted(dtw_ndim.distance(a, b, window=4, use_c=True) for b in fitted)[:4] for a in asked
    ]
    assert np.allclose(index.query(asked, 4).distances * index.unit, expected, rtol=1e-5)


@pytest.mark.parametrize("channels", [1, 3])
def test_unequal_series_of_any_phase_are_clustered_predicted_and_kept(channels, tmp_path):
    series = waves(np.random.default_rng(0).integers(80, 140, 60), channels)
    model = Chameleon(3, metric="series").fit(series)
    assert adjusted_rand_score(KINDS, model.labels_) == 1
    model.save(tmp_path / "model")
    for each in Chameleon.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)):
        assert np.array_equal(each.predict(np.array(waves([200] * 60, channels, 1))), model.labels_)
    table = model.describe(series)
    assert np.array_equal(table.typical_series[1], series[table.typical_rows[1][0]])
    axes = plot_series.series(series, model).axes
    assert len(axes) == 3 * channels
    assert axes[channels].get_legend().texts[0].get_text() == f"typical: {table.typical_rows[1][0]}"
    with pytest.raises(ValueError, match="2 channels"):
        model.predict(np.zeros((1, 50, 2)))


def test_order_unit_origin_and_threads_change_nothing():
    series = np.array(waves([100] * 60))
    first = Chameleon(metric="series", n_jobs=1).fit_predict(series)
    second = Chameleon(metric="series").fit_predict(1e-6 * series[::-1] + 5)
    assert adjusted_rand_score(first, second[::-1]) == adjusted_rand_score(first, KINDS) == 1


def sines(periods, lengths, noise, most_phase=2 * np.pi):
    rng, kinds = np.random.default_rng(0), np.arange(120) % len(periods)
    series = [
        np.sin(2 * np.pi * np.arange(length) / periods[kind] + rng.uniform(0, most_phase))
        + rng.normal(0, noise, length)
        for kind, length in zip(kinds, rng.choice(lengths, len(kinds)), strict=True)
    ]
    return series, kinds


@pytest.mark.parametrize(
    "case",
    [
        ((8, 16, 32), (80, 200), 0.1),
        ((7, 15, 40), (80, 200), 0.1, 0),
        ((25,), (100,), 0.1),
        ((41.3,), (128,), 0),
    ],
)
def test_neither_length_nor_phase_parts_series(case):
    series, kinds = sines(*case)
    model = Chameleon(metric="series").fit(series)
    assert adjusted_rand_score(kinds, model.labels_) == 1
    assert np.array_equal(model.predict(series[:9]), model.labels_[:9])


def test_phase_counts_where_series_are_aligned():
    series, signs = sines((25,), (100,), 0.2, most_phase=0)[0], np.tile([1, -1], 60)
    found = Chameleon(metric="series").fit_predict(signs[:, None] * series)
    assert adjusted_rand_score(signs, found) == 1


def test_levels_count_unless_series_are_normalised():
    levels = np.arange(60) // 30
    series = np.array(waves([100] * 60)) + 20 * levels[:, None]
    assert (
        adjusted_rand_score(3 * levels + KINDS, Chameleon(6, metric="series").fit_predict(series))
        == 1
    )
    found = Chameleon(metric="series", metric_params={"normalize": True}).fit_predict(series)
    assert adjusted_rand_score(KINDS, found) == 1
    flat = Chameleon(metric="series").fit_predict(np.ones((60, 9)) * levels[:, None])
    assert adjusted_rand_score(levels, flat) == 1


@pytest.mark.parametrize("channels", [1, 2])
def test_a_ts_file_through_the_commands(channels, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    series = [each.round(3).reshape(len(each), -1) for each in waves([90, 120] * 30, channels)]
    lines = [
        ":".join(",".join(map(str, c)) for c in each.T) + f":{kind}"
        for each, kind in zip(series, KINDS, strict=True)
    ]
    head = ["# made up", "@ProblemName Waves", "@classLabel true 0 1 2", "@data", ""]
    (tmp_path / "in.ts").write_text("\r\n".join(head + lines))
    table = read_table("in.ts")
    assert np.array_equal(table.numbers(range(120 * channels), gaps=True)[1], series[1].ravel())
    outputs = ["-o", "out.csv", "--save", "model", "--describe", "about.csv", "--plot", "a.png"]
    assert main(["cluster", "in.ts", "--metric", "series", "--clusters", "3", *outputs]) == 0
    assert main(["predict", "model", "in.ts", "-o", "again.csv"]) == 0
    out = pd.read_csv("out.csv")
    assert adjusted_rand_score(out["class"], out.cluster) == 1 and out.equals(
        pd.read_csv("again.csv")
    )
    assert pd.read_csv("about.csv").typical_series[0].count(":") == channels - 1
    (tmp_path / "in.ts").write_text("\n".join([*head, lines[0], "1,2,3"]))
    with pytest.raises(TableError, match="line 7 lacks"):
        read_table("in.ts")
