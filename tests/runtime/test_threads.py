from threading import Barrier, get_ident

import pytest

from chameleon.runtime.threads import map_ranges, reporting_to, thread_count, thread_limit


@pytest.mark.parametrize("n_jobs", [1, 4])
def test_ranges_come_back_in_order(n_jobs):
    with thread_limit(n_jobs):
        assert thread_count() == n_jobs
        assert map_ranges(lambda *ends: ends, 10, 4) == [(0, 4), (4, 8), (8, 10)]


def test_an_error_in_any_thread_reaches_the_caller():
    both_busy, caller = Barrier(2), get_ident()

    def task(start, stop):
        both_busy.wait()
        return 1 / (get_ident() == caller)

    with thread_limit(2), pytest.raises(ZeroDivisionError):
        map_ranges(task, 2, 1)


def test_progress_is_reported():
    shares = []
    with thread_limit(1), reporting_to(shares.append):
        map_ranges(min, 4, 1)
    assert shares == [0.25, 0.5, 0.75, 1]
