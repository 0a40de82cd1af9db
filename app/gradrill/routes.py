"""The modules whose `router` is served."""

from gradrill.accounts import api as accounts_api
from gradrill.accounts import pages as accounts_pages
from gradrill.attempts import api as attempts_api
from gradrill.attempts import pages as attempts_pages
from gradrill.authoring import api as authoring_api
from gradrill.authoring import pages as authoring_pages
from gradrill.authoring import previews
from gradrill.catalogue import api as catalogue_api
from gradrill.catalogue import pages as catalogue_pages
from gradrill.exams import api as exams_api
from gradrill.exams import pages as exams_pages
from gradrill.planner import api as planner_api
from gradrill.planner import pages as planner_pages
from gradrill.regrading import api as regrading_api
from gradrill.regrading import pages as regrading_pages

APIS = (
    catalogue_api,
    attempts_api,
    planner_api,
    exams_api,
    authoring_api,
    regrading_api,
    accounts_api,
)
PAGES = (
    catalogue_pages,
    attempts_pages,
    planner_pages,
    exams_pages,
    authoring_pages,
    previews,
    regrading_pages,
    accounts_pages,
)
