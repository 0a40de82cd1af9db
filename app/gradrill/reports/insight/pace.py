"""Who is falling behind, going by the last few assignments to have closed."""

import statistics
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy.orm import Session

from gradrill.base.database import now
from gradrill.courses.models import Member
from gradrill.reports.insight.schemas import Pace, Straggler
from gradrill.work.marks.standing import column
from gradrill.work.models.assignments import Assignment
from gradrill.work.rules.terms import terms_for_each

_RECENT = 3
_MIN_ASSIGNMENTS = 2
_MIN_CLASS = 10


def pace(session: Session, assignments: Sequence[Assignment], everyone: Sequence[Member]) -> Pace:
    recent = [a for a in assignments if a.closes_at <= now() and a.out_of][-_RECENT:]
    students = [member for member in everyone if member.account_id]
    due = defaultdict(list)
    for assignment in recent:
        terms = terms_for_each(session, assignment, students)
        for member, mark in zip(students, column(session, assignment, students), strict=True):
            if terms[member].closes_at <= now() and not mark.unsettled:
                due[member].append((mark.points, assignment.out_of))
    records = [
        Straggler(
            member=member.id,
            name=member.name,
            share=sum(points or 0 for points, _ in marks) / sum(out_of for _, out_of in marks),
            missed=sum(points is None for points, _ in marks),
            out_of=len(marks),
        )
        for member, marks in due.items()
        if len(marks) >= _MIN_ASSIGNMENTS
    ]
    shares = [record.share for record in records]
    median = statistics.median(shares) if len(shares) >= _MIN_CLASS else None
    behind = [r for r in records if r.missed >= _MIN_ASSIGNMENTS or r.share < (median or 0) / 2]
    tenths = [min(int(10 * share + 1e-9), 9) for share in shares]
    return Pace(
        assignments=[assignment.title for assignment in recent],
        students=len(records),
        not_joined=len(everyone) - len(students),
        median=median,
        histogram=[tenths.count(tenth) for tenth in range(10)],
        behind=sorted(behind, key=lambda record: record.share),
    )
