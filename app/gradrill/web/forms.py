"""Checks what a form or a partial update sends, by the same models as the API's bodies."""

from collections.abc import Mapping
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData

from gradrill.base.errors import Invalid

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], given: Mapping[str, object]) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[-1]  # of a union, the last choice says most
        field = "".join(f"{name}: ".replace("_", " ") for name in fault["loc"][:1])
        message = f"{field[:100]}{fault['msg'].removeprefix('Value error, ')}."
        raise Invalid(message[0].upper() + message[1:]) from None


def filled(form: FormData) -> dict[str, str]:
    """An empty box is a value that was not given."""
    return {
        name: text.strip() for name, text in form.items() if isinstance(text, str) and text.strip()
    }


async def _form(request: Request) -> FormData:
    return await request.form(max_files=0, max_fields=10_000)


Posted = Annotated[FormData, Depends(_form)]
