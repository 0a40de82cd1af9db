"""Variants are drawn before an exam opens."""

import pytest
from sqlalchemy import select

from gradrill.work.attempts import dealing, stock
from gradrill.work.attempts.stock import Stock
from gradrill.work.models.attempts import Attempt
from tests.classroom import begin, from_now
from tests.support import source_of


@pytest.mark.database("sqlite")
def test_they_are_dealt_once_and_then_drawn_afresh(context, course, monkeypatch):
    monkeypatch.setattr(dealing, "STOCK", own := Stock())
    monkeypatch.setattr(stock, "MIN_STUDENTS", 2)
    monkeypatch.setattr(stock, "_AT_ONCE", 1)
    ann, ben = map(course.enrol, ("ann", "ben"))
    course.set("gd-steps", title="Later", time_limit_seconds=600, opens_at=from_now(hours=1))
    exam = course.set("code-pca", time_limit_seconds=600, opens_at=from_now(minutes=5))
    while own.fill(context.database, context.grader):
        pass
    assert own.take(source_of("gd-steps")) is None

    course.change(exam, opens_at=from_now(minutes=-1))
    with monkeypatch.context() as patch:
        patch.setattr(context.grader.backend, "do", None)
        begin(ann, exam)
        begin(ben, exam)
    assert own.take(source_of("code-pca")) is None
    begin(course.enrol("cy"), exam)
    with context.database.reading() as session:
        assert len(set(map(repr, session.scalars(select(Attempt.variant))))) == 3
