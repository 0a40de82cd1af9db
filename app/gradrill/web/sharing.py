"""Files and links that leave the site."""

import re

from fastapi import Request, Response

from gradrill.base.settings import Settings


def csv_file(name: str, text: str) -> Response:
    plain = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[-100:]
    attachment = {"Content-Disposition": f'attachment; filename="{plain}.csv"'}
    return Response(text, headers=attachment, media_type="text/csv")


def link_to(request: Request, settings: Settings, path: str) -> str:
    """For the caller to pass on. A link that we email never trusts the request's host."""
    if "url" in settings.model_fields_set:
        return settings.link(path)
    return str(request.base_url).rstrip("/") + path
