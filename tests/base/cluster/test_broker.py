"""One broker URL means the same to Celery, its results and the rate limits."""

import os
from urllib.parse import quote

import pytest
from kombu import pools
from kombu.exceptions import OperationalError
from limits import parse
from redis import RedisError

from benchmarks.topology import Redis, Worker, free_port
from gradrill.base.cluster.backend import CeleryBackend
from gradrill.base.cluster.broker import QUICK, TASK, celery_app, connect
from gradrill.base.throttle import Throttle
from gradrill_graders.judging.grader import Grader
from gradrill_graders.sandbox import SandboxError
from tests.support import PCA, eventually, grade, program, run

PASSWORD = "p@ss;w/rd?%41#"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """Signed by itself, for 127.0.0.1 and no other name."""
    folder = tmp_path_factory.mktemp("tls")
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    words += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    assert run(*words.split(), command=program("openssl"), cwd=folder).returncode == 0
    return folder / "certificate.pem"


@pytest.fixture(scope="module")
def secure(certificate):
    """A URL with no path, for a real Redis that speaks TLS."""
    port, key = str(free_port()), certificate.with_name("key.pem")
    command = [program("redis-server"), "--save", "", "--requirepass", PASSWORD, "--tls-port", port]
    command += ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    with Redis(command):
        yield f"rediss://:{quote(PASSWORD, safe='')}@127.0.0.1:{port}"


def reached_by(url):
    """Which of a server's connections work."""
    pools.reset()  # which outlive an app, and take no notice of its TLS options
    celery, reached = celery_app(url), set()
    for name, use in {
        "messages": lambda: celery.send_task(TASK, queue=QUICK, ignore_result=True),
        "results": lambda: celery.backend.get("any"),
        "limits": lambda: connect(url).ping(),
    }.items():
        try:
            use()
            reached.add(name)
        except (RedisError, OperationalError) as error:
            assert "certificate verify failed" in str(error)  # noqa: PT017
    return reached


@pytest.mark.parametrize(
    ("host", "query", "accepted"),
    [
        ("127.0.0.1", "", False),
        ("127.0.0.1", "ssl_cert_reqs=", False),
        ("127.0.0.1", "ssl_cert_reqs=CERT_REQUIRED", False),
        ("127.0.0.1", "ssl_cert_reqs=optional", False),
        ("localhost", "ssl_ca_certs={}", False),
        ("127.0.0.1", "ssl_ca_certs={}", True),
        ("127.0.0.1", "ssl_ca_certs={}&ssl_cert_reqs=CERT_REQUIRED", True),
        ("127.0.0.1", "ssl_ca_certs={}&ssl_cert_reqs=required", True),
        ("localhost", "ssl_cert_reqs=CERT_NONE", True),
    ],
)
def test_a_certificate_is_checked_unless_the_url_says(secure, certificate, host, query, accepted):
    url = f"{secure.replace('127.0.0.1', host)}/1?{query.format(certificate)}"
    assert reached_by(url) == ({"messages", "results", "limits"} if accepted else set())


def test_everything_goes_where_the_url_says(secure, certificate, broker, monkeypatch):
    for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
        monkeypatch.setenv(f"CELERY_{name}", broker.url)
    for name in ("LOADER", "CONFIG_MODULE"):
        monkeypatch.setenv(f"CELERY_{name}", "missing")
    url = f"{secure}/3?db=2&ssl_ca_certs={certificate}"
    with Worker({"GRADRILL_BROKER_URL": url}), Grader(CeleryBackend(url)) as remote:
        assert grade(remote, PCA).verdict == "correct"
        Throttle(url).count(parse("3 per minute"), "tries", "someone")
    redis = connect(url)
    assert (redis.client_info()["db"], len(redis.keys("gradrill:limits*"))) == (2, 1)
    assert not redis.info("keyspace").keys() & {"db0", "db3"}
    assert broker.client().keys() == []


def test_a_worker_says_why_it_distrusts_the_broker(secure):
    with Worker({"GRADRILL_BROKER_URL": secure}) as worker:
        eventually(lambda: "certificate verify failed" in worker.output)
        assert worker.stop() == 0
        assert quote(PASSWORD, safe="") not in worker.output


@pytest.mark.parametrize(
    ("scheme", "query"),
    [
        ("redis", "db=two"),
        ("redis", "colour=red"),
        ("redis", "ssl_cert_reqs=required"),
        ("rediss", "ssl_cert_reqs=maybe"),
    ],
)
def test_an_option_that_is_not_understood_is_refused(broker, scheme, query):
    with pytest.raises(SandboxError, match=f"GRADRILL_BROKER_URL.*{query.partition('=')[0]}"):
        CeleryBackend(f"{broker.url.replace('redis', scheme)}?{query}")


@pytest.mark.parametrize("words", [["worker"], ["worker", "--check"], ["serve", "--port", "0"]])
def test_a_command_names_the_option_and_not_the_password(broker, tmp_path, words):
    given = {"GRADRILL_BROKER_URL": f"{broker.url}?colour=red", "GRADRILL_DATA": str(tmp_path)}
    result = run(*words, env=os.environ | given)
    assert (result.returncode, "option colour" in result.stderr) == (3, True)
    assert broker.url not in result.stderr
