"""What one account can store. The limits are made small, so that they are soon reached."""

import pytest

from gradrill.accounts import quota
from tests.classroom import SLOPE
from tests.support import put

LIMIT = 200_000


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(quota, "MAX_BYTES", LIMIT)


def test_an_authors_problems_count(author):
    saves = [put(author, "slope", f"{SLOPE}\n# {letter * 90_000}") for letter in "abcd"]
    assert [response.status_code for response in saves] == [200, 200, 200, 413]
