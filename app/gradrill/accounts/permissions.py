"""The one account of who may do what.

An account's role gives power over the site. A member's role gives power in that course alone.
"""

from typing import Literal, Protocol

from gradrill.base.errors import Forbidden

Role = Literal["student", "instructor", "administrator"]
CourseRole = Literal["student", "assistant", "instructor"]
Permission = Literal[
    "write problems",
    "create courses",
    "appoint instructors",
    "run the site",
    "see the course",
    "do work",
    "set work",
    "mark",
    "manage members",
    "change the course",
    "hand over the course",
    "delete the course",
]

ON_THE_SITE: dict[Role, set[Permission]] = {
    "student": set(),
    "instructor": {"write problems", "create courses", "appoint instructors"},
    "administrator": {"write problems", "create courses", "appoint instructors", "run the site"},
}
# To "mark" is to read students' work and the gradebook, and to give marks one student at a time.
# Whatever changes an assignment, its deadlines, its version or its release is to "set work".
IN_A_COURSE: dict[CourseRole, set[Permission]] = {
    "student": {"see the course", "do work"},
    "assistant": {"see the course", "mark"},
    "instructor": {"see the course", "set work", "mark", "manage members", "change the course"},
}
OF_THE_OWNER: set[Permission] = {"hand over the course", "delete the course"}


class Holder(Protocol):
    """An account, or a member of a course."""

    def can(self, permission: Permission) -> bool: ...


def require(holder: Holder, permission: Permission) -> None:
    if holder.can(permission):
        return
    if permission in ON_THE_SITE["instructor"]:
        raise Forbidden("Only an instructor can do that.")
    if permission in ON_THE_SITE["administrator"]:
        raise Forbidden("Only the site's administrator can do that.")
    if not holder.can("see the course"):
        raise Forbidden("You are no longer in this course.")
    who = " and ".join(f"{role}s" for role in course_roles_with(permission)) or "owner"
    raise Forbidden(f"Only this course's {who} can do that.")


def with_article(role: str) -> str:
    return f"{'an' if role[0] in 'aeiou' else 'a'} {role}"


def course_roles_with(permission: Permission) -> list[CourseRole]:
    return [role for role, permissions in IN_A_COURSE.items() if permission in permissions]
