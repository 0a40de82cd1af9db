"""`gradrill serve` as operators meet it: processes, signals, proxies, metrics and logs."""

import json
import logging
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest

from benchmarks.topology import Web, free_port
from gradrill.base.logs import logging_to_stderr
from gradrill_graders.jobs import ProblemError
from tests.support import PCA, eventually, needing, run, start, submit

pytestmark = pytest.mark.long

EMAIL = "private@example.org"


@pytest.fixture(scope="module")
def web(stocked, tmp_path_factory):
    data = shutil.copytree(stocked, tmp_path_factory.mktemp("serving") / "data")
    environment = {
        "GRADRILL_DATA": str(data),
        "GRADRILL_METRICS_PORT": str(free_port()),
        "GRADRILL_TRUSTED_PROXIES": "10.0.0.0/8, 127.0.0.2",
    }
    with Web(environment, ["serve", "--processes", "2"]) as web:
        yield web


@pytest.fixture(scope="module")
def student(web):
    with web.client(EMAIL) as client:
        client.headers["Connection"] = "close"  # so that requests are spread over the processes
        yield client


def processes(web):
    children = psutil.Process(web.process.pid).children()
    return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def counted(web, labels):
    url = f"http://127.0.0.1:{web.environment['GRADRILL_METRICS_PORT']}/metrics"
    lines = httpx2.get(url, trust_env=False).text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(labels))


def test_metrics_add_up_across_processes_and_are_not_public(web, student):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(student.get, [f"/api/v1/exams/{n}" for n in range(40)]))
    labels = 'method="GET",route="/api/v1/exams/{id}"'
    eventually(lambda: counted(web, f'gradrill_requests_total{{{labels},status="404"}}') == 40)
    assert counted(web, f"gradrill_request_seconds_count{{{labels}}}") == 40
    assert student.get("/metrics").status_code == 404


def test_the_log_has_routes_and_nothing_private(web, student):
    submit(student, attempt := start(student), f"{PCA}# hush")
    student.get("/password?token=hush"), student.get("/hush")
    student.post("/login", data={"email": EMAIL, "password": "hush hush"})
    eventually(lambda: '"/login"' in web.output and "/submissions" in web.output)
    lines = [json.loads(line) for line in web.output.splitlines() if "Gradrill is at" not in line]
    requests = {(line.get("method"), line.get("route"), line.get("status")) for line in lines}
    assert ("POST", "/api/v1/attempts/{id}/submissions", 201) in requests
    for private in ("hush", EMAIL, attempt, student.headers["Authorization"].split()[1]):
        assert private not in web.output


def test_an_exception_is_logged_without_its_message(capfd):
    log = logging.getLogger("gradrill.test")
    with logging_to_stderr("info"):
        log.error("A problem failed: %s", ProblemError("hush", 7))
        try:
            int("hush")
        except ValueError:
            log.exception("It failed")
    problem, failure = map(json.loads, (text := capfd.readouterr().err).splitlines())
    assert problem["message"] == "A problem failed: ProblemError on line 7"
    assert (failure["error"], __file__ in failure["stack"][0]) == ("ValueError", True)
    assert "hush" not in text


def test_a_log_that_nobody_reads_holds_up_neither_work_nor_the_exit():
    script = f"""
import logging, {logging_to_stderr.__module__} as logs
with logs.logging_to_stderr("info"):
    for _ in range(2000):
        logging.getLogger("gradrill").info("x" * 200)
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 0


@pytest.mark.parametrize(("proxy", "trusted"), [("127.0.0.2", True), ("127.0.0.1", False)])
def test_only_a_trusted_proxy_can_say_that_it_was_https(web, proxy, trusted):
    form = {"email": f"via-{proxy}@example.org", "password": "correct horse"}
    with httpx2.Client(transport=httpx2.HTTPTransport(local_address=proxy)) as client:
        response = client.post(
            f"{web.url}/signup", data=form, headers={"X-Forwarded-Proto": "https"}
        )
    assert ("Secure" in response.headers["Set-Cookie"]) == trusted


def test_a_process_may_hold_thousands_of_connections(web):
    for process in processes(web):
        soft, hard = process.rlimit(resource.RLIMIT_NOFILE)
        assert soft >= min(hard, 65536)


def test_a_dead_process_is_replaced(web, student):
    (victim := processes(web)[0]).kill()
    victim.wait(30)
    assert [student.get(path).status_code for path in ("/livez", "/readyz")] == [200, 200]
    eventually(lambda: len(processes(web)) == 2)


def test_sigterm_ends_polls_and_finishes_what_is_in_hand(web, student):
    exam = student.post("/api/v1/exams", json={"problems": ["code-pca"]}).json()["id"]
    attempt = start(student)
    with ThreadPoolExecutor() as threads:
        poll = threads.submit(student.get, f"/api/v1/exams/{exam}?wait=300")
        sent = threads.submit(submit, student, attempt, needing("import time; time.sleep(1)"))
        eventually(lambda: student.get(f"/api/v1/attempts/{attempt}/submissions").json())
        assert web.stop() == 0
    assert (poll.result().status_code, poll.result().headers["Retry-After"]) == (503, "2")
    assert sent.result().json()["verdict"] == "correct"
    assert "Traceback" not in web.output
    web.start()


def test_no_process_outlives_a_killed_parent(web):
    descendants = psutil.Process(web.process.pid).children(recursive=True)
    web.kill()
    _, left = psutil.wait_procs(descendants, timeout=3)
    assert [process for process in left if process.status() != psutil.STATUS_ZOMBIE] == []


def test_processes_that_cannot_start_are_not_started_again(tmp_path):
    (tmp_path / "gradrill.sqlite3").write_text("not a database" * 99)
    result = run("serve", "--port", 0, "--processes", 2, "--data", tmp_path)
    assert (result.returncode, "Cannot open the database" in result.stderr) == (3, True)


def test_work_that_would_hold_up_a_stop_is_left_for_the_restart(stocked, tmp_path):
    web = Web({"GRADRILL_DATA": str(shutil.copytree(stocked, tmp_path / "data"))})
    impatient = "from gradrill.cli import main, serve; serve.SERVER_SECONDS = 1; main()"
    web.command[:1] = [sys.executable, "-c", impatient]
    with web, web.client() as student:
        attempt, server = start(student), psutil.Process(web.process.pid)
        frozen = [child for forker in server.children() for child in forker.children()]
        for process in frozen:
            process.suspend()
        sent = submit(student, attempt, PCA, wait=0).json()
        assert (web.stop(), "Some work was unfinished" in web.output) == (0, True)
        _, left = psutil.wait_procs(frozen, timeout=3)
        assert [process for process in left if process.status() != psutil.STATUS_ZOMBIE] == []
        web.start()
        graded = student.get(f"/api/v1/submissions/{sent['id']}?wait=60").json()
        assert graded["verdict"] == "correct"


def test_a_signal_that_a_library_swallows_during_the_start_still_stops_the_server(
    stocked, tmp_path
):
    script = """
import contextlib, signal
from gradrill.cli import main, serve

def careless(*arguments, usual=serve._open):
    with contextlib.suppress(KeyboardInterrupt):  # as a finaliser does
        signal.raise_signal(signal.SIGTERM)
    return usual(*arguments)

serve._open = careless
main()
"""
    data = shutil.copytree(stocked, tmp_path / "data")
    command = [sys.executable, "-c", script, "serve", "--port", "0", "--data", data]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, "unfinished" in ended.stderr) == (0, False)
