"""Jobs through a real Redis and real workers, and what happens when either fails."""

import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from limits import parse

from benchmarks.topology import Redis, Worker
from gradrill.base.cluster import backend
from gradrill.base.cluster.backend import CeleryBackend
from gradrill.base.cluster.broker import (
    ANY_WORKER,
    BACKGROUND,
    HELD,
    HELD_SINCE,
    KEEP_SECONDS,
    MARKING,
    QUICK,
    TASK,
    celery_app,
)
from gradrill.base.errors import TooOften
from gradrill.base.throttle import Throttle
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.backend import LOW_PRIORITY
from gradrill_graders.judging.grader import Grader
from gradrill_graders.sandbox import SandboxError
from tests.support import PCA, UNCENTRED_PCA, eventually, grade, needing, run, source_of, variant_of

SLOW = needing("import time; time.sleep(1)")
NEVER_SLOW = """
from gradrill.cli import main
from gradrill_graders.judging import places

places.QUICK_SECONDS = float("inf")
main()
"""


@pytest.fixture(scope="module")
def worker(broker):
    """No code gives up its one place, so one job is enough to fill it."""
    worker = Worker({"GRADRILL_BROKER_URL": broker.url, "GRADRILL_WORKERS": "1"})
    worker.command[:1] = [sys.executable, "-c", NEVER_SLOW]
    with worker:
        yield worker


@pytest.fixture
def remote(broker, worker, monkeypatch):
    monkeypatch.setattr(backend, "PATIENCE_SECONDS", 120)  # a worker may be slow to start
    with Grader(CeleryBackend(broker.url)) as grader:
        yield grader


@pytest.fixture
def meanwhile():
    with ThreadPoolExecutor(8) as threads:
        yield threads.submit


def running(broker):
    return broker.client().hlen(HELD)


def lasting(redis):
    """The keys that will not soon expire, but for those in which Celery keeps only names."""
    keys = (
        key for key in redis.scan_iter() if not key.startswith((b"_kombu", HELD_SINCE.encode()))
    )
    return [key for key in keys if redis.ttl(key) not in (-2, *range(KEEP_SECONDS + 1))]


def take(redis, queue=QUICK):
    """The id of a task, whose message is gone from its queue."""
    return json.loads(redis.brpop([queue], 30)[1])["headers"]["id"]


@pytest.fixture
def deserted():
    """A broker that seems to have a worker, whose part the test plays."""
    with Redis() as deserted:
        deserted.client().set(ANY_WORKER, "", ex=KEEP_SECONDS)
        yield deserted


def test_a_worker_gives_what_this_host_would(remote, grader):
    assert remote.draw(source_of("code-pca"), 3) == grader.draw(source_of("code-pca"), 3)
    theirs, ours = (grade(each, UNCENTRED_PCA) for each in (remote, grader))
    assert (theirs.verdict, theirs.parts[0].mistakes) == ("incorrect", ours.parts[0].mistakes)
    with pytest.raises(ProblemError, match="ZeroDivisionError") as caught:
        remote.describe("\n1 / 0")
    assert caught.value.line == 2


def test_only_an_explanation_that_is_quick_joins_the_marking(remote, monkeypatch):
    queues, send = [], remote.backend._send
    monkeypatch.setattr(remote.backend, "_send", lambda q, *job: queues.append(q) or send(q, *job))
    marked = source_of("code-pca"), variant_of("code-pca"), {"a": UNCENTRED_PCA}, 1
    wrong = remote.verdict(*marked)
    named = remote.explain(*marked, wrong, pointing=False, background=False)
    assert remote.explain(*marked, wrong)["a"].mistakes == named["a"].mistakes != ()
    assert remote.run_input(*marked[:2], "a", PCA, "1 + 1").printed == "2\n"
    assert queues == [MARKING, MARKING, BACKGROUND, MARKING]


@pytest.mark.long
def test_neither_background_work_nor_marking_holds_up_the_rest(broker, worker, remote, meanwhile):
    with Grader(CeleryBackend(broker.url, background=True)) as background:
        chores = [meanwhile(grade, background, SLOW) for _ in range(5)]
        eventually(lambda: running(broker) == 2)
        assert grade(remote, PCA).verdict == "correct"
        marking = [meanwhile(grade, remote, SLOW) for _ in range(2)]
        eventually(lambda: broker.client().llen(MARKING))  # left for another worker
        remote.draw(source_of("code-pca"), 0)
        assert not marking[-1].done()
        assert not all(chore.done() for chore in chores)
        assert {job.result().verdict for job in chores + marking} == {"correct"}
    servers = psutil.Process(worker.process.pid).children()
    assert {server.nice() for server in servers} == {os.nice(0), max(os.nice(0), LOW_PRIORITY)}


@pytest.mark.long
def test_slow_code_makes_room_for_a_quick_answer(meanwhile, monkeypatch):
    monkeypatch.setattr(backend, "PATIENCE_SECONDS", 120)
    with (
        Redis() as own,
        Worker({"GRADRILL_BROKER_URL": own.url, "GRADRILL_WORKERS": "1"}),
        Grader(CeleryBackend(own.url)) as remote,
    ):
        slow = [meanwhile(grade, remote, SLOW) for _ in range(3)]
        eventually(lambda: running(own) == 3)
        assert grade(remote, PCA).verdict == "correct"
        assert {job.result().verdict for job in slow} == {"correct"}


@pytest.mark.parametrize("fault", ["worker killed", "Redis emptied", "Redis restarted"])
@pytest.mark.long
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


@pytest.mark.long
def test_a_frozen_workers_job_goes_to_another(broker, worker, remote, meanwhile):
    job = meanwhile(grade, remote, SLOW)
    eventually(lambda: running(broker))
    worker.process.send_signal(signal.SIGSTOP)
    try:
        with Worker(worker.environment):
            assert job.result().verdict == "correct"
    finally:
        worker.process.send_signal(signal.SIGCONT)
    eventually(lambda: not running(broker))


def test_a_long_job_is_not_taken_for_a_lost_one(broker, remote, meanwhile):
    job, redis = meanwhile(grade, remote, needing("import time; time.sleep(2)")), broker.client()
    ((tag, delivered),) = eventually(lambda: redis.zrange(HELD_SINCE, 0, -1, withscores=True))
    eventually(lambda: (redis.zscore(HELD_SINCE, tag) or 0) > delivered, seconds=5)
    assert job.result().verdict == "correct"


def test_a_job_whose_message_is_lost_is_sent_again(deserted, meanwhile, monkeypatch):
    monkeypatch.setattr(backend, "KEEP_SECONDS", 1)
    with Grader(CeleryBackend(deserted.url)) as remote:
        job, redis = meanwhile(remote.describe, ""), deserted.client()
        take(redis)
        celery_app(deserted.url).backend.mark_as_done(take(redis), '"Sent again."')
        with pytest.raises(SandboxError, match="Sent again"):
            job.result()


def test_a_job_that_may_have_killed_a_worker_is_not_run_unasked(broker, worker):
    celery = celery_app(broker.url)
    task = celery.send_task(TASK, ["{}"], queue="elsewhere")
    message = json.loads(broker.client().rpop("elsewhere"))
    message["properties"]["delivery_info"] |= {"routing_key": QUICK, "redelivered": True}
    broker.client().lpush(QUICK, json.dumps(message))
    assert task.get(timeout=30) is None


def test_a_job_that_kills_its_workers_is_given_up(deserted, meanwhile):
    with Grader(CeleryBackend(deserted.url)) as remote:
        job, redis = meanwhile(remote.describe, ""), deserted.client()
        for _ in range(4):
            celery_app(deserted.url).backend.mark_as_done(take(redis), None)
        with pytest.raises(SandboxError, match="No worker finished"):
            job.result()
        assert not redis.exists(QUICK)


@pytest.mark.long
def test_a_worker_that_is_told_to_stop_finishes_its_job(broker, worker, remote, meanwhile):
    def check():
        return run("worker", "--check", env=os.environ | worker.environment).returncode

    assert check() == 0
    job = meanwhile(grade, remote, SLOW)
    eventually(lambda: running(broker))
    assert worker.stop() == 0
    assert (job.result().verdict, running(broker)) == ("correct", 0)
    eventually(lambda: check() == 3)
    worker.start()


def test_nothing_stays_in_redis(broker, remote, meanwhile):
    redis = broker.client()
    earlier = set(redis.keys("celery-task-meta-*"))
    jobs = [meanwhile(grade, remote, SLOW) for _ in range(2)]
    eventually(lambda: running(broker) and redis.llen(MARKING) and not lasting(redis))
    assert [job.result().verdict for job in jobs] == ["correct"] * 2
    eventually(lambda: not redis.exists(HELD, MARKING))
    assert (set(redis.keys("celery-task-meta-*")) - earlier, lasting(redis)) == (set(), [])


def test_a_worker_takes_only_json_and_logs_nothing_of_a_message(broker, worker, remote):
    celery = celery_app(broker.url)
    celery.send_task(TASK, ["hush"], queue=QUICK, serializer="pickle")
    celery.send_task("hush", ["hush"], queue=QUICK)
    celery.send_task(TASK, ["hush"], queue=QUICK)
    eventually(lambda: "A job could not be done" in worker.output)
    lines = [json.loads(line) for line in worker.output.splitlines()]
    assert {"ContentDisallowed", "KeyError"} <= {line.get("error") for line in lines}
    assert "hush" not in worker.output
    assert grade(remote, PCA).verdict == "correct"


@pytest.mark.long
def test_a_job_that_ends_while_redis_is_down_frees_its_slot(broker, worker, remote, meanwhile):
    job = meanwhile(grade, remote, SLOW)
    eventually(lambda: running(broker))
    broker.kill()
    time.sleep(2)  # so that the job ends meanwhile
    broker.start()
    assert job.result(timeout=60).verdict == "correct"
    assert all(json.loads(line) for line in worker.output.splitlines())


def test_with_no_worker_or_no_broker_a_job_fails(deserted, meanwhile, monkeypatch):
    monkeypatch.setattr(backend, "PATIENCE_SECONDS", 0.1)
    with Grader(CeleryBackend(deserted.url)) as remote:
        job, redis = meanwhile(remote.describe, ""), deserted.client()
        eventually(lambda: redis.llen(QUICK) and redis.delete(ANY_WORKER))
        with pytest.raises(SandboxError, match="No worker is running"):
            job.result()
        assert lasting(redis) == []
        deserted.stop()
        with pytest.raises(SandboxError, match="broker is not answering"):
            remote.describe("")


def success(result):
    return json.dumps({"status": "SUCCESS", "task_id": "ID", "result": result})


EXIT = {"exc_module": "builtins", "exc_type": "SystemExit", "exc_message": []}
RESULTS = {
    "not JSON": ("{", SandboxError),
    "not Celery's": ("[1]", SandboxError),
    "an exception": (success(EXIT).replace("SUCCESS", "FAILURE"), SandboxError),
    "not text": (success({"a": 1}), SandboxError),
    "not a reply": (success('{"type": "Run"}'), SandboxError),
    "too large": (success(json.dumps({"type": "Done", "result": "x" * 2**24})), SandboxError),
    "not a result": (success('{"type": "Done", "result": {"title": 1}}'), ProblemError),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_workers_result_is_not_trusted(deserted, meanwhile, monkeypatch, kind):
    monkeypatch.setattr(backend, "_MAX_SENDS", 1)
    result, failure = RESULTS[kind]
    with Grader(CeleryBackend(deserted.url)) as remote:
        job, redis = meanwhile(remote.describe, ""), deserted.client()
        id = take(redis)
        redis.set(f"celery-task-meta-{id}", result.replace("ID", id))
        with pytest.raises(failure):
            job.result(timeout=10)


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


def test_a_full_broker_is_not_taken_for_a_missing_worker(deserted):
    redis = deserted.client()
    redis.config_set("maxmemory", 1)
    with Grader(CeleryBackend(deserted.url)) as remote:
        with pytest.raises(SandboxError, match="broker is full"):
            remote.describe("")
        redis.delete(ANY_WORKER)  # as it soon is, since no worker can write it
        with pytest.raises(SandboxError, match="broker is full"):
            remote.start()
        redis.config_set("maxmemory", 0)
        with pytest.raises(SandboxError, match="No worker is running"):
            remote.start()


def test_a_papers_questions_are_drawn_in_few_tasks(remote, monkeypatch):
    sent, send = [], remote.backend._send
    monkeypatch.setattr(remote.backend, "_send", lambda *task: sent.append(task) or send(*task))
    paper = remote.draw_all([source_of("code-pca"), source_of("gd-steps")] * 3)
    assert [variant.parts[0].kind for variant in paper] == ["code", "matrix"] * 3
    assert len(sent) == 2
    with pytest.raises(ProblemError, match="ZeroDivisionError"):
        remote.draw_all([source_of("gd-steps"), "1 / 0"])


def test_a_worker_needs_a_broker():
    result = run("worker")
    assert (result.returncode, "GRADRILL_BROKER_URL" in result.stderr) == (2, True)


@pytest.mark.long
def test_another_celery_applications_messages_are_left_alone(broker, remote):
    redis = broker.client()
    redis.hset("unacked", "theirs", "{}")
    assert grade(remote, PCA).verdict == "correct"
    assert (redis.ttl("unacked"), redis.delete("unacked")) == (-1, 1)
