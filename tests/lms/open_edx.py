"""Open edX's own LTI platform code, served on loopback by a process of its own.

Its views, models and signals are real. What they would ask of the rest of Open edX (the course's
blocks, its users and its gradebook) is stood in for here. It prints its address once it is ready.
"""

import sys
from collections import defaultdict
from html import escape
from socketserver import ThreadingMixIn
from types import SimpleNamespace
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import django
from django.conf import settings

COURSE = "course-v1:Uni+ML101+2027"

urlpatterns = []
gradebook = defaultdict(dict)  # by block and user, from 0 to 1
people = {}


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


def block_at(location):
    def publish(user, score, *_):
        gradebook[location.block_id][user] = score

    return SimpleNamespace(
        weight=100,
        display_name=location.block_id,
        has_score=True,
        is_past_due=lambda: False,
        max_score=lambda: 100,
        set_user_module_score=publish,
        scope_ids=SimpleNamespace(usage_id=location),
        lti_1p3_passport_id="",
        context_id=COURSE,
    )


def location_of(block):
    from opaque_keys.edx.keys import CourseKey

    return CourseKey.from_string(COURSE).make_usage_key("lti_consumer", block)


def add_component(request, block):
    """As Studio does. It answers with what Studio shows for registering it."""
    from django.http import JsonResponse
    from lti_consumer import utils
    from lti_consumer.models import LtiConfiguration

    tool = request.GET["tool"]
    component = LtiConfiguration.objects.create(
        location=location_of(block),
        version=LtiConfiguration.LTI_1P3,
        config_store=LtiConfiguration.CONFIG_ON_DB,
        lti_1p3_oidc_url=f"{tool}/lti/login",
        lti_1p3_launch_url=f"{tool}/lti/launch",
        lti_advantage_deep_linking_enabled=True,
        lti_advantage_deep_linking_launch_url=f"{tool}/lti/choose",
        lti_advantage_enable_nrps=True,
    )
    component.lti_1p3_passport.lti_1p3_tool_keyset_url = f"{tool}/lti/jwks"
    component.lti_1p3_passport.save()
    return JsonResponse(
        {
            "issuer": utils.get_lti_api_base(),
            "client_id": component.lti_1p3_client_id,
            "authorisation_url": utils.get_lms_lti_launch_link(),
            "token_url": utils.get_lms_lti_access_token_link(component.passport_id),
            "keys_url": utils.get_lms_lti_keyset_link(component.passport_id),
            "deployments": "1",
        }
    )


def show_component(request, block):
    """A page of the course, with the tool in a frame."""
    from django.http import HttpResponse
    from lti_consumer import api
    from lti_consumer.data import Lti1p3LaunchData
    from lti_consumer.models import LtiConfiguration

    user, role = request.GET["user"], request.GET["role"]
    people[user] = {"id": user, "external_id": user, "roles": [role]}
    launch = Lti1p3LaunchData(
        user_id=user,
        user_role=role,
        config_id=LtiConfiguration.objects.get(location=location_of(block)).config_id,
        resource_link_id=str(location_of(block)),
        context_id=COURSE,
        context_title="Machine learning",
    )
    if "choose" in request.GET:
        url = api.get_lti_1p3_launch_start_url(launch, deep_link_launch=True)
    else:
        url = api.get_lti_1p3_content_url(launch)
    return HttpResponse(f'<iframe src="{escape(url)}" style="width: 95vw; height: 95vh"></iframe>')


def show_gradebook(request):
    from django.http import JsonResponse

    return JsonResponse(gradebook)


def main(database):
    server = make_server("127.0.0.1", 0, None, Server, Quiet)
    url = f"http://localhost:{server.server_port}"  # which is another site than 127.0.0.1
    settings.configure(
        SECRET_KEY="for tests",
        ALLOWED_HOSTS=["localhost"],
        ROOT_URLCONF=__name__,
        USE_TZ=True,
        INSTALLED_APPS=[
            "django.contrib.auth",
            "django.contrib.contenttypes",
            "config_models",
            "lti_consumer",
        ],
        MIGRATION_MODULES=dict.fromkeys(["auth", "contenttypes", "config_models", "lti_consumer"]),
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": database,
                "OPTIONS": {"timeout": 30, "init_command": "PRAGMA synchronous = OFF"},
            }
        },
        TEMPLATES=[
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "edx_django_utils.cache.middleware.RequestCacheMiddleware",
        ],
        SESSION_ENGINE="django.contrib.sessions.backends.cache",
        PLATFORM_NAME="Open edX",
        LMS_ROOT_URL=url,
        USAGE_ID_PATTERN=r"(?P<usage_id>block-v1:[^/]+)",
        LOGGING={
            "version": 1,
            "disable_existing_loggers": False,
            "handlers": {"stderr": {"class": "logging.StreamHandler"}},
            "root": {"handlers": ["stderr"], "level": "ERROR"},
        },
    )
    django.setup()

    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.urls import include, path
    from lti_consumer.plugin import compat, views

    call_command("migrate", run_syncdb=True, verbosity=0)
    compat.load_enough_xblock = compat.load_block_as_user = block_at
    compat.get_user_from_external_user_id = str
    compat.user_has_studio_write_access = lambda *_: True
    compat.get_course_members = lambda _: dict(people)
    compat.merge_course_forum_roles = lambda *_: None
    views.LtiNrpsContextMembershipViewSet.attach_external_user_ids = lambda *_: None
    urlpatterns.extend(
        [
            path("api/", include("lti_consumer.plugin.urls")),
            path("studio/<block>", add_component),
            path("course/<block>", show_component),
            path("gradebook", show_gradebook),
        ]
    )
    server.set_app(get_wsgi_application())
    print(url, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main(sys.argv[1])
