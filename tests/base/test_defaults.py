"""Defaults that would otherwise hide a leak or a loss."""

from contextlib import closing
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import text

from gradrill.base.database import Database, new_id
from gradrill.base.settings import Settings
from gradrill.server.application import create_app


@pytest.mark.database("sqlite")
@pytest.mark.parametrize(("host", "secure"), [("gradrill.example.org", True), ("localhost", False)])
def test_a_cookie_is_secure_behind_a_proxy_that_is_not_listed(context, host, secure):
    app = create_app(replace(context, settings=Settings(url="https://gradrill.example.org")))
    client = TestClient(app, base_url=f"http://{host}", follow_redirects=False)
    response = client.post("/signup", data={"email": "a@example.org", "password": "correct horse"})
    assert ("Secure" in response.headers["set-cookie"]) == secure


@pytest.mark.parametrize(("given", "used"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_postgresql_always_waits_for_its_disk(postgres, given, used):
    url = f"{postgres.create(new_id(), 'stocked')}?options=-csynchronous_commit%3D{given}"
    with closing(Database(url)) as database, database.reading() as session:
        assert session.scalar(text("SHOW synchronous_commit")) == used
