"""A problem's files, on their way between its folder and a server."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import click
import httpx2

from gradrill.cli.common import Fault
from gradrill.cli.remote import Refused, persistently
from gradrill_graders.files.disk import content_at, own_folder, place_of
from gradrill_graders.files.naming import is_name
from gradrill_graders.files.pinning import files_of, require_room, text_of
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.jobs import ProblemError


def save(
    api: httpx2.Client, address: str, source: str, headers: Mapping[str, str]
) -> httpx2.Response:
    """Sends only the files that the server says that it lacks."""
    try:
        require_room(files := files_of(source))
    except ProblemError as error:
        raise click.ClickException(error.message) from None
    digests = {file.name: file.content.digest for file in files}
    body = {"source": text_of(source), "files": digests}
    try:
        return api.put(address, json=body, headers=headers)
    except Refused as refusal:
        if not (lacking := refusal.details.get("lacking")):
            raise
    for digest, name in {digests[name]: name for name in digests if name in lacking}.items():
        click.echo(f"Sending {name}.", err=True)
        _send(api, address, SHELF.read(digest))
    return api.put(address, json=body, headers=headers)


def _send(api: httpx2.Client, address: str, content: bytes) -> None:
    persistently(lambda: api.post(f"{address}/files", content=content))


def to_fetch(file: Path, digests: Mapping[str, str]) -> dict[str, Path]:
    """Where each file that differs is to go: in its own folder, as others may share the rest."""

    def is_here(name: str) -> bool:
        content = content_at(place) if (place := place_of(file, name)) else None
        return content is not None and content.digest == digests[name]

    if not all(map(is_name, digests)):
        raise Fault("The server named a file that cannot be written here.")
    return {name: own_folder(file) / name for name in digests if not is_here(name)}


def fetch(api: httpx2.Client, address: str, version: int, name: str, digest: str) -> bytes:
    content = api.get(f"{address}/files/{quote(name)}", params={"version": version}).content
    if hashlib.sha256(content).hexdigest() != digest:
        raise Fault(f"{name} did not arrive whole. Please try again.")
    return content
