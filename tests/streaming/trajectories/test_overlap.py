from threading import Barrier

import pytest

from streaming.trajectories.overlap import overlapped_for_each, overlapped_map


def test_a_task_runs_while_the_next_item_is_made():
    meeting = Barrier(2, timeout=10)

    def items():
        for item in range(3):
            yield item
            meeting.wait()

    def negated(item):
        meeting.wait()
        return -item

    assert list(overlapped_map(negated, items())) == [0, -1, -2]


@pytest.mark.parametrize("items", [[2, 0, 1], [2, 0]])
def test_no_task_follows_one_that_failed(items):
    done = []
    with pytest.raises(ZeroDivisionError):
        overlapped_for_each(lambda item: done.append(1 / item), items)
    assert done == [0.5]
