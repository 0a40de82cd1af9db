from fastapi import APIRouter, Response

from gradrill.base.database import now
from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.web.dependencies import Posted, filled
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.assignments import deciding
from gradrill.work.assignments.deciding import DecisionIn, OutageReport
from gradrill.work.rules.places import place_for

router = APIRouter(prefix="/assignments/{id}/outages")


@router.get("")
def outages_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        assignment, member = place_for(session, visit.account, id, "mark")
        return visit.render(
            "outages/decision.html",
            course=assignment.course,
            assignment=assignment,
            report=OutageReport.of(session, assignment, member),
            can_decide=member.can("set work"),
            is_over=now() >= assignment.over_at,
        )


@router.post("")
def decide_outages(visit: Visiting, id: str, form: Posted) -> Response:
    try:
        given = validated(DecisionIn, {**visit.request.query_params, **filled(form)})
        deciding.decide(visit.database, visit.account, id, given)
    except Refusal as refusal:
        return outages_page(visit.showing(refusal), id)
    return redirect(f"/assignments/{id}/outages")
