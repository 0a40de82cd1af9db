"""Files and links that leave the site."""

import re
from typing import Annotated

from fastapi import Depends, Request, Response

from gradrill.web.context import App


def csv_file(name: str, text: str) -> Response:
    plain = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[-100:]
    attachment = {"Content-Disposition": f'attachment; filename="{plain}.csv"'}
    return Response(text, headers=attachment, media_type="text/csv")


async def _site(request: Request, app: App) -> str:
    if "url" in app.settings.model_fields_set:
        return app.settings.link("")
    return str(request.base_url).rstrip("/")


# What a link for the caller to pass on starts with. One that we email never trusts the request.
Site = Annotated[str, Depends(_site)]
