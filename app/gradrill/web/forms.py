"""Checks what a form or a partial update sends, by the same models as the API's bodies."""

from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData


def filled(form: FormData) -> dict[str, str]:
    """An empty box is a value that was not given."""
    return {
        name: text.strip() for name, text in form.items() if isinstance(text, str) and text.strip()
    }


async def _form(request: Request) -> FormData:
    return await request.form(max_files=0, max_fields=10_000)


Posted = Annotated[FormData, Depends(_form)]
