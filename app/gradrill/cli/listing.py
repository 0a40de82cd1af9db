import json
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import click
from rich.console import Console
from rich.table import Column, Table

from gradrill.cli.common import open_grader
from gradrill_graders.files.disk import source_of
from gradrill_graders.reports import ProblemInfo
from gradrill_problems import TOPICS, built_in


@click.command("list")
@click.option(
    "--format", type=click.Choice(["text", "json", "markdown"]), default="text", show_default=True
)
def list_problems(format: str) -> None:
    """List the built-in problems."""
    files = built_in()
    with open_grader() as grader, ThreadPoolExecutor(4) as threads:
        sources = (source_of(file) for file in files.values())
        found = dict(zip(files, threads.map(grader.describe, sources), strict=True))
    if format == "markdown":
        click.echo("\n".join(_as_markdown(found)))
    elif format == "json":
        click.echo(json.dumps([{"slug": slug, **asdict(info)} for slug, info in found.items()]))
    else:
        Console(markup=False).print(_as_table(found))


def _as_table(found: Mapping[str, ProblemInfo]) -> Table:
    table = Table(
        Column("Slug", no_wrap=True), "Title", "Topic", "Kind", "Minutes", box=None, pad_edge=False
    )
    for slug, info in found.items():
        table.add_row(slug, info.title, info.topic, info.kind, str(info.minutes))
    return table


def _as_markdown(found: Mapping[str, ProblemInfo]) -> Iterator[str]:
    yield "# The problem bank\n"
    yield (
        f"There are {len(found)} problems. `gradrill list --format markdown` writes this page. "
        "[Sources](sources.md) says\nwhere they depart from the material that they follow."
    )
    for topic, name in TOPICS.items():
        yield f"\n## {name}\n\n| Slug | Title | Kind | Minutes | Source |\n|---|---|---|---|---|"
        for slug, info in found.items():
            if info.topic == topic:
                yield f"| `{slug}` | {info.title} | {info.kind} | {info.minutes} | {info.source} |"
