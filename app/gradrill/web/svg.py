"""Figures as images."""

import gzip
from base64 import b64encode

from fastapi import Request, Response

from gradrill.errors import NotFound
from gradrill_graders.figures import Figure, Figures

# A figure has style sheets of its own, and nothing else.
_POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox"}


class Svg(Response):
    media_type = "image/svg+xml"

    @classmethod
    def of(cls, request: Request, figures: Figures, number: int) -> "Svg":
        if not 1 <= number <= len(figures):
            raise NotFound("This attempt has no such figure.")
        image = _drawn(figures[number - 1])
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return cls(image, headers=_POLICY)
        return cls(gzip.compress(image), headers=_POLICY | {"Content-Encoding": "gzip"})


def data_url(figure: Figure) -> str:
    return f"data:{Svg.media_type};base64,{b64encode(_drawn(figure)).decode()}"


def _drawn(figure: Figure) -> bytes:
    from gradrill.web.figures import svg

    return svg(figure).encode()
