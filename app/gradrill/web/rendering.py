"""Pages from templates, and the other things that a browser is sent."""

import re
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from gradrill.base.errors import Refusal
from gradrill.base.times import with_zone
from gradrill.web.markup import manual, markdown, python
from gradrill.web.svg import data_url
from gradrill_graders.verdicts import percent
from gradrill_problems import TOPICS

STATIC = Path(__file__).parents[1] / "static"
KINDS = {"concept": "Concept", "derive": "Derive", "by-hand": "By hand", "code": "Code"}


def points(marks: float) -> str:
    return f"{round(marks, 2):g}"


_TEMPLATES = Environment(
    loader=PackageLoader("gradrill.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters.update(
    markdown=markdown,
    manual=manual,
    python=python,
    percent=percent,
    data_url=data_url,
    with_zone=with_zone,
    points=points,
)
_TEMPLATES.globals.update(topic_names=TOPICS, kind_names=KINDS)


def render(
    request: Request, template: str, refusal: Refusal | None = None, /, **values: object
) -> HTMLResponse:
    html = _TEMPLATES.get_template(template).render(
        request=request,
        account=getattr(request.state, "account", None),
        error=refusal and str(refusal),
        **values,
    )
    return HTMLResponse(html, refusal.status, refusal.headers) if refusal else HTMLResponse(html)


def redirect(path: str) -> RedirectResponse:
    return RedirectResponse(path, status_code=303)


def csv_file(name: str, text: str) -> Response:
    plain = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[-100:]
    attachment = {"Content-Disposition": f'attachment; filename="{plain}.csv"'}
    return Response(text, headers=attachment, media_type="text/csv")
