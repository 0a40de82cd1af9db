from contextlib import closing

import click

from gradrill.base.backends import backend_for
from gradrill.base.printable import printable
from gradrill.base.settings import Settings
from gradrill.catalogue.models import Problem
from gradrill.cli.check import progress_bar
from gradrill.cli.common import (
    open_database,
    refusals_as_usage_errors,
    sandbox_faults,
    settings_option,
)
from gradrill.work.models.regrades import Regrade
from gradrill.work.regrading import outcomes, requests
from gradrill.work.regrading.schemas import ProposalOut
from gradrill.work.regrading.steps import advance


@click.command()
@click.argument("slug")
@click.option(
    "--apply", "reason", metavar="REASON", help="Change the marks, and tell students why."
)
@click.option("--allow-lower", is_flag=True, help="Apply it even if it lowers marks for credit.")
@settings_option
def regrade(slug: str, reason: str | None, allow_lower: bool, settings: Settings) -> None:
    """Show which marks the published version of SLUG would change. Run it on the server's host.

    This is how a built-in problem, which has no owner, is regraded after an upgrade.
    """
    with (
        sandbox_faults(),
        refusals_as_usage_errors(),
        open_database(settings) as database,
        closing(backend_for(settings, background=True)) as backend,
    ):
        with database.reading() as session:
            if not session.get(Problem, slug):
                raise click.BadParameter("There is no such problem.", param_hint="SLUG")
            earlier = session.scalars(requests.of_problem(slug)).all()
        for unfinished in (regrade for regrade in earlier if regrade.busy):
            with progress_bar("Finishing an earlier regrade") as progress:
                advance(database, unfinished.id, backend, progress)
        id = requests.begin(database, None, slug)
        with progress_bar("Comparing") as progress:
            advance(database, id, backend, progress)
        with database.reading() as session:
            dry_run = session.get_one(Regrade, id)
            for proposal in session.scalars(outcomes.noteworthy(dry_run, None)):
                shown = ProposalOut.of(session, proposal)
                changes = ", ".join(map(str, shown.changes)) or f"skipped. {shown.cause}"
                click.echo(printable(f"{shown.student}: {changes}"))
            papers = session.scalars(outcomes.changed_papers(dry_run, None)).all()
            marks = [outcomes.mark_change(session, dry_run, paper) for paper in papers]
            for mark in marks:
                click.echo(printable(str(mark)))
            counts = outcomes.counts(session, dry_run)
        click.echo("Attempts: " + ", ".join(f"{n} {outcome}" for outcome, n in counts.items()))
        if reason is None:
            click.echo("This was a dry run. To change the marks, add --apply REASON.", err=True)
            return
        if not allow_lower and (lowered := sum(mark.after < mark.before for mark in marks)):
            raise click.ClickException(
                f"Nothing was changed, because {lowered} of the marks above would fall. "
                "To apply it even so, add --allow-lower."
            )
        requests.approve(database, None, id, reason)
        with progress_bar("Applying") as progress:
            advance(database, id, backend, progress)
    click.echo("Applied.")
