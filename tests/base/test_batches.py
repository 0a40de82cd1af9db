import threading

import pytest
from sqlalchemy.exc import OperationalError

from gradrill.base.batches import Batches


def held(work, items):
    """Their futures and the batches that were tried, when all came while it was busy."""
    begun, go, tried = threading.Event(), threading.Event(), []

    def noting(database, batch):
        if batch == ["first"]:
            begun.set()
            return [go.wait(60)]
        tried.append(batch)
        return work(batch)

    batches = Batches(noting)
    batches.submit(None, "first")
    begun.wait(60)
    futures = [batches.submit(None, item) for item in items]
    go.set()
    batches.close()
    return futures, tried


def test_what_arrives_meanwhile_is_done_together_and_in_order():
    futures, tried = held(lambda batch: [-n for n in batch], range(150))
    assert [future.result(0) for future in futures] == [-n for n in range(150)]
    assert tried == [[*range(100)], [*range(100, 150)]]


def test_one_items_failure_is_no_others():
    futures, _ = held(lambda batch: [6 / n for n in batch], [1, 2, 0, 3, 6])
    with pytest.raises(ZeroDivisionError):
        futures.pop(2).result(0)
    assert [future.result(0) for future in futures] == [6, 3, 2, 1]


def test_a_database_that_is_away_is_not_tried_for_each():
    def away(batch):
        raise OperationalError("", None, OSError())

    futures, tried = held(away, range(8))
    assert len(tried) == 1
    assert all(isinstance(future.exception(0), OperationalError) for future in futures)
