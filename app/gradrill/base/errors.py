"""Why a request is refused. Services raise these; the message is written for the user."""

from http import HTTPStatus


class Refusal(Exception):
    status = HTTPStatus.BAD_REQUEST

    def __init__(
        self, message: str, headers: dict[str, str] | None = None, **details: object
    ) -> None:
        """`details` are further members of the response, for programs to read."""
        super().__init__(message)
        self.headers, self.details = headers or {}, details


class Unauthenticated(Refusal):
    status = HTTPStatus.UNAUTHORIZED


class Forbidden(Refusal):
    status = HTTPStatus.FORBIDDEN


class NotFound(Refusal):
    status = HTTPStatus.NOT_FOUND


class Conflict(Refusal):
    status = HTTPStatus.CONFLICT


class AlreadySent(Conflict):
    """A form has come again, and its first reply cannot be given."""


class Outdated(Conflict):
    """A form would overwrite an edit that its page had not seen. `seen` is the latest edit."""


class Unconfirmed(Conflict):
    """Students would see answers or lose marks. `affected` says who, and `confirmation` agrees."""


class Declined(Conflict):
    """They were asked to confirm, and chose to go back."""


class Stale(Refusal):
    status = HTTPStatus.PRECONDITION_FAILED


class TooLarge(Refusal):
    status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE


class Invalid(Refusal):
    status = HTTPStatus.UNPROCESSABLE_ENTITY


class TooOften(Refusal):
    status = HTTPStatus.TOO_MANY_REQUESTS


class Unavailable(Refusal):
    status = HTTPStatus.SERVICE_UNAVAILABLE
