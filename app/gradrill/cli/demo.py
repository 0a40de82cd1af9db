import click


@click.command()
def demo() -> None:
    """Fill a new data folder with a synthetic course."""
