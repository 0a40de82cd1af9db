"""Who is falling behind, going by the last few assignments to have closed."""

import statistics
from collections import defaultdict

from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.reports.insight.schemas import Pace, Script, Straggler
from gradrill.reports.insight.scope import Scope
from gradrill.work.marks.standing import column
from gradrill.work.rules.terms import terms_for_each

_RECENT = 3
_MIN_ASSIGNMENTS = 2
_MIN_CLASS = 10


def pace(session: Session, scope: Scope) -> Pace:
    """Nobody is named for one assignment, unless it is the one that was asked for."""
    recent = [a for a in scope.assignments if a.closes_at <= now() and a.out_of][-_RECENT:]
    fewest = 1 if scope.only else _MIN_ASSIGNMENTS
    students = list(scope.students.values())
    due = defaultdict(list)
    for assignment in recent:
        terms = terms_for_each(session, assignment, students)
        for member, mark in zip(students, column(session, assignment, students), strict=True):
            if terms[member].closes_at <= now() and not mark.unsettled:
                due[member].append((mark.points, assignment))
    records = [
        Straggler(
            member=member.id,
            name=member.name,
            share=sum(points or 0 for points, _ in marks) / sum(a.out_of for _, a in marks),
            missed=sum(points is None for points, _ in marks),
            out_of=len(marks),
            scripts=[
                Script(assignment=a.id, share=points and points / a.out_of) for points, a in marks
            ],
        )
        for member, marks in due.items()
        if len(marks) >= fewest
    ]
    shares = [record.share for record in records]
    median = statistics.median(shares) if len(shares) >= _MIN_CLASS else None
    behind = [r for r in records if r.missed >= fewest or r.share < (median or 0) / 2]
    tenths = [min(int(10 * share + 1e-9), 9) for share in shares]
    return Pace(
        assignments=[assignment.title for assignment in recent],
        students=len(records),
        not_joined=scope.not_joined,
        median=median,
        histogram=[tenths.count(tenth) for tenth in range(10)],
        behind=sorted(behind, key=lambda record: (record.share, record.name, record.member)),
    )
