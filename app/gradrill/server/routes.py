"""The modules whose `router` is served."""

from gradrill.web.api import accounts as accounts_api
from gradrill.web.api import assignments as assignments_api
from gradrill.web.api import attempts as attempts_api
from gradrill.web.api import authoring as authoring_api
from gradrill.web.api import catalogue as catalogue_api
from gradrill.web.api import courses as courses_api
from gradrill.web.api import exams as exams_api
from gradrill.web.api import gradebook as gradebook_api
from gradrill.web.api import insight as insight_api
from gradrill.web.api import planner as planner_api
from gradrill.web.api import regrading as regrading_api
from gradrill.web.api import rosters as rosters_api
from gradrill.web.pages import accounts as accounts_pages
from gradrill.web.pages import assignments as assignments_pages
from gradrill.web.pages import attempts as attempts_pages
from gradrill.web.pages import authoring as authoring_pages
from gradrill.web.pages import catalogue as catalogue_pages
from gradrill.web.pages import courses as courses_pages
from gradrill.web.pages import exams as exams_pages
from gradrill.web.pages import gradebook as gradebook_pages
from gradrill.web.pages import insight as insight_pages
from gradrill.web.pages import planner as planner_pages
from gradrill.web.pages import previews, welcome
from gradrill.web.pages import regrading as regrading_pages
from gradrill.web.pages import rosters as rosters_pages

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
