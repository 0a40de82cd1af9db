from contextlib import suppress

import psutil
import pytest

from gradrill_graders.judging.grader import Grader


class Watched(Grader):
    """A grader whose processes a test may look at, stop and kill."""

    def __init__(self):
        super().__init__()
        self.start()

    def server(self, kind):
        entry = {
            "judges": "gradrill_graders.judging.judge",
            "students": "gradrill_graders.code.runner",
        }
        return psutil.Process(self.backend._server(entry[kind])._process.pid)

    def living(self, kind):
        found = []
        for child in self.server(kind).children():
            with suppress(psutil.NoSuchProcess):
                found += [child] * (child.status() != psutil.STATUS_ZOMBIE)
        return found

    def signal(self, kind, number):
        for child in self.living(kind):
            with suppress(psutil.NoSuchProcess):
                child.send_signal(number)


@pytest.fixture(scope="module")
def watched():
    with Watched() as grader:
        yield grader
