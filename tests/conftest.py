import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def dask_client():
    """Two worker processes that listen on loopback alone."""
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None}
    options |= {"scheduler_kwargs": {"allowed_failures": 0, "dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
