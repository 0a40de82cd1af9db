"""Every page of the demonstration course."""

import pytest

from tests.browser.test_accessibility import faults
from tests.classroom import ok
from tests.forked import ForkedServer
from tests.support import run


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    password = run("demo", folder, "--students", 22).stdout.split()[-1]
    assert run("demo", folder).returncode == 2  # it never adds to a folder that is in use
    with ForkedServer(folder) as server:
        server.password = password
        yield server


@pytest.mark.long
def test_it_is_labelled_really_marked_and_accessible(page, server):
    def log_in(name):
        form = {"email": f"{name}@demo.invalid", "password": server.password}
        page.request.post("/login", form=form)

    log_in("instructor")
    with server.client("instructor@demo.invalid", "instructor") as api:
        (course,) = ok(api.get("/api/v1/courses"))
        here = f"/courses/{course['id']}"
        link = ok(api.patch(f"/api/v1{here}", json={"join_link": "new"}))["join_link"]
        book, insight = (ok(api.get(f"/api/v1{here}/{end}")) for end in ("gradebook", "insight"))
    assert "Synthetic" in course["title"]
    assert all(row["member"]["name"].startswith("Synthetic") for row in book["students"])
    assert insight["mistakes"]
    member, work = book["students"][0]["member"]["id"], book["assignments"][-1]["id"]
    paths = ["", "/roster", "/gradebook", "/insight", "/assignments", f"/members/{member}"]
    paths = [here + path for path in paths]
    paths += [f"/assignments/{work}", f"/assignments/{work}/scripts/{member}", link]
    found = [fault for path in paths for fault in faults(page, path)]
    log_in("student001")
    assert found + faults(page, here) + faults(page, f"/assignments/{work}") == []
