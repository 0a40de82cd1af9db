"""Routes that belong to no one feature."""

from fastapi import APIRouter, Request, Response

from gradrill.base.errors import NotFound
from gradrill.web.dependencies import App, Visitor
from gradrill.web.rendering import STATIC, render
from gradrill.web.stopping import shutting_down

router = APIRouter()


@router.get("/healthz", tags=["Operations"])
def check_health(app: App) -> dict[str, str]:
    """200 once grading works. Open to all."""
    app.grader.start()
    return {"status": "ok"}


@router.get("/livez", tags=["Operations"])
async def check_liveness() -> dict[str, str]:
    """200 while this process answers at all. Open to all."""
    return {"status": "ok"}


@router.get("/readyz", tags=["Operations"])
def check_readiness(request: Request, app: App) -> dict[str, str]:
    """200 while the database and grading work, and the server is not stopping. Open to all."""
    if request.app.state.stopping.begun:
        raise shutting_down()
    with app.database.reading() as session:
        session.connection().exec_driver_sql("SELECT 1")
    return check_health(app)


@router.get("/docs", include_in_schema=False)
def api_docs(request: Request) -> Response:
    return render(request, "docs.html")


@router.get("/help/{name}", include_in_schema=False)
def help_page(request: Request, _: Visitor, name: str) -> Response:
    pages = {page.stem: page for page in STATIC.glob("*.md")}
    if (name := name.removesuffix(".md")) not in pages:  # as they link to one another
        raise NotFound("There is no help page with that name.")
    return render(request, "help.html", text=pages[name].read_text("utf-8"))
