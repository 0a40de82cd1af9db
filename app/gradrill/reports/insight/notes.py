"""What insight keeps of each attempt at marked work."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from gradrill.reports.insight.likeness import describe
from gradrill.reports.insight.models import FirstTry, Miss
from gradrill.work.marks.tally import Tally
from gradrill.work.models.attempts import Attempt, Submission
from gradrill_graders.reports import Grade, Parameters, PartGrade

_MAX_TRAITS = 12
_SHORT = 30
_MAX_LABEL = 300

Trait = float | str


def note(session: Session, work: Mapping[Attempt, Tally]) -> None:
    rows: dict[type[FirstTry | Miss], list[dict[str, Any]]] = {FirstTry: [], Miss: []}
    for attempt, found in work.items():
        marked = {marked.submission: marked.grade for marked in found.marked}
        whose = {
            "attempt_id": attempt.id,
            "assignment_id": attempt.assignment_id,
            "account_id": attempt.account_id,
            "slug": attempt.version.slug,
        }
        firsts = {id: part.score for id, (_, part) in first_answers(attempt, found).items()}
        worth = {part.id: part.marks for part in attempt.variant.parts if part.id in firsts}
        if out_of := sum(worth.values()):
            score = sum(marks * firsts[id] for id, marks in worth.items()) / out_of
            parts, traits = json.dumps(firsts), json.dumps(_traits(attempt.variant.parameters))
            facts = {"place": attempt.place, "score": score, "parts": parts, "traits": traits}
            rows[FirstTry].append(whose | facts)
        misses = {m: s.id for s in reversed(marked) for m in _misses(attempt, s, marked[s])}
        rows[Miss] += [
            {**whose, "part": part, "named": named, "label": label, "submission_id": id}
            for (part, named, label), id in misses.items()
        ]
    for table, new in rows.items():
        session.execute(delete(table).where(table.attempt_id.in_([a.id for a in work])))
        if new:
            session.execute(insert(table), new)


def first_answers(attempt: Attempt, found: Tally) -> dict[str, tuple[Submission, PartGrade]]:
    """Of the parts that have a mark. A blank has one only in an exam, where it is final."""
    unmarked = ("awaiting",) if attempt.is_timed else ("awaiting", "unanswered")
    firsts: dict[str, tuple[Submission, PartGrade]] = {}
    for marked in found.marked:
        for part in marked.grade.parts:
            if part.verdict not in unmarked:
                firsts.setdefault(part.id, (marked.submission, part))
    return firsts


def _misses(
    attempt: Attempt, submission: Submission, grade: Grade
) -> Iterator[tuple[str, bool, str]]:
    variant = attempt.variant
    shown = {part.id: part for part in variant.parts}
    for part in grade.parts:
        typed = submission.answers.get(part.id, "").strip()
        if part.score == 1 or typed in ("", shown[part.id].starter.strip()):
            continue
        if shown[part.id].kind == "prose":  # no two are alike
            continue
        yield from ((part.id, True, mistake.id[:_MAX_LABEL]) for mistake in part.mistakes)
        if not part.mistakes:
            label = describe(shown[part.id], typed, variant.keys.get(part.id, ""), part)
            yield part.id, False, "".join(filter(str.isprintable, label[:_MAX_LABEL]))


def _traits(parameters: Parameters) -> dict[str, Trait]:
    """What students' variants may have in common: small values, and the sizes of large ones."""
    traits: dict[str, Trait] = {}
    for name, value in parameters.items():
        text = value if isinstance(value, str) else json.dumps(value)
        if type(value) in (int, float) and abs(value) < 1e100:
            traits[name] = value
        elif len(text) <= _SHORT:
            traits[name] = text
        if isinstance(value, list):
            traits[f"length of {name}"] = len(value)
    return dict(list(traits.items())[:_MAX_TRAITS])
