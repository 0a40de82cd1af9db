"""`push` and `pull`. Neither overwrites a change that was made on the other side."""

import json
import re
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote

import click
import httpx2
import msgspec

from gradrill.base.digests import digest_of
from gradrill.cli import carrying
from gradrill.cli.arguments import problem_source
from gradrill.cli.check import describe, progress_bar
from gradrill.cli.remote import Refused, connect, server_option
from gradrill_graders.checking.report import Report
from gradrill_graders.files.pinning import files_of

_ETAGS = ".gradrill.json"  # beside the files: the ETag that each last had on each server
_MAX_SLUG_LENGTH = 60
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=_FILE)
@click.option("--slug", help="[default: the file's name]")
@click.option("--publish", is_flag=True, help="Then check it, and publish it if it passes.")
@click.option(
    "--audience",
    type=click.Choice(["everyone", "courses"]),
    help="[default: as before, or courses]",
)
@click.option("--confirm", is_flag=True, help="Even if that gives away work for credit.")
@click.option("--force", is_flag=True, help="Even if it has changed on the server.")
@server_option
def push(
    file: Path,
    slug: str | None,
    publish: bool,
    audience: str | None,
    confirm: bool,
    force: bool,
    server: str,
) -> None:
    """Save FILE on the server, with its files, as a new draft version. It needs GRADRILL_TOKEN."""
    if audience and not publish:
        raise click.UsageError("--audience goes with --publish.")
    source, slug = problem_source(file), slug or _slug_of(file)
    with connect(server) as api:
        address = _address(api, slug)
        etag = _etags(file).get(f"{file.name} {address}")
        condition = {} if force else {"If-Match": etag} if etag else {"If-None-Match": "*"}
        try:
            response = carrying.save(api, address, source, condition)
        except Refused as refusal:
            if refusal.status == HTTPStatus.PRECONDITION_FAILED:
                advice = "Pull it to another file and compare, or add --force."
                raise click.ClickException(f"{refusal.message} {advice}") from None
            raise
        _remember(file, address, response)
        version = response.json()["version"]
        click.echo(f"Saved {slug}, version {version}.")
        if publish:
            _publish(api, address, file, version, audience, confirm)


@click.command()
@click.argument("slug")
@click.argument("file", type=_FILE, required=False)
@click.option("--force", is_flag=True, help="Even if FILE has changes that were not pushed.")
@server_option
def pull(slug: str, file: Path | None, force: bool, server: str) -> None:
    """Write a problem of yours, or a built-in one, to FILE; by default, SLUG.py.

    Its files go in a folder of the same name, unless they are beside FILE already.
    """
    file = file or Path(f"{slug}.py")
    with connect(server) as api:
        address = _address(api, slug)
        response = api.get(f"{address}/source")
        stored = response.json()
        digests, version = stored.get("files", {}), stored["version"]
        places = carrying.to_fetch(file, digests)
        if not force and (changed := _unpushed(file, address, response, places)):
            raise click.ClickException(
                f"{changed} has changes that were not pushed. Name another file, or add --force."
            )
        fetched = {
            place: carrying.fetch(api, address, version, name, digests[name])
            for name, place in places.items()
        }
    for place, content in (fetched | {file: stored["source"].encode()}).items():
        _write(place, content)
    _remember(file, address, response)
    click.echo(f"Wrote {slug}, version {version}, to {', '.join(map(str, [file, *fetched]))}.")


def _unpushed(
    file: Path, address: str, response: httpx2.Response, places: dict[str, Path]
) -> str | None:
    """What a pull would overwrite, though the server has never had it."""
    source = problem_source(file) if file.exists() else ""
    key, known = f"{file.name} {address}", _etags(file)
    on_server = [response.headers["ETag"], known.get(key, ""), known.get(f"{key} here", "")]
    if file.exists() and not any(digest_of(source) in etag for etag in on_server):
        return f"{file}, or one of its files," if files_of(source) else str(file)
    pushed = {each.name for each in files_of(source)}
    return next((str(p) for name, p in places.items() if p.exists() and name not in pushed), None)


def _slug_of(file: Path) -> str:
    words = re.findall(r"[a-z0-9]+(?:_[a-z0-9]+)*", file.stem.lower())
    return "-".join(words)[:_MAX_SLUG_LENGTH].rstrip("-_") or file.stem


def _publish(
    api: httpx2.Client, address: str, file: Path, version: int, audience: str | None, confirm: bool
) -> None:
    check = f"{address}/check?version={version}"
    if api.get(check).json()["check"] == "failed":  # perhaps only because the host was busy
        api.post(check)
    try:
        asked = {"version": version, "audience": audience}
        api.post(f"{address}/publish", json=asked, headers={"Confirm": "true"} if confirm else {})
    except Refused as refusal:
        if "affected" in refusal.details:
            advice = "It was not published. To go ahead, add --confirm."
            raise click.ClickException(f"{refusal.message} {advice}") from None
        if "report" not in refusal.details:  # which is shown below
            raise
    with progress_bar("Checking") as progress:
        while (state := api.get(f"{check}&wait=0.5").json())["check"] == "running":
            progress(state["progress"]["done"], state["progress"]["total"])
    if state["report"]:
        click.echo(describe(file, msgspec.convert(state["report"], Report)))
    if not state["published"]:
        raise click.ClickException("It was not published.")
    whom = "to everyone" if state["audience"] == "everyone" else "for your courses"
    click.echo(f"Published version {version} {whom}.")


def _address(api: httpx2.Client, slug: str) -> str:
    return f"{api.base_url}problems/{quote(slug, safe='')}"


def _etags(file: Path) -> dict[str, str]:
    try:
        return dict(json.loads(file.with_name(_ETAGS).read_bytes()))
    except (OSError, ValueError, TypeError):  # with no record, nothing is overwritten
        return {}


def _remember(file: Path, address: str, response: httpx2.Response) -> None:
    key, etag = f"{file.name} {address}", response.headers["ETag"]
    entries = _etags(file) | {key: etag}
    # A version may have files that its source does not name, and which count for nothing here.
    if response.request.method == "GET" and (here := digest_of(problem_source(file))) not in etag:
        entries[f"{key} here"] = here
    _write(file.with_name(_ETAGS), json.dumps(entries, indent=2, sort_keys=True).encode() + b"\n")


def _write(file: Path, content: bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise click.FileError(str(file), error.strerror) from None
