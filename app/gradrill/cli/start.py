import secrets
from functools import partial
from pathlib import Path
from urllib.parse import quote

import click
import msgspec

from gradrill.cli.arguments import entries_in, problem_file, problem_source
from gradrill.cli.common import Fault, open_grader
from gradrill.cli.pipeline.given import with_given
from gradrill.cli.pipeline.handout import handout
from gradrill.cli.pipeline.manifest import MANIFEST, Entry
from gradrill.cli.pipeline.marking import answers_vary
from gradrill.cli.pipeline.sections import with_section
from gradrill.cli.pipeline.work import CODE, STATEMENT
from gradrill.cli.remote import connect
from gradrill.web.drawing.page import svg
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.jobs import ProblemError
from gradrill_graders.reports import GivenFile, ShownPart
from gradrill_graders.verdicts import Unreadable

_TYPED = click.core.ParameterSource.COMMANDLINE


@click.command()
@click.argument("problem")
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), help="The variant.  [default: random]")
@click.option(
    "--marks", type=click.FloatRange(0, 1e6, min_open=True), default=1, help="Its weight."
)
@click.option(
    "--server",
    envvar="GRADRILL_URL",
    show_envvar=True,
    help="Start an attempt there, for `submit`. It needs GRADRILL_TOKEN.",
)
@click.option("--attempt", help="Carry on with this attempt on the server, such as homework.")
@click.option("--in", "shared", metavar="FILE", help="Add it to this notebook or Python file.")
@click.option("--local", is_flag=True, help="Use no server, even if GRADRILL_URL is set.")
def start(
    problem: str,
    seed: int | None,
    marks: float,
    server: str | None,
    attempt: str | None,
    shared: str | None,
    local: bool,
) -> None:
    """Write PROBLEM's statement, files and a file to answer in, here; add it to gradrill.toml."""
    if local or seed is not None or problem.endswith(".py"):
        if click.get_current_context().get_parameter_source("server") is _TYPED:
            raise click.UsageError(
                "A server picks its own variant of its own problem, so give a slug, and leave out "
                "--seed and --local."
            )
        server = None
    if attempt and not server:
        raise click.UsageError("--attempt needs a server. Give --server, or set GRADRILL_URL.")
    manifest = Path(MANIFEST)
    listed = {entry.name: entry for entry in entries_in(manifest)} if manifest.exists() else {}
    entry = listed.get(problem) or (Entry(problem, shared) if shared else Entry.named(problem))
    if shared and (shared != entry.file or Path(shared).suffix not in CODE):
        wanted = (
            f"{entry.file}, as {MANIFEST} says" if shared != entry.file else "a .py or .ipynb file"
        )
        raise click.UsageError(f"--in must be {wanted}.")
    is_shared = shared or any(e.file == entry.file and e is not entry for e in listed.values())
    if None not in (seed, entry.variant) and seed != entry.variant:
        raise click.UsageError(f"{MANIFEST} sets variant {entry.variant}, so leave out --seed.")
    stem = entry.file.removesuffix(Path(entry.file).suffix)
    seed = entry.variant if seed is None else seed
    files = (
        _from_server(problem, server, attempt, stem) if server else _from_here(problem, seed, stem)
    )
    try:
        files = _added_to(entry, stem, files) if is_shared else files
        answer_file = next(iter(files))
        # Problems may be given the same file.
        files = {n: c for n, c in files.items() if n == answer_file or not _has(Path(n), c)}
        if taken := [
            name
            for name in files
            if Path(name).exists() and not (is_shared and name == answer_file)
        ]:
            raise click.UsageError(f"{taken[0]} is here already. Move it away to start afresh.")
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        if problem not in listed:
            with manifest.open("a", encoding="utf-8") as stream:
                stream.write("\n" * bool(listed) + Entry(problem, answer_file, marks).as_toml())
    except OSError as error:
        raise click.FileError(error.filename, error.strerror) from None
    click.echo(f"Wrote {', '.join(files)}.")
    then = f"submit --server {server}" if server else "grade"
    click.echo(f"Answer in {answer_file}, and then run: gradrill {then}", err=True)


def _added_to(entry: Entry, stem: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """The starter goes into a section of a file that other problems are answered in too."""
    others, file = dict(files), Path(entry.file)
    if next(iter(files)) != f"{stem}.py":
        raise click.UsageError(
            f"{entry.slug} is not answered in one file of code, so it cannot share one."
        )
    starter, statement = others.pop(f"{stem}.py").decode(), files[entry.slug + STATEMENT].decode()
    try:
        before = file.read_text("utf-8-sig") if file.exists() else ""
        text = with_section(
            before, entry.slug, statement, starter, notebook=file.suffix == ".ipynb"
        )
    except (Unreadable, UnicodeError) as error:
        raise click.UsageError(f"{file}: {error}") from None
    return {entry.file: text.encode()} | others


def _has(file: Path, content: bytes) -> bool:
    return file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content


def _from_here(problem: str, seed: int | None, stem: str) -> dict[str, bytes]:
    file, seed = problem_file(problem), secrets.randbelow(10**6) if seed is None else seed
    source = problem_source(file)
    with open_grader() as grader:
        try:
            title, variant = grader.describe(source).title, grader.draw(source, seed)
            stamp = f"variant {seed}" * answers_vary(partial(grader.draw, source))
        except ProblemError as error:
            raise Fault(f"{problem} does not load: {error}") from None
    figures = [(figure.alt, svg(figure)) for figure in variant.figures]
    texts = handout(file.stem, title, variant.statement, variant.parts, figures, stamp, stem)
    return with_given(texts, variant.files, SHELF.read)


def _from_server(slug: str, server: str, id: str | None, stem: str) -> dict[str, bytes]:
    with connect(server) as api:
        if not id:
            attempt = api.post("attempts", json={"problem": slug}).json()
        elif (attempt := api.get(f"attempts/{quote(id, safe='')}").json())["problem"] != slug:
            raise click.UsageError(f"That attempt is at {attempt['problem']}, and not {slug}.")
        figures = [
            (figure["alt"], api.get(f"attempts/{attempt['id']}/figures/{number}").text)
            for number, figure in enumerate(attempt["figures"], 1)
        ]
        parts = msgspec.convert(attempt["parts"], list[ShownPart])
        stamp, name = f"attempt {attempt['id']}", Path(slug).name
        texts = handout(name, attempt["title"], attempt["statement"], parts, figures, stamp, stem)
        given = msgspec.convert(attempt.get("files", []), list[GivenFile])
        return with_given(texts, given, lambda digest: api.get(f"files/{digest}").content)
