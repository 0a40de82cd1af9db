"""Puts the service together."""

from importlib import import_module
from importlib.metadata import version
from pkgutil import iter_modules
from types import ModuleType

from fastapi import APIRouter, FastAPI

from gradrill.base.context import Context
from gradrill.web import api, pages, site
from gradrill.web.failures import MEDIA_TYPE, ProblemDetails, handle_failures
from gradrill.web.forms import Forms
from gradrill.web.guards import Guards
from gradrill.web.observing import API_PREFIX, Observer
from gradrill.web.rendering import STATIC
from gradrill.web.static import Static
from gradrill.web.stopping import Stopping


def create_app(context: Context) -> FastAPI:
    app = FastAPI(
        title="Gradrill",
        version=version("gradrill"),
        summary="Autograded exam practice for machine learning.",
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context, app.state.stopping = context, Stopping()
    app.mount("/static", Static(STATIC))  # first, since routes are tried in order
    refusal = {
        "description": "Refused",
        "content": {MEDIA_TYPE: {"schema": ProblemDetails.model_json_schema()}},
    }
    for router in routers_in(api):
        app.include_router(router, prefix=API_PREFIX, responses={"4XX": refusal})
    for router in routers_in(pages):
        app.include_router(router, include_in_schema=False)
    app.include_router(site.router)
    app.add_middleware(Forms, database=context.database)
    app.add_middleware(Guards, public_host=context.settings.url.host or "")
    app.add_middleware(Observer)
    handle_failures(app)
    return app


def routers_in(package: ModuleType) -> list[APIRouter]:
    """Every module of the API, and of the pages, has one."""
    modules = iter_modules(package.__path__, f"{package.__name__}.")
    return [import_module(module.name).router for module in modules]
