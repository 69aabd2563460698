import pytest

from streaming import CluStream, ClusTree, DenStream


@pytest.fixture(params=[DenStream, CluStream, ClusTree])
def summary(request):
    return request.param
