"""The one account of who may do what.

An account's role gives power over the site. A member's role gives power in that course alone.
"""

from typing import Literal, Protocol

from gradrill.base.errors import Forbidden

Role = Literal["student", "instructor"]
Permission = Literal[
    "write problems",
    "create courses",
    "appoint instructors",
    "see the course",
    "do work",
    "set work",
    "mark",
    "manage members",
    "change the course",
    "hand over the course",
]

ON_THE_SITE: dict[Role, set[Permission]] = {
    "student": set(),
    "instructor": {"write problems", "create courses", "appoint instructors"},
}
IN_A_COURSE: dict[Role, set[Permission]] = {
    "student": {"see the course", "do work"},
    "instructor": {"see the course", "set work", "mark", "manage members", "change the course"},
}
OF_THE_OWNER: set[Permission] = {"hand over the course"}


class Holder(Protocol):
    """An account, or a member of a course."""

    def can(self, permission: Permission) -> bool: ...


def require(holder: Holder, permission: Permission) -> None:
    if holder.can(permission):
        return
    if permission in ON_THE_SITE["instructor"]:
        raise Forbidden("Only an instructor can do that.")
    if not holder.can("see the course"):
        raise Forbidden("You are no longer in this course.")
    who = "owner" if permission in OF_THE_OWNER else f"{course_roles_with(permission)[0]}s"
    raise Forbidden(f"Only this course's {who} can do that.")


def course_roles_with(permission: Permission) -> list[Role]:
    return [role for role, permissions in IN_A_COURSE.items() if permission in permissions]
