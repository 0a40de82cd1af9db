"""`gradrill serve`, forked from a process that has loaded the app, to save seconds each time."""

import multiprocessing
import os

from gradrill.catalogue import publishing
from gradrill.cli import main
from gradrill.server.application import routers_in
from gradrill.web import api, pages, rendering
from tests.support import Server

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.forked", "gradrill.cli.serve", "gradrill.server.runtime"])

routers_in(api), routers_in(pages)
for name in rendering._TEMPLATES.list_templates(["html"]):
    rendering._TEMPLATES.get_template(name)


def _serve(words, environment, output, seeds):
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(output.fileno(), 1)
    publishing.SEEDS = seeds
    main(["serve", *words])


class ForkedServer(Server):
    """Its publishing check tries this many seeds."""

    def __init__(self, data, seeds=publishing.SEEDS):
        super().__init__(data)
        self.seeds = seeds

    def __exit__(self, *_):
        self.process.terminate()
        self.process.join(60)
        assert self.process.exitcode is not None

    def start(self):
        words = ["--port", str(self.port), "--data", str(self.data)]
        self.output, theirs = _FORKS.Pipe(duplex=False)
        with theirs:
            given = words, dict(os.environ), theirs, self.seeds
            self.process = _FORKS.Process(target=_serve, args=given, daemon=True)
            self.process.start()
        with os.fdopen(self.output.fileno(), closefd=False) as output:
            self.note_address(output.readline())

    def kill(self):
        self.process.kill()
        self.process.join()
