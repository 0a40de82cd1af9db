"""For those who have lost their password."""

import logging

from gradrill.accounts import service
from gradrill.base.database import Database
from gradrill.base.mail import Undeliverable, mailing
from gradrill.base.settings import Settings

log = logging.getLogger(__name__)


def reset_link(database: Database, settings: Settings, email: str) -> str | None:
    with database.writing() as session:
        if not (account := service.find(session, email)):
            return None
        return settings.link(f"/password?token={service.issue(session, account, 'reset')[1]}")


def email_link(settings: Settings, email: str, link: str) -> bool:
    text = (
        f"To choose a new password for Gradrill, open this link:\n\n{link}\n\n"
        "It works once, within a day. If you did not ask for it, you need do nothing.\n"
    )
    try:
        with mailing(settings) as send:
            send(service.normal_email(email), "Reset your Gradrill password", text)
    except (OSError, Undeliverable) as error:
        log.error("A password reset could not be emailed: %s", type(error).__name__)
        return False
    return True


def email_reset(database: Database, settings: Settings, email: str) -> None:
    if link := reset_link(database, settings, email):
        email_link(settings, email, link)
