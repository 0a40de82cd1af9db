"""The modules whose `router` is served."""

from gradrill.accounts import api as accounts_api
from gradrill.accounts import pages as accounts_pages
from gradrill.assignments import api as assignments_api
from gradrill.assignments import pages as assignments_pages
from gradrill.attempts import api as attempts_api
from gradrill.attempts import pages as attempts_pages
from gradrill.authoring import api as authoring_api
from gradrill.authoring import pages as authoring_pages
from gradrill.authoring import previews
from gradrill.catalogue import api as catalogue_api
from gradrill.catalogue import pages as catalogue_pages
from gradrill.courses import api as courses_api
from gradrill.courses import pages as courses_pages
from gradrill.exams import api as exams_api
from gradrill.exams import pages as exams_pages
from gradrill.gradebook import api as gradebook_api
from gradrill.gradebook import pages as gradebook_pages
from gradrill.insight import api as insight_api
from gradrill.insight import pages as insight_pages
from gradrill.planner import api as planner_api
from gradrill.planner import pages as planner_pages
from gradrill.regrading import api as regrading_api
from gradrill.regrading import pages as regrading_pages
from gradrill.rosters import api as rosters_api
from gradrill.rosters import pages as rosters_pages
from gradrill.rosters import welcome

APIS = (
    attempts_api,
    catalogue_api,
    planner_api,
    exams_api,
    courses_api,
    rosters_api,
    assignments_api,
    gradebook_api,
    insight_api,
    authoring_api,
    regrading_api,
    accounts_api,
)
PAGES = (
    catalogue_pages,
    attempts_pages,
    planner_pages,
    exams_pages,
    courses_pages,
    rosters_pages,
    welcome,
    assignments_pages,
    gradebook_pages,
    insight_pages,
    authoring_pages,
    previews,
    regrading_pages,
    accounts_pages,
)
