"""Email, where a server for it is configured."""

import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import unquote

from gradrill.base.settings import Settings

# Takes the address, the subject and the text.
Send = Callable[[str, str, str], None]


class Undeliverable(Exception):
    """Sending it again would do no good. Any other failure is an OSError."""


@contextmanager
def mailing(settings: Settings) -> Iterator[Send]:
    url, tls = settings.smtp_url, ssl.create_default_context()
    assert url
    host = (url.host or "").strip("[]")
    with (
        smtplib.SMTP_SSL(host, url.port or 465, timeout=20, context=tls)
        if url.scheme == "smtps"
        else smtplib.SMTP(host, url.port or 587, timeout=20)
    ) as server:
        # Every message has a secret link in it, so only a relay on this machine goes without TLS.
        if url.scheme == "smtp" and host not in ("localhost", "127.0.0.1", "::1"):
            server.starttls(context=tls)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))

        def send(to: str, subject: str, text: str) -> None:
            try:
                server.send_message(_message(settings, to, subject, text))
            except (ValueError, MessageError, smtplib.SMTPNotSupportedError):
                raise Undeliverable("Email cannot be sent to this address.") from None
            except smtplib.SMTPRecipientsRefused as refusal:
                if any(code < 500 for code, _ in refusal.recipients.values()):
                    raise
                raise Undeliverable("The mail server refused this address.") from None

        yield send


def _message(settings: Settings, to: str, subject: str, text: str) -> EmailMessage:
    message = EmailMessage()
    message["From"] = settings.mail_from or f"Gradrill <gradrill@{settings.url.host}>"
    message["To"] = Address(addr_spec=to)  # which is one address, whatever was typed
    message["Subject"] = " ".join(subject.split())
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=settings.url.host)
    message.set_content(text, cte="quoted-printable")
    return message
