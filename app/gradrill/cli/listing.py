import json
from dataclasses import asdict

import click

from gradrill.cli.common import open_grader
from gradrill_problems import built_in


@click.command("list")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
def list_problems(format: str) -> None:
    """List the built-in problems."""
    with open_grader() as grader:
        found = {
            slug: grader.describe(file.read_text("utf-8")) for slug, file in built_in().items()
        }
    if format == "json":
        click.echo(json.dumps([{"slug": slug, **asdict(info)} for slug, info in found.items()]))
        return

    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        Column("Slug", no_wrap=True), "Title", "Topic", "Minutes", box=None, pad_edge=False
    )
    for slug, info in found.items():
        table.add_row(slug, info.title, info.topic, str(info.minutes))
    Console(markup=False).print(table)
