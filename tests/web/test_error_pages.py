"""An error is told in plain words, and loses nothing that was typed."""

import sqlite3

import pytest
from sqlalchemy.exc import OperationalError

from tests.classroom import begin, ok
from tests.pages import HTML, form_on, page_of, parsed, said

pytestmark = pytest.mark.database("sqlite")

COURSE = {"title": 'A "long" <title>', "time_zone": "Asia/Tokyo"}


def titles(author):
    return [course["title"] for course in ok(author.get("/api/v1/courses"))]


def test_headings_are_plain(course):
    student, work = (
        course.enrol("a"),
        page_of(course.set("gd-steps", opens_at="2099-01-01T09:00", closes_at="2099-01-02T09:00")),
    )
    begin(student, begun := course.set("gd-steps", title="Begun"))
    deleting = course.teacher.post(f"{page_of(begun)}/delete", headers=HTML)
    for response, heading, words in [
        (deleting, "That could not be done", "cannot be deleted"),
        (student.get("/logout", headers=HTML), "There is nothing to show here", "only take a form"),
        (student.post(f"{work}/start", headers=HTML), "homework", "This opens on"),
        (
            course.teacher.post(f"{work}/regrades", headers=HTML),
            "Something in",
            "Problem is needed.",
        ),
    ]:
        assert parsed(response).h1.text.startswith(heading)
        assert words in said(response)


def test_a_form_sent_after_logging_out_can_be_sent_again(author):
    form = form_on(author, "/courses", "Create")
    credentials = author.headers.pop("Authorization")
    refused = form.send(**COURSE)
    assert parsed(refused).h1.text == "You have been logged out"
    author.headers["Authorization"] = credentials
    assert form_on(author, refused, "Send it again").send().status_code == 303
    assert titles(author) == [COURSE["title"]]


@pytest.mark.parametrize("broken", ["reading", "writing"])
def test_a_form_outlasts_the_database_being_down(context, author, monkeypatch, broken):
    def down(*_):
        raise OperationalError("", None, sqlite3.OperationalError("unable to open database file"))

    form = form_on(author, "/courses", "Create")
    with monkeypatch.context() as patch:
        patch.setattr(context.database, broken, down)
        refused = form.send(**COURSE)
    assert (refused.status_code, said(refused)[:29]) == (503, "The database is not answering")
    assert form_on(author, refused, "Send it again").send().status_code == 303
    assert titles(author) == [COURSE["title"]]


def test_an_error_after_the_form_was_acted_on_does_not_invite_a_second(author, monkeypatch):
    def down(*_):
        raise OperationalError("", None, sqlite3.OperationalError("disk I/O error"))

    form = form_on(author, "/courses", "Create")
    with monkeypatch.context() as patch:
        patch.setattr("gradrill.web.pages.courses.redirect", down)
        refused = form.send(**COURSE)
    assert "already been acted on" in said(form_on(author, refused, "Send it again").send())
    assert titles(author) == [COURSE["title"]]


def test_a_form_that_is_too_large_is_shown_whole(author):
    long = "word " * 300_000
    refused = form_on(author, "/courses", "Create").send(title=long, time_zone="UTC")
    assert refused.status_code == 413
    again = form_on(author, refused, "Send it again")
    assert (again.values["title"] == [long], again.values["time_zone"]) == (True, ["UTC"])
    assert again.send(title="Short").status_code == 303


def test_a_file_that_is_too_large_is_asked_for_again(course):
    form = form_on(course.teacher, f"/courses/{course.id}/roster", "Import")
    refused = form.send({"file": ("class.csv", b"x" * 2**21)})
    assert "Use a smaller file" in said(refused)
    assert parsed(refused).select_one("form[enctype] [type=file][name=file]")


def test_a_password_is_never_sent_back(visitor):
    form = form_on(visitor(), "/signup", "")
    refused = form.send(email="a@example.org", password="correct horse", next="x" * 2**20)
    assert "a@example.org" in refused.text
    assert "correct horse" not in refused.text


def test_another_sites_form_is_not_offered_again(author):
    refused = author.post("/courses", data=COURSE, headers=HTML | {"Sec-Fetch-Site": "cross-site"})
    assert (refused.status_code, parsed(refused).form) == (403, None)


def test_a_page_that_redraws_from_the_database_keeps_what_was_typed(course):
    form = form_on(course.teacher, f"/courses/{course.id}/settings", "Save")
    again = form_on(course.teacher, form.send(**COURSE | {"time_zone": "Tokyo"}), "Save")
    assert (again.values["title"], again.values["time_zone"]) == ([COURSE["title"]], ["Tokyo"])
