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
SECTIONS = ["A", "B"]
RELEASES = ["immediately", "after_close", "after_close", "withheld"]


@dataclass
class Paper:
    """One student at one assignment. Each answer is the slope plus one of these offsets."""

    attempt: str = ""
    sitting: str = ""
    offsets: list[tuple] = field(default_factory=list)  # each with its time
    faulty: list[tuple] = field(default_factory=list)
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
    dates: dict = field(default_factory=dict)  # by section, when it opens and closes
    is_exam: bool = False


class Term:
    def __init__(self, course, context, later, seed):
        self.course, self.teacher, self.context, self.later = course, course.teacher, context, later
        self.rng, self.done = random.Random(seed), Counter()
        self.students = {name: course.enrol(name) for name in ("ann", "bob", "cy")}
        self.removed = set()
        for name in SECTIONS:
            ok(self.teacher.post(f"{course.url}/sections", json={"name": name}))
        self.sections = {"ann": ["A"], "bob": ["B"], "cy": []}
        for name, sections in self.sections.items():
            course.adjust(self.students[name], sections=sections)
        self.assistant = course.enrol("tia", "assistant")
        course.adjust(self.assistant, sections=["A"])
        self.began_at = now()
        self.keys = {}  # by version, the offset that it marks right
        self.publish()
        self.work = [self.set("Homework"), self.set("Exam", time_limit_seconds=3600)]

    def set(self, title, **rules):
        closes_at = now() + timedelta(days=3)
        rules |= {"closes_at": closes_at.isoformat(), "show_marks": "after_close"}
        papers = {name: Paper() for name in self.students}
        url = self.course.set("slope", title=title, **rules)
        return Work(title, url, closes_at, papers, is_exam="time_limit_seconds" in rules)

    def round(self):
        """Every kind of step, in a random order."""
        steps = [self.answer] * 4 + [self.fault, self.mark_again, self.regrade, self.override]
        steps += [self.extend, self.remove, self.publish, self.retire, self.reopen, self.release]
        steps += [self.finish, self.wait, self.move, self.date]
        for step in self.rng.sample(steps, len(steps)):
            work, name = self.rng.choice(self.work), self.rng.choice(list(self.students))
            self.done[step.__name__] += bool(step(work, name, work.papers[name]))
            self.check()

    # Each step says whether it was taken. The rules may refuse it, which must then change nothing.

    def answer(self, work, name, paper, into=None):
        student, offset = self.students[name], self.rng.choice([0, 0, 1000, 7])
        opens_at, closes_at = self.window(work, name)
        is_open = opens_at <= now() < closes_at + timedelta(days=paper.days)
        if not paper.attempt:
            may_start = is_open and name not in self.removed
            assert student.post(f"{work.url}/start").is_success == may_start
        if not paper.attempt and may_start:
            (paper.attempt,) = begin(student, work.url)
            paper.sitting = ok(student.get(f"{work.url}/work"))["exam"]
        if not paper.attempt:
            return False
        # No two are the same text, since a resent answer keeps its grade.
        text = f"{slope(student, paper.attempt)} + {offset} + 0 * {self.done.total()}"
        taken = (write if paper.sitting else submit)(student, paper.attempt, text).is_success
        assert not (taken and name in self.removed)
        if taken:
            (paper.offsets if into is None else into).append((offset, now()))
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

    def move(self, _, name, __):
        sections = self.rng.sample(SECTIONS, self.rng.randrange(3))
        url = f"{self.course.url}/members/{self.students[name].member}"
        if taken := self.teacher.patch(url, json={"sections": sections}).is_success:
            self.sections[name] = sections
        return taken

    def date(self, work, *_):
        """Gives a section its own dates, or takes them away."""
        section, opens_at = (
            self.rng.choice(SECTIONS),
            now() + timedelta(hours=self.rng.choice([-1, 20])),
        )
        dates = work.dates | {section: (opens_at, opens_at + timedelta(hours=50))}
        if section in work.dates:
            del dates[section]
        given = [
            {"section": name, "opens_at": opens.isoformat(), "closes_at": closes.isoformat()}
            for name, (opens, closes) in dates.items()
        ]
        if taken := self.teacher.patch(work.url, json={"section_dates": given}).is_success:
            work.dates = dates
        return taken

    def window(self, work, name):
        own = [work.dates[section] for section in self.sections[name] if section in work.dates]
        return max(own, key=lambda dates: dates[1], default=(self.began_at, work.closes_at))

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

    def expected(self, work, name, is_sitting):
        """The final mark, or None. A move, or a shorter extension, can void an answer."""
        paper = work.papers[name]
        if paper.override is not None:
            return paper.override
        if not paper.attempt or is_sitting:
            return None
        version = ok(self.students[name].get(f"/api/v1/attempts/{paper.attempt}"))["version"]
        counted = paper.offsets[-1:] if paper.sitting else paper.offsets
        right = [at for offset, at in counted if offset == self.keys[version]]
        deadline = self.window(work, name)[1] + timedelta(days=paper.days)
        if right and (paper.sitting or min(right) < deadline):
            return 10
        return None if paper.faulty else 0

    def check(self):
        book = self.settle()
        plain, canvas = (rows_of(self.course.export(format)) for format in ("csv", "canvas"))
        assert {row["name"] for row in plain} == self.students.keys() - self.removed
        seen = ok(self.assistant.get(f"{self.course.url}/gradebook"))["students"]
        assert seen == [r for r in book["students"] if "A" in self.sections[r["member"]["name"]]]
        for work in self.work:
            column = [a["title"] for a in book["assignments"]].index(work.title)
            sitting = {n for n, exam in self.sittings(work).items() if exam["status"] == "running"}
            closings = [work.closes_at, *(closes for _, closes in work.dates.values())]
            own = (self.window(work, n)[1] + timedelta(days=p.days) for n, p in work.papers.items())
            ends = max(*closings, *own)
            waits = closings if work.is_exam else [opens for opens, _ in work.dates.values()]
            is_to_be_sat = bool(work.dates) and now() < max(waits)
            is_out = {"immediately": True, "after_close": now() >= ends and not sitting}
            for row, line, canvas_line in zip(book["students"], plain, canvas[1:], strict=True):
                name, mark = row["member"]["name"], row["marks"][column]
                expected = self.expected(work, name, name in sitting)
                assert (None if mark["unsettled"] else mark["points"]) == expected
                cells = {line[f"{work.title} (out of 10)"], canvas_line[work.title]}
                assert cells == {"" if expected is None else str(expected)}
                own = ok(self.students[name].get(f"{work.url}/work"))
                assert own["mark"] == (None if own["withheld"] else mark)
                assert own["withheld"] or is_out.get(work.show_marks)
                self.done["mark shown"] += not own["withheld"]
            for name, paper in work.papers.items():
                has_marks = is_out.get(work.show_marks) and name not in sitting
                has_keys = has_marks and is_out.get(work.show_solutions) and not is_to_be_sat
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
    assert len(+term.done) >= 17, term.done  # of 15 kinds of step and 3 of sight
