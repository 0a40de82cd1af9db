import webbrowser
from threading import Thread

import click

from gradrill.cli.arguments import problem_file
from gradrill.cli.common import open_grader
from gradrill.cli.listening import configure, listen, run
from gradrill.cli.pipeline.files import read_text
from gradrill.server.preview import create_preview
from gradrill_graders.files.disk import source_of


@click.command()
@click.argument("problem")
@click.option("--seed", type=click.IntRange(0, 2**53), default=0, help="The variant to start on.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
def preview(problem: str, seed: int, port: int, browser: bool) -> None:
    """Show PROBLEM, a file or a slug, in the browser with its keys, and reload it when saved."""
    file = problem_file(problem)
    with listen("127.0.0.1", port) as listener, open_grader() as grader:
        grader.start()
        app, path = create_preview(grader, file.name, lambda: source_of(file, read_text(file)))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}{path}?seed={seed}"
        click.echo(f"The preview is at {address}")
        click.echo("Stop it with Ctrl+C.", err=True)
        if browser:  # in a thread, since a text-mode browser would wait for the page
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        run(configure(lambda: app), listener)
