import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from PIL import Image

from chameleon.plot.style import PALETTE
from streaming import DenStream, plot
from streaming.generators import generate_stream, stream_batches

X, y = generate_stream("blobs", 2000, speed=0)


@pytest.fixture(scope="module")
def model():
    return DenStream(epsilon=0.15).partial_fit(X)


@pytest.fixture
def ax():
    axes = Figure(figsize=(3, 3)).add_subplot()
    yield axes
    axes.figure.draw_without_rendering()


def colours(ids):
    return to_rgba_array(PALETTE)[ids % 10, :3]


def test_circles_show_place_radius_and_weight(model, ax):
    circles, micro = plot.micro_clusters(model, X, ax).collections[0], model.micro_clusters_
    assert np.allclose(circles.get_offsets(), micro.centers)
    assert np.allclose(circles.get_widths(), 2 * micro.radii)
    assert np.corrcoef(circles.get_facecolor()[:, 3], micro.weights)[0, 1] > 0.999


def test_colours_follow_the_cluster_ids(model, ax):
    circles = plot.macro_clusters(model, X, ax).collections[0]
    assert np.allclose(circles.get_edgecolor()[:, :3], colours(model.micro_labels_))
    assert [int(text.get_text()) for text in ax.texts] == sorted(set(model.micro_labels_))


@pytest.mark.parametrize("level", ["micro", "macro"])
def test_areas_agree_with_assignments(model, ax, level):
    image = plot.assignment_areas(model, X, ax, level=level).images[0]
    low, high = np.reshape(image.get_extent(), (2, 2)).T
    column, row = ((X - low) / (high - low) * 300).astype(int).T
    drawn = image.get_array()[row, column, :3]
    agreed = (drawn == colours(model.assign(X)[level == "macro"])).all(axis=1)
    assert agreed.mean() > (0.7 if level == "micro" else 0.97)  # borders are white


@pytest.mark.parametrize("draw", [plot.micro_clusters, plot.macro_clusters, plot.assignment_areas])
@pytest.mark.parametrize("names", ["a", "abc"])
def test_any_number_of_named_columns(draw, names, ax):
    table = pd.DataFrame(X[:500, [0, 1, 0][: len(names)]], columns=list(names))
    draw(DenStream(epsilon=0.15).partial_fit(table), table, ax, columns=(2, 1))
    assert ax.get_xlabel() == names[-1]


def test_silhouettes_leave_noise_out(ax):
    plot.silhouettes([[0], [1], [10], [11], [5]], [3, 3, 8, 8, -1], ax)
    assert ax.get_title() == "Mean silhouette 0.90"
    assert [label.get_text() for label in ax.get_yticklabels()] == ["3", "8"]


def test_scores_leave_ssq_off_the_shared_axis(ax):
    plot.scores(pd.DataFrame({"end": [5, 10], "ari": [0.5, 1], "ssq": [90, 80]}), ax=ax)
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[5, 0.5], [10, 1]]]


def test_an_endless_stream_is_filmed_up_to_the_last_frame(tmp_path):
    model, path = DenStream(), tmp_path / "film.gif"
    assert plot.animate(model, stream_batches("blobs"), path, 500, max_frames=3, dpi=30) == 3
    with Image.open(path) as film:
        assert film.n_frames == 3 and model.n_seen_ == 1500


def test_a_failed_film_leaves_the_old_file(tmp_path):
    path = tmp_path / "film.gif"
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match="missing"):
        plot.animate(DenStream(), [X[:1000], np.full((5, 2), np.nan)], path, dpi=30)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"old"


def test_bad_requests_are_explained(model, tmp_path):
    for message, request in {
        "nothing yet": lambda: plot.micro_clusters(DenStream()),
        "columns": lambda: plot.macro_clusters(model, columns=(0, 2)),
        "level": lambda: plot.assignment_areas(model, level="meso"),
        "two clusters": lambda: plot.silhouettes(X, 0 * y),
        "no column": lambda: plot.scores(pd.DataFrame({"end": [1]}), "ari"),
        "folder": lambda: plot.animate(DenStream(), X, tmp_path / "absent" / "film.gif"),
    }.items():
        with pytest.raises((ValueError, OSError), match=message):
            request()
