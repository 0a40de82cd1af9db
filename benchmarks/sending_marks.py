"""Sends a class's marks to a platform that throttles, and fails one request in ten.

A tenth of the marks change while they are being sent, and the server is killed half-way. It ends by
comparing the platform's gradebook with ours, and fails if any mark is missing or out of date.
"""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import click
import httpx2

from benchmarks.crowd import set_up, setup_option
from benchmarks.mock_platform import INSTRUCTOR, LEARNER, Answer, Asked, MockPlatform

_BURST = 20


class Weather:
    """A leaky bucket, as Canvas has, and then three ways to fail."""

    def __init__(self, rate: float) -> None:
        self.outcomes: Counter[str] = Counter()
        self._rate, self._room, self._at = rate, float(_BURST), time.monotonic()
        self._random, self._lock = random.Random(0), threading.Lock()

    def __call__(self, _: Asked, usual: Callable[[], Answer]) -> Answer:
        with self._lock:
            earlier, self._at = self._at, time.monotonic()
            self._room = min(self._room + self._rate * (self._at - earlier), _BURST)
            if self._room < 1:
                self.outcomes["throttled"] += 1
                as_canvas: Answer = 403, "403 Forbidden (Rate Limit Exceeded)"
                return self._random.choice([as_canvas, (429, "", {"Retry-After": "1"})])
            self._room -= 1
            if self._random.random() >= 0.1:
                self.outcomes["answered"] += 1
                return usual()
            self.outcomes[
                how := self._random.choice(["failed", "dropped", "taken, but dropped"])
            ] += 1
            if how == "taken, but dropped":
                usual()
            return (500, {"message": "Internal error"}) if how == "failed" else (0, "")


@click.command()
@setup_option
@click.option("--students", default=1000, show_default=True)
@click.option("--rate", default=50.0, show_default=True, help="Requests a second that it allows.")
def main(setup: str, students: int, rate: float) -> None:
    with (
        set_up(setup) as topology,
        topology.web.client("admin@example.org", "administrator") as staff,
        MockPlatform(
            lambda: httpx2.get(f"{topology.web.url}/lti/jwks", trust_env=False).json()
        ) as platform,
    ):
        staff.headers["Confirm"] = "true"
        course, work = connect(staff, platform, students)
        members = {row["member"]["name"]: row["member"]["id"] for row in gradebook(staff, course)}
        chance = random.Random(1)

        def give(name: str) -> None:
            given = {"points": chance.randrange(201) / 2, "reason": "Marked."}
            ask(staff, "POST", f"{work}/scripts/{members[name]}/overrides", json=given)

        def change_some() -> None:
            for name in chance.sample(sorted(platform.marks("exam")), students // 20):
                give(name)

        for name in members:
            give(name)
        early = len(platform.scores)
        platform.meddle = weather = Weather(rate)
        began = time.monotonic()
        ask(staff, "PATCH", work, json={"show_marks": "immediately"})
        until(lambda: len(platform.scores) >= students / 4)
        change_some()
        until(lambda: len(platform.scores) >= students / 2)
        topology.web.kill()
        topology.web.start()
        change_some()
        until(lambda: not ask(staff, "GET", f"{course}/platform")["columns"][0]["missing"], 1)
        seconds, theirs = time.monotonic() - began, platform.marks("exam")
        ours = {
            row["member"]["name"]: row["marks"][0]["points"] for row in gradebook(staff, course)
        }

    lost = len(ours.keys() - theirs.keys())
    stale = sum(theirs[name] != ours[name] for name in theirs)
    print(f"{len(ours):,} marks, to a platform that allows {rate:g} requests a second")
    print(f"  all had arrived {seconds:.0f} s after their release, with one kill -9 and restart")
    print(f"  requests: {', '.join(f'{n:,} {how}' for how, n in weather.outcomes.most_common())}")
    print(f"  lost: {lost}; out of date: {stale}; sent before their release: {early}")
    if lost or stale or early:
        raise SystemExit(1)


def connect(staff: httpx2.Client, platform: MockPlatform, students: int) -> tuple[str, str]:
    """The addresses of a course that has the platform's roster, and of its linked assignment."""

    def launch(opens: str = "", column: str = "") -> str:
        login = {"iss": platform.details["issuer"], "login_hint": "teacher"}
        location = staff.post("/lti/login", data=login).headers["location"]
        asked = dict(parse_qsl(urlsplit(location).query))
        token = platform.signed(
            platform.claims(asked["nonce"], "teacher", INSTRUCTOR, opens, column)
        )
        form = {"state": asked["state"], "id_token": token}
        return staff.post("/lti/launch", data=form).headers["location"]

    platform.roster = [
        {"user_id": f"s{n}", "name": f"s{n}", "roles": [LEARNER]} for n in range(students)
    ]
    given = {"name": "Platform", "addresses": [platform.url]}
    id = ask(staff, "POST", "/admin/platforms", json=given)["id"]
    ask(staff, "POST", f"/admin/platforms/{id}/registrations", json=platform.details)
    page = launch()
    staff.post(page, data={"account": "new"})
    staff.post(page, data={"title": "Large", "time_zone": "UTC"})
    course = staff.get(page).headers["location"]
    del staff.headers["Authorization"]  # from here on it is the instructor, by their cookie
    assignment = {
        "kind": "homework",
        "title": "Exam",
        "questions": [{"problems": ["gaussian-affine"], "marks": 100}],
        "closes_at": "2099-01-01T12:00",
        "show_marks": "withheld",
    }
    work = ask(staff, "POST", f"{course}/assignments", json=assignment)["id"]
    staff.get(launch(f"assignment:{work}", "exam"))
    until(lambda: ask(staff, "GET", f"{course}/platform")["read_at"], 1)
    return course, f"/assignments/{work}"


def gradebook(staff: httpx2.Client, course: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = ask(staff, "GET", f"{course}/gradebook")["students"]
    return rows


def ask(staff: httpx2.Client, method: str, path: str, **options: Any) -> Any:
    return staff.request(method, f"/api/v1{path}", **options).raise_for_status().json()


def until(condition: Callable[[], object], pause: float = 0.05) -> None:
    deadline = time.monotonic() + 900
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("It had not happened after 15 minutes.")
        time.sleep(pause)


if __name__ == "__main__":
    main()
