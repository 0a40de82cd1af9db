"""What a platform says of a launch, and of the people on a roster, in our own words."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasPath, BaseModel, BeforeValidator, Field

from gradrill.accounts.directory import normal_email
from gradrill.accounts.permissions import CourseRole
from gradrill.base.errors import Invalid
from gradrill.lms.schemas import Name

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
CHOOSING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
OPENS = "gradrill_opens"  # the custom parameter in which a link says what it opens

_CHOICE = f"{CHOOSING}deep_linking_settings"
_MARKS = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_IN_THE_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"


def _line(given: object) -> str:
    """A name is no reason to turn anyone away."""
    return " ".join(given.split())[:200] if isinstance(given, str) else ""


def _address(text: str) -> str:
    with suppress(Invalid):
        return normal_email(text)
    return ""


Line = Annotated[str, BeforeValidator(_line)]
Service = Annotated[str, Field(max_length=600)] | None


def _at(*path: str, **options: Any) -> Any:
    return Field(validation_alias=AliasPath(*path), **options)


class Someone(BaseModel, validate_by_name=True, coerce_numbers_to_str=True):
    subject: Name
    roles: list[str]
    name: Line = ""
    given_name: Line = ""
    family_name: Line = ""
    email: Annotated[Line, AfterValidator(_address)] = ""

    @property
    def full_name(self) -> str:
        return self.name or _line(f"{self.given_name} {self.family_name}")

    @property
    def is_test_user(self) -> bool:
        """As in Canvas's Student View."""
        return _TEST_USER in self.roles

    @property
    def role(self) -> CourseRole | None:
        """In this course. What they are to the institution counts for nothing."""
        roles = {role.removeprefix(_IN_THE_COURSE).lstrip("/#") for role in self.roles}
        # An assistant is an instructor too on Canvas, and a learner too on Open edX.
        if any(role.startswith(("Instructor#TeachingAssistant", "TeachingAss")) for role in roles):
            return "assistant"
        return "instructor" if "Instructor" in roles else "student" if "Learner" in roles else None


class Listed(Someone):
    subject: Name = _at("user_id")
    status: Line = "Active"


class Message(Someone):
    subject: Name = _at("sub")
    roles: list[str] = _at(f"{CLAIM}roles")
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = _at(f"{CLAIM}message_type")
    version: Literal["1.3.0"] = _at(f"{CLAIM}version")
    deployment: Name = _at(f"{CLAIM}deployment_id")
    context: Name | None = _at(f"{CLAIM}context", "id", default=None)
    title: Line = _at(f"{CLAIM}context", "title", default="")
    link: Name | None = _at(f"{CLAIM}resource_link", "id", default=None)
    asked: Line = _at(f"{CLAIM}custom", OPENS, default="")
    column_url: Service = _at(_MARKS, "lineitem", default=None)
    columns_url: Service = _at(_MARKS, "lineitems", default=None)
    roster_url: Service = _at(_ROSTER, "context_memberships_url", default=None)
    return_url: str | None = _at(_CHOICE, "deep_link_return_url", default=None)
    accepts: list[str] = _at(_CHOICE, "accept_types", default=[])
    accepts_column: bool | None = _at(_CHOICE, "accept_lineitem", default=None)
    data: Any = _at(_CHOICE, "data", default=None)

    @property
    def is_choosing(self) -> bool:
        """What a new link is to open, which LTI calls deep linking."""
        return self.kind == "LtiDeepLinkingRequest"
