"""Pages from templates."""

from base64 import b64encode
from pathlib import Path

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from gradrill.errors import Refusal
from gradrill.web.markup import markdown, python
from gradrill_graders.figures import Figure
from gradrill_graders.verdicts import percent
from gradrill_problems import TOPICS

STATIC = Path(__file__).parents[1] / "static"
_KINDS = {"concept": "Concept", "derive": "Derive", "by-hand": "By hand", "code": "Code"}


def svg(figure: Figure) -> str:
    from gradrill.web import figures

    return figures.svg(figure)


def _data_url(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg(figure).encode()).decode()}"


_TEMPLATES = Environment(
    loader=PackageLoader("gradrill"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters.update(markdown=markdown, python=python, percent=percent, data_url=_data_url)
_TEMPLATES.globals.update(topic_names=TOPICS, kind_names=_KINDS)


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
