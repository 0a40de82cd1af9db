"""Plays a term through the same services and graders that a real one uses."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import update

from gradrill.accounts import directory
from gradrill.accounts.models import Account
from gradrill.base.database import Database, now
from gradrill.base.tasks import ReportProgress
from gradrill.catalogue import starters, versions
from gradrill.catalogue.models import Problem
from gradrill.courses import members
from gradrill.courses.models import Member
from gradrill.reports.summaries import summarise
from gradrill.server.demo.answers import answers
from gradrill.work.assignments import setting
from gradrill.work.assignments.schemas import AssignmentIn
from gradrill.work.assignments.starting import start
from gradrill.work.attempts.answering import new_submission
from gradrill.work.attempts.finding import attempts_in
from gradrill.work.exams import sittings
from gradrill.work.grading.recording import grade_submission
from gradrill.work.marks import ledger
from gradrill.work.models.attempts import Attempt, Submission
from gradrill.work.models.exams import Exam
from gradrill.work.rules.places import place_for
from gradrill_graders.judging.grader import Grader

TITLE = "Synthetic demonstration course"
INSTRUCTOR = "instructor@demo.invalid"
STUDENT = "student{:03}@demo.invalid"

_QUIZ = "penalties-quiz"  # the instructor's own
_HOMEWORK = {"kind": "homework", "tries": 3, "retry_penalty": 0.2}
_EXAM = {"kind": "exam", "time_limit_seconds": 3600}
# The title, the day on which it closes counting from today, the rules and the questions.
_TERM = [
    ("Homework 1: convolutions", -21, _HOMEWORK, ["conv-shape", "conv-params", "cnn-properties"]),
    ("Homework 2: classifiers", -14, _HOMEWORK, ["gd-steps", "bayes-posterior", _QUIZ]),
    ("Midterm", -7, _EXAM, ["attention-shapes", "sigmoid-derivative", "mle-uniform"]),
    ("Homework 3: PCA", 5, _HOMEWORK, ["pca-explained-variance", "code-pca"]),
]


@dataclass(frozen=True)
class Term:
    database: Database
    grader: Grader

    def play(self, size: int, password_hash: str, report: ReportProgress) -> None:
        info = self.grader.describe(quiz := starters.source("quiz"))
        with self.database.writing() as session:
            teacher = directory.create(session, INSTRUCTOR, "instructor", password_hash)
            own = Problem(slug=_QUIZ, owner_id=teacher.id, latest=0)
            versions.publish(session, versions.add_version(session, own, quiz, info), "courses")
            course = members.found(session, teacher, TITLE, "Europe/London")
            students = [
                directory.create(session, STUDENT.format(number), "student", password_hash)
                for number in range(1, size + 1)
            ]
            session.add_all(
                Member(
                    course=course,
                    account_id=student.id,
                    name=f"Synthetic student {number:03}",
                    email=student.email,
                    extra_time=1.25 if number % 10 == 0 else 1,
                )
                for number, student in enumerate(students, 1)
            )
        skills = [random.Random(number).betavariate(5, 2) for number in range(size)]
        for done, (title, day, rules, questions) in enumerate(_TERM):
            report(done, len(_TERM))
            closes = now().replace(hour=17, minute=0, second=0, microsecond=0) + timedelta(day)
            times = {"opens_at": closes - timedelta(7), "closes_at": closes}
            given = AssignmentIn.model_validate(
                {"title": title, "questions": questions} | rules | times
            )
            self._set(teacher, course.id, given, dict(zip(students, skills, strict=True)))
        summarise(self.database)

    def _set(
        self, teacher: Account, course_id: str, given: AssignmentIn, skills: dict[Account, float]
    ) -> None:
        """It is kept open while they work, and then given its real closing time."""
        held_open = given.model_copy(update={"closes_at": now() + timedelta(30)})
        id = setting.set_assignment(self.database, teacher, course_id, held_open)
        at = min(given.closes_at, now()) - timedelta(hours=3)
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(partial(self._work, id, at), skills, skills.values()))
        with self.database.writing() as session:
            times = {"started_at": at, "ends_at": at + timedelta(minutes=50)}
            session.execute(update(Exam).filter_by(assignment_id=id).values(times))
        setting.change_assignment(self.database, teacher, id, dict(given))

    def _work(self, id: str, at: datetime, student: Account, skill: float) -> None:
        rng = random.Random(student.label + id)
        if rng.random() > 0.1 + 1.6 * skill:  # the weakest often do not turn up
            return
        start(self.database, self.grader, student, id)
        with self.database.reading() as session:
            assignment, _ = place_for(session, student, id, "do work")
            paper = session.scalars(attempts_in(assignment, student.id)).all()
        for attempt in paper:
            for number in range(assignment.tries or 1):
                when, ease = at + timedelta(minutes=10 * number), skill + 0.1 * number
                if self._try(attempt, answers(rng, attempt.variant, ease), when):
                    break
                if rng.random() > skill:
                    break
        if exam_id := paper[0].exam_id:
            with self.database.writing(student.id) as session:
                sittings.close(session, [session.get_one(Exam, exam_id)])

    def _try(self, attempt: Attempt, given: dict[str, str], at: datetime) -> bool:
        """Whether it was right."""
        with self.database.writing(attempt.account_id) as session:
            attempt = session.get_one(Attempt, attempt.id)
            attempt.draft, attempt.draft_revision = given, attempt.draft_revision + 1
            key = f"draft {attempt.draft_revision}" if attempt.is_timed else None
            ledger.add_submissions(
                session, [attempt], [submission := new_submission(attempt, given, key, at)]
            )
        grade_submission(self.database, self.grader, submission.id)
        with self.database.reading() as session:
            grade = session.get_one(Submission, submission.id).grade
        return bool(grade and grade.verdict == "correct")
