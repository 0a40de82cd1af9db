"""A worker has no database, so a problem's files reach it through Redis, once."""

from types import SimpleNamespace

import pytest

from benchmarks.topology import Worker
from gradrill.base.cluster import backend
from gradrill.base.cluster.backend import CeleryBackend
from gradrill.base.cluster.broker import FILE, KEEP_SECONDS, Wanted
from gradrill_graders.files.pinning import files_of
from gradrill_graders.judging.grader import Grader
from tests.support import edited
from tests.with_files import RIGHT, TEXT, files, pinned

pytestmark = pytest.mark.long


def test_a_worker_is_sent_each_file_once_and_no_picture(broker, tmp_path, monkeypatch):
    monkeypatch.setattr(backend, "PATIENCE_SECONDS", 120)
    text = edited(TEXT, '["answers.npy"]', '["answers.npy", "empty", "large"]')
    source = pinned(tmp_path, text, files() | {"empty": b"", "large": bytes(3 * 2**20 + 1)})
    redis = broker.client()
    with (
        Worker({"GRADRILL_BROKER_URL": broker.url, "GRADRILL_WORKERS": "1"}),
        Grader(CeleryBackend(broker.url)) as remote,
    ):
        variant = remote.draw(source, 0)
        sent = redis.keys(FILE.format("*"))
        needed = [FILE.format(f.content.digest).encode() for f in files_of(source, "given", "kept")]
        assert set(sent) <= set(needed)
        assert all(redis.ttl(key) in (-2, *range(KEEP_SECONDS + 1)) for key in sent)
        redis.delete(*needed)
        for version in (source, f"# Another version.\n{source}"):
            assert remote.mark(version, variant, {"a": RIGHT}, 1).parts[0].verdict == "correct"
        assert not redis.keys(FILE.format("*"))

        other = files_of(pinned(tmp_path / "other", contents=files(1)), "kept")[0].content.digest
        assert not remote.backend._offer(SimpleNamespace(source=source), Wanted([other]))
