"""A frame of any library gives what that of pandas gives, and is read by its columns' names."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib import pyplot

from chameleon import Chameleon, plot, plot_series
from chameleon.experiments import compare
from streaming import CluStream
from streaming.evaluation import evaluate
from streaming.forecast.calendar import regular
from streaming.trajectories.stops import places, trips

RELEASED = Path(__file__).parent / "storage/released"
TRUTH = np.arange(150) % 3
FRAME = pd.DataFrame(
    np.random.default_rng(0).normal(size=(150, 2)) + np.outer(TRUTH, [20, -50]),
    columns=["load", "delay"],
)
REVERSED = FRAME[["delay", "load"]]
LIBRARIES = {
    "pandas": pd.DataFrame,
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.Table.from_pandas,
    "batch": pa.RecordBatch.from_pandas,
}


@pytest.fixture(params=LIBRARIES)
def convert(request):
    yield LIBRARIES[request.param]
    pyplot.close("all")


def test_a_model_reads_columns_by_name(convert):
    model, expected = Chameleon(3).fit(convert(FRAME)), Chameleon(3).fit(FRAME)
    assert list(model.feature_names_in_) == ["load", "delay"]
    new = convert(REVERSED.assign(note="unread"))
    assert np.array_equal(model.predict(new), expected.labels_)
    assert np.array_equal(model.outlier_scores(new), expected.outlier_scores(FRAME))
    assert np.array_equal(model.probabilities(new), expected.probabilities(FRAME))
    with pytest.raises(ValueError, match="delay"):
        model.predict(convert(FRAME[["load"]]))
    assert plot.clusters(new, model).get_xlabel() == "delay"
    assert plot.clusters(new, TRUTH).get_ylabel() == "load"


def test_the_commands_model_reads_text_and_gaps_by_name(convert):
    model, people = Chameleon.load(RELEASED / "command.npz"), pd.read_csv(RELEASED / "people.csv")
    fitted = people.iloc[:120, ::-1]
    assert np.array_equal(model.predict(convert(fitted)), model.labels_)
    pd.testing.assert_frame_equal(model.describe(convert(fitted)), model.describe(fitted))
    drawn = plot.profiles(convert(fitted), model.labels_)
    names = {label.get_text() for label in drawn.get_xticklabels() + drawn.get_yticklabels()}
    assert {"age", "income"} <= names


def test_decimals_are_numbers():
    model, exact = Chameleon(3).fit(FRAME), pl.from_pandas(FRAME).cast(pl.Decimal(12, 4))
    assert np.allclose(model.describe(exact)["load"], model.describe(FRAME)["load"], atol=1e-3)


def test_series_are_the_rows_of_a_frame(convert):
    waves = np.sin(np.outer(1 + TRUTH[:12], np.arange(30) / 4) + FRAME[["load"]][:12].to_numpy())
    frame = convert(pd.DataFrame(waves).add_prefix("week "))
    model = Chameleon(3, metric="dtw").fit(frame)
    assert np.array_equal(model.labels_, Chameleon(3, metric="dtw").fit(waves).labels_)
    assert np.array_equal(model.predict(frame), model.labels_)
    assert len(plot_series.series(frame, model).axes) == 3


def test_a_stream_reads_columns_by_name(convert):
    model, expected = CluStream().partial_fit(convert(FRAME)), CluStream().partial_fit(FRAME)
    assert list(model.feature_names_in_) == ["load", "delay"]
    assert np.array_equal(model.predict(convert(REVERSED)), expected.predict(FRAME))
    scores = evaluate(model, convert(REVERSED), pa.chunked_array([TRUTH]), window=75)
    assert scores["ari"].iloc[-1] == 1


def test_a_comparison_takes_frames_and_columns():
    sets = {name: (each(FRAME), pl.Series(TRUTH.astype(str))) for name, each in LIBRARIES.items()}
    result = compare({"by load": lambda X: np.rint(X[:, 0] / 20)}, sets, protocols="auto", n_jobs=1)
    assert result.scores["ari"].tolist() == [1] * len(sets)


def test_a_forecast_finds_its_times_in_a_column(convert):
    series = pd.Series(np.arange(9.0), pd.date_range("2024-03-01", periods=9))
    found = regular(convert(pd.DataFrame({"sales": series.to_numpy(), "day": series.index})))
    assert found.to_dict() == series.to_dict()
    with pytest.raises(ValueError, match="one column of values"):
        regular(convert(FRAME))


def test_stops_of_any_library_give_places_and_trips(convert):
    start = pd.date_range("2024-03-01", periods=4, freq="h", tz="UTC")
    stops = pd.DataFrame({"place": [0, 1, 0, 1], "start": start, "lon": [14.4, 14.5] * 2}).assign(
        lat=50.0, vehicle="van", minutes=10.0, end=start + pd.Timedelta(minutes=10)
    )
    assert places(convert(stops))["visits"].tolist() == [2, 2]
    assert trips(convert(stops))["trips"].tolist() == [2, 1]
