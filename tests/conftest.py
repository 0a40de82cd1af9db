import os

import pytest
from hypothesis import settings

from gradrill_graders.grader import Grader

# Tests run side by side on tiny arrays, where a BLAS thread pool only gets in the way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def grader():
    with Grader() as grader:
        yield grader


@pytest.fixture(scope="session")
def grader_without_landlock():
    with Grader(use_landlock=False) as grader:
        yield grader


@pytest.fixture(params=["grader", "grader_without_landlock"])
def either_grader(request):
    return request.getfixturevalue(request.param)
