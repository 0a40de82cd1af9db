"""A course is driven through random steps, beside a model of what its marks and secrets must be."""

import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from unittest.mock import patch

import pytest

from gradrill.base.database import now
from gradrill_graders.jobs import ProblemError
from tests.classroom import MISKEYED, SLOPE, begin, ok, rows_of, slope, write
from tests.support import eventually, publish, submit

ROUNDS = 5
RELEASES = ["immediately", "after_close", "after_close", "withheld"]


@dataclass
class Paper:
    """One student at one assignment. Each answer is the slope plus one of these offsets."""

    attempt: str = ""
    sitting: str = ""
    offsets: list[int] = field(default_factory=list)
    faulty: list[int] = field(default_factory=list)
    override: int | None = None
    days: int = 0


@dataclass
class Work:
    title: str
    url: str
    closes_at: object
    papers: dict
    show_marks: str = "after_close"
    show_solutions: str = "after_close"


class Term:
    def __init__(self, course, context, later, seed):
        self.course, self.teacher, self.context, self.later = course, course.teacher, context, later
        self.rng, self.done = random.Random(seed), Counter()
        self.students = {name: course.enrol(name) for name in ("ann", "bob", "cy")}
        self.removed = set()
        self.keys = {}  # by version, the offset that it marks right
        self.publish()
        self.work = [self.set("Homework"), self.set("Exam", time_limit_seconds=3600)]

    def set(self, title, **rules):
        closes_at = now() + timedelta(days=3)
        rules |= {"closes_at": closes_at.isoformat(), "show_marks": "after_close"}
        papers = {name: Paper() for name in self.students}
        return Work(title, self.course.set("slope", title=title, **rules), closes_at, papers)

    def round(self):
        """Every kind of step, in a random order."""
        steps = [self.answer] * 4 + [self.fault, self.mark_again, self.regrade, self.override]
        steps += [self.extend, self.remove, self.publish, self.retire, self.reopen, self.release]
        steps += [self.finish, self.wait]
        for step in self.rng.sample(steps, len(steps)):
            work, name = self.rng.choice(self.work), self.rng.choice(list(self.students))
            self.done[step.__name__] += bool(step(work, name, work.papers[name]))
            self.check()

    # Each step says whether it was taken. The rules may refuse it, which must then change nothing.

    def answer(self, work, name, paper, into=None):
        student, offset = self.students[name], self.rng.choice([0, 0, 1000, 7])
        if not paper.attempt and student.post(f"{work.url}/start").is_success:
            (paper.attempt,) = begin(student, work.url)
            paper.sitting = ok(student.get(f"{work.url}/work"))["exam"]
        if not paper.attempt:
            return False
        # No two are the same text, since a resent answer keeps its grade.
        text = f"{slope(student, paper.attempt)} + {offset} + 0 * {self.done.total()}"
        taken = (write if paper.sitting else submit)(student, paper.attempt, text).is_success
        assert not (taken and name in self.removed)
        if taken:
            (paper.offsets if into is None else into).append(offset)
        return taken

    def fault(self, work, name, paper):
        work, paper = self.work[0], self.work[0].papers[name]
        with patch.object(self.context.grader, "verdict", side_effect=ProblemError("It broke.")):
            return self.answer(work, name, paper, paper.faulty)

    def mark_again(self, *_):
        work = self.work[0]
        count = ok(self.teacher.post(f"{work.url}/faults"))["submissions"]
        for paper in work.papers.values():
            paper.offsets, paper.faulty = paper.offsets + paper.faulty, []
        return count

    def publish(self, *_):
        offset = self.rng.choice([0, 1000])
        source = f"{MISKEYED if offset else SLOPE}\n# {len(self.keys)}"
        publish(self.teacher, "slope", source, audience="courses")
        self.keys[len(self.keys) + 1] = offset
        return True

    def retire(self, *_):
        return self.teacher.post("/api/v1/problems/slope/retire").is_success

    def regrade(self, work, *_):
        self.mark_again()
        self.settle()
        dry = self.teacher.post(f"{work.url}/regrades?wait=60", json={"problem": "slope"})
        url = f"/api/v1/regrades/{ok(dry)['id']}/apply?wait=60"
        return ok(self.teacher.post(url, json={"reason": "A fix."}))["status"] == "applied"

    def override(self, work, name, paper):
        given = {"points": self.rng.choice([None, 3, 8]), "reason": "Agreed."}
        url = f"{work.url}/scripts/{self.students[name].member}/overrides"
        if taken := self.teacher.post(url, json=given).is_success:
            paper.override = given["points"]
        return taken

    def extend(self, work, name, paper):
        url, days = f"{work.url}/extensions/{self.students[name].member}", self.rng.randrange(3)
        sent = self.teacher.put(url, json={"days": days}) if days else self.teacher.delete(url)
        if sent.is_success:
            paper.days = days
        return sent.is_success

    def remove(self, work, name, _):
        name = next(iter(self.removed), name)  # or put them back
        self.course.adjust(self.students[name], removed=name not in self.removed)
        self.removed ^= {name}
        return True

    def finish(self, _, name, __):
        self.answer(exam := self.work[1], name, paper := exam.papers[name])
        url = f"/api/v1/exams/{paper.sitting}/finish?wait=60"
        return paper.sitting and self.students[name].post(url).is_success

    def reopen(self, work, *_):
        work, name = self.work[1], self.rng.choice(list(self.students))
        url = f"{work.url}/scripts/{self.students[name].member}/reopen"
        return self.teacher.post(url, json={"minutes": 600, "even_if_seen": True}).is_success

    def release(self, work, *_):
        work.show_marks, work.show_solutions = self.rng.choices(RELEASES, k=2)
        rules = {"show_marks": work.show_marks, "show_solutions": work.show_solutions}
        return self.course.change(work.url, **rules)

    def wait(self, *_):
        self.later(hours=self.rng.choice([2, 31, 43]))
        return True

    def sittings(self, work):
        return {
            name: ok(self.students[name].get(f"/api/v1/exams/{paper.sitting}"))
            for name, paper in work.papers.items()
            if paper.sitting
        }

    def settle(self):
        """The gradebook, once nothing is being marked."""

        def book():
            self.sittings(self.work[1])  # which hands in any whose time is up
            found = ok(self.teacher.get(f"{self.course.url}/gradebook"))
            marks = (mark for row in found["students"] for mark in row["marks"])
            return all(mark["unsettled"] != "grading" for mark in marks) and found

        return eventually(book)

    def expected(self, name, paper, is_sitting):
        """The final mark, or None."""
        if paper.override is not None:
            return paper.override
        if not paper.attempt or is_sitting:
            return None
        version = ok(self.students[name].get(f"/api/v1/attempts/{paper.attempt}"))["version"]
        if self.keys[version] in (paper.offsets[-1:] if paper.sitting else paper.offsets):
            return 10
        return None if paper.faulty else 0

    def check(self):
        book = self.settle()
        plain, canvas = (rows_of(self.course.export(format)) for format in ("csv", "canvas"))
        assert {row["name"] for row in plain} == self.students.keys() - self.removed
        for work in self.work:
            column = [a["title"] for a in book["assignments"]].index(work.title)
            sitting = {n for n, exam in self.sittings(work).items() if exam["status"] == "running"}
            ends = max(work.closes_at + timedelta(days=p.days) for p in work.papers.values())
            is_out = {"immediately": True, "after_close": now() >= ends and not sitting}
            for row, line, canvas_line in zip(book["students"], plain, canvas[1:], strict=True):
                name, mark = row["member"]["name"], row["marks"][column]
                expected = self.expected(name, work.papers[name], name in sitting)
                assert (None if mark["unsettled"] else mark["points"]) == expected
                cells = {line[f"{work.title} (out of 10)"], canvas_line[work.title]}
                assert cells == {"" if expected is None else str(expected)}
                own = ok(self.students[name].get(f"{work.url}/work"))
                assert own["mark"] == (None if own["withheld"] else mark)
                assert own["withheld"] or is_out.get(work.show_marks)
                self.done["mark shown"] += not own["withheld"]
            for name, paper in work.papers.items():
                has_marks = is_out.get(work.show_marks) and name not in sitting
                has_keys = has_marks and is_out.get(work.show_solutions)
                if paper.attempt:
                    self.check_secrets(self.students[name], paper, has_marks, has_keys)

    def check_secrets(self, student, paper, may_see_marks, may_see_keys):
        attempt = f"/attempts/{paper.attempt}"
        sent = ok(student.get(f"/api/v1{attempt}/submissions"))
        if not may_see_marks and not paper.sitting:
            assert {submission["verdict"] for submission in sent} <= {None, "fault"}
        paths = [attempt, f"/api/v1{attempt}", f"/api/v1{attempt}/solution"]
        if paper.sitting:
            paths += [f"/exams/{paper.sitting}", f"/exams/{paper.sitting}/solutions"]
        sees_key = any("SECRET" in student.get(path).text for path in paths)
        assert may_see_keys or not sees_key
        self.done["key shown" if sees_key else "key withheld"] += 1


@pytest.mark.long
@pytest.mark.database("sqlite")
@pytest.mark.parametrize("seed", [0, 2])
def test_marks_agree_and_keys_keep_whatever_happens(course, context, later, few_seeds, seed):
    term = Term(course, context, later, seed)
    for _ in range(ROUNDS):
        term.round()
    assert len(+term.done) >= 15, term.done  # of 13 kinds of step and 3 of sight
