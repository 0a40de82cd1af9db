"""Puts the service together."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.middleware.gzip import GZipMiddleware

from gradrill.accounts import api as accounts_api
from gradrill.accounts import pages as accounts_pages
from gradrill.attempts import api as attempts_api
from gradrill.attempts import pages as attempts_pages
from gradrill.authoring import api as authoring_api
from gradrill.authoring import pages as authoring_pages
from gradrill.authoring import previews, publishing
from gradrill.catalogue import api as catalogue_api
from gradrill.catalogue import pages as catalogue_pages
from gradrill.catalogue.service import synchronise
from gradrill.database import Database
from gradrill.exams import api as exams_api
from gradrill.exams import pages as exams_pages
from gradrill.exams import service as exams
from gradrill.jobs.chores import Chores
from gradrill.jobs.pool import Pool
from gradrill.jobs.sweeping import every
from gradrill.jobs.workshop import Workshop
from gradrill.planner import api as planner_api
from gradrill.planner import pages as planner_pages
from gradrill.planner import records
from gradrill.regrading import api as regrading_api
from gradrill.regrading import pages as regrading_pages
from gradrill.regrading import service as regrading
from gradrill.settings import Settings
from gradrill.throttle import Throttle
from gradrill.web import site
from gradrill.web.context import Context
from gradrill.web.failures import MEDIA_TYPE, ProblemDetails, handle_failures
from gradrill.web.guards import Guards
from gradrill.web.rendering import STATIC
from gradrill_graders.grader import Grader
from gradrill_problems import built_in

APIS = (
    catalogue_api,
    attempts_api,
    planner_api,
    exams_api,
    authoring_api,
    regrading_api,
    accounts_api,
)


@contextmanager
def running(settings: Settings, database: Database, grader: Grader) -> Iterator[Context]:
    synchronise(database, grader, built_in())
    with ExitStack() as stack:
        pool = stack.enter_context(closing(Pool(database, grader, settings.workers)))
        chores = stack.enter_context(closing(Chores()))
        workshop = stack.enter_context(closing(Workshop()))
        stack.enter_context(every(15, pool.grade_pending))
        stack.enter_context(every(1, partial(_end_exams, database, pool)))
        stack.enter_context(every(2, partial(records.catch_up, database)))
        publishing.resume(database, chores)
        regrading.resume(database, chores)
        yield Context(settings, database, grader, pool, chores, workshop, Throttle())


def _end_exams(database: Database, pool: Pool) -> None:
    if exams.close_due(database):
        pool.grade_pending()


def create_app(context: Context) -> FastAPI:
    app = FastAPI(
        title="Gradrill",
        version=version("gradrill"),
        summary="Autograded exam practice for machine learning.",
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context = context
    refusal = {
        "description": "Refused",
        "content": {MEDIA_TYPE: {"schema": ProblemDetails.model_json_schema()}},
    }
    for api in APIS:
        app.include_router(api.router, prefix="/api/v1", responses={"4XX": refusal})
    for pages in (
        catalogue_pages,
        attempts_pages,
        planner_pages,
        exams_pages,
        authoring_pages,
        previews,
        regrading_pages,
        accounts_pages,
    ):
        app.include_router(pages.router, include_in_schema=False)
    app.include_router(site.router)
    app.mount("/static", GZipMiddleware(StaticFiles(directory=STATIC), compresslevel=5))
    app.add_middleware(Guards, public_host=context.settings.url.host or "")
    handle_failures(app)
    return app
