"""Figures as images."""

import gzip
from base64 import b64encode

from fastapi import Request, Response

from gradrill.base.errors import NotFound
from gradrill.web.drawing.page import svg
from gradrill_graders.figures import Figure, Figures

_POLICY = {"Content-Security-Policy": "default-src 'none'; sandbox"}


class Svg(Response):
    media_type = "image/svg+xml"

    @classmethod
    def of(cls, request: Request, figures: Figures, number: int) -> "Svg":
        if not 1 <= number <= len(figures):
            raise NotFound("This attempt has no such figure.")
        image = svg(figures[number - 1]).encode()
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return cls(image, headers=_POLICY)
        return cls(gzip.compress(image, 5), headers=_POLICY | {"Content-Encoding": "gzip"})


def data_url(figure: Figure) -> str:
    return f"data:{Svg.media_type};base64,{b64encode(svg(figure).encode()).decode()}"
