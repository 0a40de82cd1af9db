import pytest

from benchmarks.topology import Redis
from tests.support import program


@pytest.fixture(scope="module")
def broker():
    program("redis-server")
    with Redis() as broker:
        yield broker
