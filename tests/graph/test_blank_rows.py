import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from chameleon import Chameleon
from chameleon.graph.blank_rows import blank_rows

RANDOM = np.random.default_rng(0)
TOPICS = RANDOM.dirichlet(np.full(400, 0.2), 3)
COUNTS = RANDOM.multinomial(15, TOPICS[np.arange(300) % 3])
IS_EMPTY = np.isin(np.arange(300), [0, 17, 299])
COUNTS[IS_EMPTY] = 0
DOCUMENTS = TfidfTransformer().fit_transform(COUNTS).toarray()


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("rows", [DOCUMENTS, COUNTS], ids=["tf-idf", "counts"])
def test_empty_documents_change_no_other_row(rows, form, metric, tmp_path):
    without = Chameleon(metric=metric).fit(form(rows[~IS_EMPTY]))
    Chameleon(metric=metric).fit(form(rows)).save(tmp_path / "model")
    model = Chameleon.load(tmp_path / "model")
    assert np.array_equal(model.labels_[~IS_EMPTY], without.labels_)
    assert np.array_equal(model.predict(form(rows)), model.labels_)
    assert np.array_equal(without.predict(rows), model.labels_)
    assert np.array_equal(model.cut(2) < 0, IS_EMPTY)
    assert np.array_equal(np.isnan(model.outlier_scores_), IS_EMPTY)


@pytest.mark.parametrize(
    "others", [np.eye(40), RANDOM.normal(size=(50, 40)), [[0.6, 0.8], [1, 0]] * 20]
)
def test_elsewhere_the_origin_is_a_place(others):
    assert not blank_rows(np.insert(others, 0, 0, axis=0), "euclidean", None).any()


def test_many_empty_baskets_are_a_cluster():
    rows = np.r_[COUNTS, np.zeros((100, 400))]
    model = Chameleon().fit(rows)
    assert model.predict(rows[-1:])[0] == model.labels_[-1] >= 0


def test_a_faulty_row_keeps_its_number():
    rows = DOCUMENTS.copy()
    rows[1, 0] = np.nan
    with pytest.raises(ValueError, match="Row 1 contains NaN"):
        Chameleon(metric="cosine").fit(rows)
