"""Jobs through a real Redis and real workers, and what happens when either fails."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from limits import parse

from benchmarks.topology import Redis, Worker
from gradrill.base.cluster import bench
from gradrill.base.cluster.bench import ClusterBench
from gradrill.base.cluster.protocol import KEEP_SECONDS, Keys
from gradrill.base.errors import TooOften
from gradrill.base.throttle import Throttle
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.bench import LOW_PRIORITY
from gradrill_graders.judging.grader import Grader
from gradrill_graders.sandbox import SandboxError
from tests.support import PCA, UNCENTRED_PCA, eventually, grade, needing, run, source_of

SLOW = needing("import time; time.sleep(1)")


@pytest.fixture(scope="module")
def worker(broker):
    with Worker({"GRADRILL_BROKER_URL": broker.url, "GRADRILL_WORKERS": "1"}) as worker:
        yield worker


@pytest.fixture
def remote(broker, worker):
    with Grader(ClusterBench(broker.url)) as grader:
        yield grader


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor(8) as threads:
        yield threads.submit


def running(broker):
    return broker.client().keys("gradrill:running:*")


def test_a_worker_gives_what_this_host_would(remote, grader):
    assert remote.draw(source_of("code-pca"), 3) == grader.draw(source_of("code-pca"), 3)
    theirs, ours = (grade(each, UNCENTRED_PCA) for each in (remote, grader))
    assert (theirs.verdict, theirs.parts[0].mistakes) == ("incorrect", ours.parts[0].mistakes)
    with pytest.raises(ProblemError, match="ZeroDivisionError") as caught:
        remote.describe("\n1 / 0")
    assert caught.value.line == 2


def test_neither_background_work_nor_marking_holds_up_the_rest(broker, worker, remote, meanwhile):
    with Grader(ClusterBench(broker.url, background=True)) as background:
        chores = [meanwhile(grade, background, SLOW) for _ in range(5)]
        eventually(lambda: len(running(broker)) == 2)
        assert grade(remote, PCA).verdict == "correct"
        marking = [meanwhile(grade, remote, SLOW) for _ in range(2)]
        eventually(lambda: broker.client().llen("gradrill.marking"))  # left for another worker
        remote.draw(source_of("code-pca"), 0)
        assert not marking[-1].done()
        assert not all(chore.done() for chore in chores)
        assert {job.result().verdict for job in chores + marking} == {"correct"}
    servers = psutil.Process(worker.process.pid).children()
    assert {server.nice() for server in servers} == {os.nice(0), max(os.nice(0), LOW_PRIORITY)}


@pytest.mark.parametrize("fault", ["worker killed", "Redis emptied", "Redis restarted"])
def test_a_job_outlasts(fault, broker, worker, remote, meanwhile):
    jobs = [meanwhile(grade, remote, SLOW) for _ in range(2)]  # one runs, and one is queued
    eventually(lambda: running(broker))
    if fault == "Redis emptied":
        broker.client().flushall()
    else:
        victim = worker if fault == "worker killed" else broker
        victim.kill()
        victim.start()
    assert [job.result().verdict for job in jobs] == ["correct"] * 2


def test_a_job_whose_message_is_lost_is_announced_again(broker, remote, meanwhile):
    jobs = [meanwhile(grade, remote, SLOW) for _ in range(2)]
    eventually(lambda: running(broker) and broker.client().delete("gradrill.marking"))
    assert [job.result().verdict for job in jobs] == ["correct"] * 2


def test_a_worker_that_is_told_to_stop_finishes_its_job(broker, worker, remote, meanwhile):
    def check():
        return run("worker", "--check", env=os.environ | worker.environment).returncode

    assert check() == 0
    job = meanwhile(grade, remote, SLOW)
    eventually(lambda: running(broker))
    assert worker.stop() == 0
    assert job.result().verdict == "correct"
    eventually(lambda: check() == 3)
    worker.start()


def test_nothing_stays_in_redis(broker, remote):
    grade(remote, PCA)
    redis = broker.client()
    lasting = [key for key in redis.scan_iter() if redis.ttl(key) not in range(KEEP_SECONDS + 1)]
    assert [key for key in lasting if redis.exists(key) and b"_kombu.binding" not in key] == []


def test_with_no_worker_or_no_broker_a_job_fails(broker, monkeypatch):
    monkeypatch.setattr(bench, "PATIENCE_SECONDS", 0.1)
    with Redis() as deserted, Grader(ClusterBench(deserted.url)) as remote:
        with pytest.raises(SandboxError, match="No worker"):
            remote.describe("")
        redis = deserted.client()
        assert all(redis.ttl(key) > 0 for key in redis.scan_iter() if b"_kombu" not in key)
        deserted.stop()
        with pytest.raises(SandboxError, match="broker is not answering"):
            remote.describe("")


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (b"\xff", SandboxError),
        (b'{"type": "Run"}', SandboxError),
        (b'{"type": "Done", "result": "%s"}' % (b"x" * 2**24), SandboxError),
        (b'{"type": "Done", "result": {"title": 1}}', ProblemError),
    ],
    ids=["not JSON", "not a reply", "too large", "not a result"],
)
def test_a_workers_reply_is_not_trusted(broker, meanwhile, reply, failure):
    with Redis() as deserted, Grader(ClusterBench(deserted.url)) as remote:
        job, redis = meanwhile(remote.describe, ""), deserted.client()
        (key,) = eventually(lambda: redis.keys("gradrill:waiting:*"))
        redis.rpush(Keys.of(key.decode().rpartition(":")[2]).reply, reply)
        with pytest.raises(failure):
            job.result()


def test_rate_limits_are_shared_and_outlast_the_broker(broker):
    def allowed(*throttles):
        count = 0
        for throttle in throttles:
            with suppress(TooOften):
                throttle.count(parse("3 per minute"), "tries", "a@example.org")
                count += 1
        return count

    with Redis() as redis:
        one, another = Throttle(redis.url), Throttle(redis.url)
        assert allowed(one, another, one, another, one) == 3
        (key,) = redis.client().keys()
        assert b"example" not in key
        redis.kill()
        assert allowed(*[one] * 5) == 3


def test_a_worker_needs_a_broker():
    result = run("worker")
    assert (result.returncode, "GRADRILL_BROKER_URL" in result.stderr) == (2, True)
