import re

import pytest

from tests.support import grade


@pytest.mark.long
def test_each_timeout_shortens_the_next_wait(grader):
    (part,) = grade(grader, "def pca(X, k):\n    while True: pass").parts
    limits = [re.search(r"limit of (\S+) s", t.message) for t in part.tests if t.status == "failed"]
    assert [float(limit[1]) for limit in limits] == [2, 0.5, 0.125, 0.05, 0.05, 0.05]
