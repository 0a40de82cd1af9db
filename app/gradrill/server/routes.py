"""The modules whose `router` is served."""

from importlib import import_module
from pkgutil import iter_modules

from gradrill.web import pages
from gradrill.web.api import (
    accounts,
    assignments,
    attempts,
    authoring,
    catalogue,
    courses,
    exams,
    gradebook,
    planner,
    regrading,
    rosters,
)

# In the order in which routes are tried, and in which the API's page lists them.
APIS = (
    attempts,
    catalogue,
    planner,
    exams,
    courses,
    rosters,
    assignments,
    gradebook,
    authoring,
    regrading,
    accounts,
)
PAGES = [import_module(f"{pages.__name__}.{page.name}") for page in iter_modules(pages.__path__)]
