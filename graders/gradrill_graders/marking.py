"""Marks a whole question from its parts."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from gradrill_graders.answers import Answer, Check, Working
from gradrill_graders.answers.selection import Selection
from gradrill_graders.authoring.question import Dealt, Part, Question
from gradrill_graders.code.calls import Call
from gradrill_graders.code.execution import RunStudent
from gradrill_graders.code.inexact import explain_answer
from gradrill_graders.code.listing import Listing
from gradrill_graders.code.marking import Cases, draw_cases, mark_code
from gradrill_graders.code.obstacles import CannotRun
from gradrill_graders.code.task import Code, Group
from gradrill_graders.flaws import Flaw
from gradrill_graders.jobs import Explain
from gradrill_graders.reports import Explanation, Grade, PartGrade, Reading, WorkedLine
from gradrill_graders.verdicts import Diagnosis, Unreadable

_KEPT_DRAWS = 4
_MAX_TYPOS = 10

_drawn: dict[tuple[tuple[Group, ...], int, int], list[Cases]] = {}


def _cases(code: Code, seed: int | None, place: int) -> list[Cases]:
    """The last few are kept: they may have been prepared, or a whole class may meet them."""
    if seed is None:
        return draw_cases(code, seed, place)
    key = (tuple(code.groups), seed, place)
    _drawn[key] = _drawn.pop(key) if key in _drawn else draw_cases(code, seed, place)
    if len(_drawn) > _KEPT_DRAWS:
        del _drawn[next(iter(_drawn))]
    return _drawn[key]


def prepare(code: Code, seed: int, place: int) -> None:
    """Does all that can be done before there is an answer to mark."""
    for group in _cases(code, seed, place):
        for call in group.calls:
            call.prepare()


def mark(
    question: Question,
    dealt: Dealt,
    answers: Mapping[str, str],
    seed: int | None,
    run: RunStudent,
    *,
    final: bool = False,
) -> Grade:
    """With no seed this is a free run of the examples, so only the code is looked at."""
    parts = {
        id: part
        for id, part in question.parts.items()
        if seed is not None or (isinstance(part.answer, Code) and part.answer.examples)
    }
    if not parts:
        return Grade("unreadable", message="This problem has no examples to run.")
    blank = {id for id, part in parts.items() if not answers.get(id, "").strip()}
    untouched = {id for id, part in parts.items() if _is_starter(part, answers.get(id, ""))}
    if not final and blank | untouched == parts.keys():
        cause = "the code is as it was given to you" if untouched else "the answer is empty"
        return Grade("unreadable", message=f"There is nothing to mark: {cause}.")

    typed = TypedAnswers(question)
    grades: list[PartGrade] = []
    for place, (id, part) in enumerate(parts.items()):
        answer, given = question.answer(id, dealt), answers.get(id, "")
        if id in blank | untouched:
            grades.append(PartGrade(id, "unanswered"))
        elif isinstance(answer, Answer):
            grades.append(typed.mark(id, part, answer, given, final=final))
        else:
            groups = _cases(answer, seed, place)
            try:
                grades.append(mark_code(id, answer, given, groups, run, hidden=seed is not None))
            except Unreadable as error:
                grades.append(PartGrade(id, "unreadable", message=error.message, line=error.line))
            except CannotRun as error:
                return Grade("fault", message=str(error))

    unreadable = tuple(grade for grade in grades if grade.verdict == "unreadable")
    if unreadable and not final:
        label = question.label(parts[unreadable[0].id])
        return Grade(
            "unreadable", message=f"{label} {unreadable[0].message}".strip(), parts=unreadable
        )
    return Grade.of(grades, [1 if seed is None else part.marks for part in parts.values()])


def explain(question: Question, job: Explain, run: RunStudent) -> dict[str, Explanation]:
    """For each part whose code failed a hidden case."""
    failed = {grade.id: grade for grade in job.grade.parts if grade.failed_tests}
    found = {}
    for place, (id, part) in enumerate(question.parts.items()):
        if id in failed and isinstance(code := part.answer, Code):
            groups = [group.calls for group in _cases(code, job.seed, place)]
            fresh = partial(_fresh, code, job.seed, place) if job.pointing else None
            found[id] = explain_answer(code, job.answers[id], groups, failed[id], run, fresh)
    return found


def _fresh(code: Code, seed: int, place: int) -> list[Call]:
    """Other cases than were marked, less the largest of each group."""
    groups = draw_cases(code, seed + 1, place)
    return [call for group in groups for call in group.calls[:-1] or group.calls if call.is_exact]


def _is_starter(part: Part, given: str) -> bool:
    words = given.split()
    return bool(words) and isinstance(part.answer, Code) and words == part.answer.starter.split()


def read(question: Question, dealt: Dealt, answers: Mapping[str, str]) -> dict[str, Reading]:
    """How each typed answer is read. This says nothing of whether it is right."""
    readings = {}
    for id, typed in answers.items():
        if isinstance(answer := question.answer(id, dealt), Answer):
            try:
                if isinstance(answer, Working):
                    readings[id] = Reading(lines=answer.lines(typed))
                else:
                    readings[id] = Reading(latex=answer.preview(typed))
            except Unreadable as error:
                readings[id] = Reading(message=error.message, position=error.position)
        else:
            readings[id] = _syntax_of(typed)
    return readings


def _syntax_of(code: str) -> Reading:
    """The first few lines that have a syntax error. None of the code is run."""
    try:
        listing = Listing(code)
    except Unreadable as error:
        return Reading(message=error.message)
    typos = [statement.typo for statement in listing.statements if statement.typo][:_MAX_TYPOS]
    lines = (WorkedLine(t.line, "unreadable", listing.text(t.line), "", t.message) for t in typos)
    return Reading(lines=tuple(lines))


class TypedAnswers:
    """One student's typed answers, marked in order so that later parts can follow earlier ones."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._given: dict[Part, tuple[Answer, str]] = {}
        self._right: set[Part] = set()  # against the key, not merely by following on

    def copy(self) -> "TypedAnswers":
        other = TypedAnswers(self._question)
        other._given, other._right = dict(self._given), set(self._right)
        return other

    def mark(
        self, id: str, part: Part, answer: Answer, typed: str, *, final: bool = False
    ) -> PartGrade:
        check = (answer.check_finally if final else answer.check)(typed, part.mistakes)
        if check.verdict == "fault":
            raise Flaw("runs", f"Part {id}: {check.message}", part.line)
        if check.verdict != "unreadable":
            check = self._jointly(part, answer, typed, check)
            if check.verdict == "correct":
                self._right.add(part)
            elif part.carry:
                check = self._carried(part, answer, typed, check)
            self._given[part] = answer, typed
        text = self._question.text
        return PartGrade(
            id,
            check.verdict,
            float(check.score),
            check.message,
            line=check.first_false or check.first_unreadable,
            position=check.position,
            mistakes=tuple(replace(found, message=text(found.message)) for found in check.mistakes),
            notes=tuple(map(text, check.notes)),
            lines=check.lines,
        )

    def _jointly(self, part: Part, answer: Answer, typed: str, alone: Check) -> Check:
        if not part.joint or not self._right.issuperset(part.uses):
            return alone
        fitting = part.joint(*map(self.value, part.uses))
        together = fitting.read_as(answer).check(typed, part.mistakes)
        if alone.verdict == "correct" and together.verdict != "correct":
            message = (
                f"This does not agree with your {self._labels(part)}. It goes with another right "
                "choice there, such as the opposite sign."
            )
            return replace(together, mistakes=(Diagnosis("parts-disagree", message),))
        return together if together.verdict == "correct" else alone

    def _carried(self, part: Part, answer: Answer, typed: str, against_key: Check) -> Check:
        """Also lets through what follows from earlier answers that were right, but rounded."""
        assert part.carry
        if self._given.keys().isdisjoint(part.uses):
            return against_key
        try:
            follows = part.carry(*map(self.value, part.uses))
        except Exception:  # a wrong answer can be anything, so there may be nothing to build on
            return against_key
        if (
            not isinstance(follows, Answer)
            or follows.read_as(answer).check(typed).verdict != "correct"
        ):
            return against_key
        earlier = self._labels(part)
        if follows.trivial and isinstance(part.answer, Answer) and not part.answer.trivial:
            message = f"This follows from your {earlier}, but that leaves nothing to work out."
            return replace(against_key, message=message)
        if self._right.issuperset(part.uses):
            self._right.add(part)
            return Check("correct", Fraction(1))
        message = f"Not the right answer, but it follows from your {earlier}, so it has the marks."
        return Check("correct", Fraction(1), message)

    def value(self, part: Part) -> Any:
        """What the student gave for an earlier part, or None."""
        if part not in self._given:
            return None
        answer, typed = self._given[part]
        value, key = answer.value(typed), answer.value(answer.key_text)
        if not isinstance(answer, Selection) and np.shape(value) != np.shape(key):
            raise ValueError("Broadcasting must not make sense of an answer of the wrong shape.")
        return value

    def _labels(self, part: Part) -> str:
        labels = [self._question.label(used) for used in part.uses if used in self._given]
        return f"answer{'s' * (len(labels) > 1)} to {' and '.join(labels)}"
