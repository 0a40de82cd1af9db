"""The pages of a launch, which alone may be shown in a frame, and only in their platform's."""

from collections.abc import Sequence

from fastapi import Request, Response

from gradrill.base.errors import Refusal
from gradrill.web.guards import policy
from gradrill.web.rendering import render


def is_framed(request: Request) -> bool:
    return request.headers.get("sec-fetch-dest") in ("iframe", "frame")


def framed(
    request: Request, origins: Sequence[str], template: str, /, **values: object
) -> Response:
    response = render(request, template, **values)
    response.headers["Content-Security-Policy"] = policy(request.state.nonce, origins)
    return response


def turned_away(request: Request, origins: Sequence[str], refusal: Refusal) -> Response:
    """Unlike the usual page, it does not offer to send the form again, which would be no use."""
    response = framed(request, origins, "lti/refused.html", reason=str(refusal))
    response.status_code = refusal.status
    return response
