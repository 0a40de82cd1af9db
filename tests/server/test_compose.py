"""docker-compose.yml, as Compose reads it, and its commands run as local processes."""

import json
import os
import re
import secrets
import shutil
from contextlib import ExitStack

import psutil
import pytest

from benchmarks.topology import Postgres, Redis, Web, Worker, postgres_program
from gradrill.catalogue import starters
from tests.support import PCA, ROOT, eventually, program, publish, run, start, submit, with_gradrill

GIVEN = {
    "POSTGRES_PASSWORD": secrets.token_hex(),
    "REDIS_PASSWORD": secrets.token_hex(),
    "TORCH_INDEX": "https://index.example.org/cpu",
}


def config(given):
    plugin = shutil.which("docker") and not run("compose", "version", command="docker").returncode
    command, *words = ["docker", "compose"] if plugin else [program("docker-compose")]
    words += ["--env-file", os.devnull, "config", "--format", "json"]
    kept = {name: os.environ[name] for name in ("PATH", "HOME")}
    return run(*words, command=command, cwd=ROOT, env=kept | given)


@pytest.fixture(scope="module")
def compose():
    result = config(GIVEN)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("missing", GIVEN)
def test_there_is_no_default_secret(missing):
    result = config({name: value for name, value in GIVEN.items() if name != missing})
    assert (result.returncode, missing in result.stderr) == (1, True)


def test_every_service_is_confined_and_watched(compose):
    image_user = re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[-1]
    for service in compose["services"].values():
        assert (image_user if "build" in service else service["user"]) not in ("root", "0")
        assert not service.keys() & {"privileged", "cap_add", "network_mode", "pid", "devices"}
        assert service["cap_drop"] == ["ALL"]
        assert all(volume["type"] == "volume" for volume in service.get("volumes", []))
        assert service["healthcheck"]["test"]
    assert compose["services"]["postgres"]["volumes"]


def test_only_the_server_is_published_and_workers_cannot_reach_the_database(compose):
    services, worker = compose["services"], compose["services"]["worker"]
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert [port["host_ip"] for port in services["web"]["ports"]] == ["127.0.0.1"]
    assert not worker["networks"].keys() & services["postgres"]["networks"].keys()
    assert all(compose["networks"][name]["internal"] for name in worker["networks"])
    assert GIVEN["POSTGRES_PASSWORD"] not in json.dumps(worker)
    assert not worker.keys() & {"container_name", "hostname", "volumes"}  # so it can be scaled


@pytest.mark.long
def test_its_commands_grade_publish_and_end_an_exam(compose):
    program("redis-server"), program(postgres_program("initdb"))
    services = compose["services"]
    database = services["postgres"]["environment"]
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(password=database["POSTGRES_PASSWORD"]))
        postgres.create(database["POSTGRES_DB"])
        redis = stack.enter_context(Redis(services["redis"]["command"]))

        def local(value):
            text = json.dumps(value).replace("postgres:5432", f"127.0.0.1:{postgres.port}")
            return json.loads(text.replace("redis:6379", f"127.0.0.1:{redis.port}"))

        def service(kind, name):
            assert services[name]["command"][0] == "gradrill"
            return kind(local(services[name]["environment"]), services[name]["command"][1:])

        workers = [stack.enter_context(service(Worker, "worker")) for _ in range(2)]
        web = stack.enter_context(service(Web, "web"))
        student = stack.enter_context(web.client())
        author = stack.enter_context(web.client("author@example.org", "instructor"))

        assert submit(student, start(student), PCA).json()["verdict"] == "correct"
        publish(author, "mine", starters.source("number"))
        paper = {"problems": ["code-pca", "mine"], "time_limit_seconds": 3}
        exam = student.post("/api/v1/exams", json=paper).json()
        draft = f"/api/v1/attempts/{exam['attempts'][0]['id']}/draft"
        assert student.put(draft, json={"answers": {"a": PCA}}).status_code == 200
        ended = student.get(f"/api/v1/exams/{exam['id']}?wait=60").json()
        assert (ended["status"], 0 < ended["score"] < 1) == ("finished", True)

        descendants = psutil.Process(web.process.pid).children(recursive=True)
        assert not any("forkserver" in " ".join(process.cmdline()) for process in descendants)
        for name, environment in (("web", {}), ("worker", workers[0].environment)):
            _, command, *words = services[name]["healthcheck"]["test"]
            words = [word.replace(":8000", f":{web.port}") for word in words]
            here = with_gradrill() | environment | {"no_proxy": "*"}
            assert run(*words, command=command, env=here).returncode == 0

        for worker in workers:
            worker.kill()
        eventually(lambda: student.get("/healthz").status_code == 503)
        assert student.get("/readyz").headers["Retry-After"] == "5"
        practice = student.get("/api/v1/attempts").json()[-1]["id"]
        assert student.put(f"/api/v1/attempts/{practice}/draft", json={"answers": {}}).is_success
