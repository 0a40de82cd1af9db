"""A course on the mock platform, driven as its people's browsers would drive it."""

from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from sqlalchemy import update

from benchmarks.mock_platform import INSTRUCTOR, LEARNER, MockPlatform
from gradrill.base.database import now
from gradrill.lms import keys
from gradrill.lms.models import Delivery, Registration
from gradrill.lms.rounds import Rounds
from tests.classroom import Classroom, ok
from tests.pages import HTML, form_on

CROSS_SITE = HTML | {"Sec-Fetch-Site": "cross-site"}


@pytest.fixture(scope="session")
def spare_key():
    return keys._new_key()


@pytest.fixture(autouse=True)
def by_hand(monkeypatch, spare_key):
    """Tests make the rounds themselves, and so never wait for one."""
    monkeypatch.setattr("gradrill.server.runtime.Rounds", lambda _: lambda: None)
    monkeypatch.setattr("gradrill.lms.rounds._ROUND_SECONDS", 600)
    monkeypatch.setattr("gradrill.lms.sending._BATCH_SECONDS", 600)
    made = {name: getattr(spare_key, name) for name in ("id", "private", "public")}
    monkeypatch.setattr(keys, "_new_key", lambda: type(spare_key)(**made, created_at=now()))


@pytest.fixture
def admin(client_for):
    return client_for("admin@example.org", "administrator")


@pytest.fixture
def lms(context, visitor, admin):
    """Registered, with no course connected."""
    with MockPlatform(lambda: {"keys": keys.published(context.database)}) as platform:
        yield Lms(platform, context.database, visitor, admin)


@pytest.fixture
def course(lms, author, client_for):
    """A course of `author`'s, which they have connected."""
    room = Classroom(author, client_for)
    page = lms.launch("teacher", INSTRUCTOR, browser=author)
    page = lms.follow(author, form_on(author, page, "That is me").send())
    lms.follow(author, form_on(author, page, "Use this course").send(), until=room.id)
    return room


class Lms:
    def __init__(self, platform, database, visitor, admin):
        self.platform, self.database, self.visitor, self.admin = platform, database, visitor, admin
        given = {"name": "Canvas", "addresses": [platform.url]}
        self.url = (
            f"/api/v1/admin/platforms/{ok(admin.post('/api/v1/admin/platforms', json=given))['id']}"
        )
        ok(admin.post(f"{self.url}/registrations", json=platform.details))

    def log_in(self, browser, headers=(), **asked):
        details = self.platform.details
        usual = {"iss": details["issuer"], "client_id": details["client_id"], "login_hint": "7"}
        return browser.post("/lti/login", data=usual | asked, headers=CROSS_SITE | dict(headers))

    def form(self, browser, user="ada", role=LEARNER, opens="", column="", claims=()):
        """What the platform would have the browser post."""
        asked = dict(parse_qsl(urlsplit(self.log_in(browser).headers["location"]).query))
        said = self.platform.claims(asked["nonce"], user, role, opens, column) | dict(claims)
        said = {name: value for name, value in said.items() if value is not None}
        return {"state": asked["state"], "id_token": self.platform.signed(said)}

    def post(self, browser, form):
        return self.follow(browser, browser.post("/lti/launch", data=form, headers=CROSS_SITE))

    def follow(self, browser, response, until=""):
        """As far as a page of the launch, or the redirect that leaves it."""
        while response.headers.get("location", "").startswith("/lti/"):
            response = browser.get(response.headers["location"], headers=HTML)
        assert until in response.headers.get("location", ""), response.text
        return response

    def launch(self, *who, browser=None, **what):
        browser = browser or self.visitor()
        return self.post(browser, self.form(browser, *who, **what))

    def student(self, user, assignment="", column="", **claims):
        """A browser that has been let in."""
        opens = assignment and f"assignment:{assignment.rpartition('/')[2]}"
        browser, named = self.visitor(), {"name": user} | claims
        response = self.launch(user, browser=browser, opens=opens, column=column, claims=named)
        assert response.status_code == 303, response.text
        return browser

    def round(self):
        """As by a server that has just started."""
        Rounds(self.database)()

    def later(self):
        """A round, after every wait has passed."""
        past = now() - timedelta(seconds=1)
        with self.database.writing() as session:
            session.execute(update(Delivery).values(retry_at=past))
            session.execute(update(Registration).values(paused_until=past))
        self.round()

    def requests(self, ending):
        return [asked for asked in self.platform.asked if asked.path.endswith(ending)]
