from pathlib import Path

import click

from gradrill.catalogue import starters


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--kind", type=click.Choice(list(starters.KINDS)), default="parts", show_default=True)
def new(file: Path, kind: str) -> None:
    """Write a working problem to FILE, to start from."""
    file = file if file.suffix == ".py" else file.with_name(f"{file.name}.py")
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(starters.source(kind))
    except OSError as error:
        raise click.BadParameter(f"{file}: {error.strerror}.", param_hint="FILE") from None
    click.echo(f"Wrote {file}. See it with: gradrill preview {file}", err=True)
