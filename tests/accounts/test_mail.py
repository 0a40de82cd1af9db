"""Users' text stays text in a message, and one bad message holds up no other."""

import email
import email.policy

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gradrill.base.mail import Undeliverable, _message
from gradrill.base.settings import Settings
from tests.accounts.test_access import smtp  # noqa: F401
from tests.classroom import ok
from tests.support import wait_while

INJECTION = "=?utf-8?q?x=0D=0ABcc:_z@x.org?="
PIECES = st.sampled_from([INJECTION, "=?", "?=", " ", "\r\n", "\0", "é", "a" * 70, '"', "(", ","])
HEADERS = 8


def received(to, subject):
    sent = _message(Settings(), to, subject, "Text").as_bytes()
    return email.message_from_bytes(sent, policy=email.policy.default)


@given(st.lists(PIECES, max_size=6).map("".join))
@example(INJECTION)
def test_a_subject_arrives_as_it_was_written(title):
    message = received("a@example.org", subject := f"Join {title} on Gradrill")
    assert (message["Subject"], len(message)) == (" ".join(subject.split()), HEADERS)


@given(st.lists(PIECES, max_size=3).map("".join))
@example("=?utf-8?q?x=0d=0abcc=3a_z?=")
def test_an_address_is_used_as_it_was_written_or_not_at_all(name):
    try:
        message = received(to := f"{name}@example.org", "Subject")
    except Undeliverable:
        return
    assert ([a.addr_spec for a in message["To"].addresses], len(message)) == ([to], HEADERS)


@pytest.mark.long
@pytest.mark.database("sqlite")
@pytest.mark.parametrize(
    ("answer", "outcome"),
    [("554 No", "refused this message"), ("451 Later", "keep trying"), (None, "keep trying")],
)
def test_a_message_that_fails_stops_no_other(course, smtp, monkeypatch, answer, outcome):  # noqa: F811
    accept = type(smtp.handler).handle_DATA

    async def handle(inbox, server, session, envelope):
        if not envelope.rcpt_tos[0].startswith("bad"):
            return await accept(inbox, server, session, envelope)
        if not answer:
            server.transport.abort()
        return answer

    monkeypatch.setattr(type(smtp.handler), "handle_DATA", handle)
    smtp.start()
    ok(course.teacher.patch(course.url, json={"title": INJECTION}))
    people = ("bad1", "good1", "bad2", "good2")
    ok(course.upload("name,email\n" + "".join(f"{p},{p}@example.org\n" for p in people)))
    wait_while(lambda: "Waiting" in str(course.roster()))
    outcomes = [member["mail_outcome"] for member in course.roster()]
    assert (outcomes[2:], all(outcome in bad for bad in outcomes[:2])) == (["Emailed."] * 2, True)
    assert {(m["Subject"], m["Bcc"]) for *_, m in smtp.handler} == {
        (f"Join {INJECTION} on Gradrill", None)
    }
