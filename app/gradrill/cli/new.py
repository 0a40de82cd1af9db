from pathlib import Path

import click

from gradrill.catalogue import starters


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--kind",
    type=click.Choice([*starters.KINDS, starters.NOTEBOOK]),
    default="parts",
    show_default=True,
)
def new(file: Path, kind: str) -> None:
    """Write a working problem to FILE, to start from."""
    suffix = starters.suffix(kind)
    file = file if file.suffix == suffix else file.with_name(file.name + suffix)
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(starters.source(kind))
    except OSError as error:
        raise click.BadParameter(f"{file}: {error.strerror}.", param_hint="FILE") from None
    then = (
        "Its first lines say how to use it."
        if kind == starters.NOTEBOOK
        else f"See it with: gradrill preview {file}"
    )
    click.echo(f"Wrote {file}. {then}", err=True)
